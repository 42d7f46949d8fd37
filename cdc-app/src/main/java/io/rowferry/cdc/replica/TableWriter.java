package io.rowferry.cdc.replica;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes what a window came to, for rows of one shape. */
final class TableWriter {
  private final SinkSession sink;
  private final RowEditor edits;
  private final SourceLog log;
  private final TableLayout shape;
  private final TableName table;
  private final RowMapping mapping;
  private final Cells whole;
  private final Cells key;
  private final int[] keyPlaces;
  private final Map<List<Integer>, Cells> parts = new HashMap<>();

  TableWriter(
      SinkSession sink,
      SourceLog log,
      ReplicatedTable followed,
      RowMapping mapping,
      TableLayout shape) {
    this.sink = sink;
    this.edits = sink.get(RowEditor.class);
    this.log = log;
    this.shape = shape;
    this.table = followed.sink();
    this.mapping = mapping;
    whole = new Cells(log, shape, mapping);
    key = isKeyed() ? new Cells(log, shape, mapping.keyOnly()) : whole;
    keyPlaces =
        !log.hasFixedColumns()
            ? new int[] {0}
            : isKeyed()
                ? followed.source().key().stream().mapToInt(shape.columns()::indexOf).toArray()
                : IntStream.range(0, shape.columns().size()).toArray();
  }

  TableLayout shape() {
    return shape;
  }

  boolean isKeyed() {
    return !mapping.key().isEmpty();
  }

  RowKey keyOf(byte[][] row) {
    return new RowKey(row, keyPlaces);
  }

  Optional<String> unknownColumn(byte[][] row) {
    return whole.unknownColumn(row);
  }

  String identify(LogEntry.Row row) {
    return key.identify(row.latest());
  }

  /** The values that the change has. */
  Map<String, @Nullable String> show(LogEntry.Row row) {
    return (row.after() == null ? key : row.isPartial() ? part(given(row)) : whole)
        .show(row.latest());
  }

  /** Throws a bad row if the replica refuses any. */
  void write(List<Pending> all) {
    write(all, (some, statement) -> statement.accept(some));
  }

  /**
   * Finds those that the replica refuses, by their ids, with the causes. It may have lost their old
   * rows.
   */
  Map<Long, String> tryToWrite(List<Pending> all) {
    Map<Long, String> refused = new HashMap<>();
    write(all, (some, statement) -> halve(some, statement, refused));
    return refused;
  }

  private void write(List<Pending> all, BiConsumer<List<Pending>, Consumer<List<Pending>>> sender) {
    List<Pending> gone = new ArrayList<>();
    List<Pending> replaced = new ArrayList<>();
    List<Pending> rows = new ArrayList<>();
    List<List<Pending>> runs = new ArrayList<>();
    for (Pending pending : all) {
      if (pending.row().after() == null) {
        gone.add(pending);
      } else if (!Pending.isPatch(pending.row())) {
        rows.add(pending);
        if (isKeyed() && !pending.fresh()) {
          replaced.add(pending);
        }
      } else if (!runs.isEmpty()
          && given(runs.get(runs.size() - 1).get(0).row()).equals(given(pending.row()))) {
        runs.get(runs.size() - 1).add(pending);
      } else {
        runs.add(new ArrayList<>(List.of(pending)));
      }
    }
    send(sender, gone, this::delete);
    send(sender, replaced, some -> edits.vacate(table, key.columns(), key.holdable(images(some))));
    runs.forEach(run -> send(sender, run, this::patch));
    send(
        sender,
        rows,
        some -> edits.put(table, whole.columns(), mapping.key(), whole.exactly(images(some))));
  }

  private static void send(
      BiConsumer<List<Pending>, Consumer<List<Pending>>> sender,
      List<Pending> some,
      Consumer<List<Pending>> statement) {
    if (!some.isEmpty()) {
      sender.accept(some, statement);
    }
  }

  private void halve(
      List<Pending> some, Consumer<List<Pending>> statement, Map<Long, String> refused) {
    try {
      Savepoints.ifSupported(sink, () -> statement.accept(some));
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.BAD_ROW) {
        throw e;
      }
      if (some.size() == 1) {
        refused.putIfAbsent(some.get(0).id(), cause(e));
      } else {
        Lists.partition(some, (some.size() + 1) / 2)
            .forEach(half -> halve(half, statement, refused));
      }
    }
  }

  static String cause(StoreException refusal) {
    return (refusal.column() == null ? "" : "Column " + refusal.column() + ": ")
        + refusal.reasonWithoutRow();
  }

  private void delete(List<Pending> some) {
    if (isKeyed()) {
      edits.delete(table, key.columns(), key.holdable(images(some)));
    } else {
      edits.deleteOneEach(table, whole.columns(), whole.holdable(images(some)));
    }
  }

  private void patch(List<Pending> alike) {
    Cells values = part(given(alike.get(0).row()));
    RowBatch after = values.exactly(images(alike));
    RowBatch keys =
        key.exactly(alike.stream().map(pending -> requireNonNull(pending.row().before())).toList());
    RowBatch both = new RowBatch(after.columns() + keys.columns(), alike.size());
    for (int row = 0; row < alike.size(); row++) {
      for (RowBatch batch : List.of(after, keys)) {
        for (int column = 0; column < batch.columns(); column++) {
          both.add(batch.cell(row, column));
        }
      }
    }
    edits.update(table, values.columns(), key.columns(), both);
  }

  /** The mapping's columns that an update in place sets. Some engines refuse to set an identity. */
  private List<Integer> given(LogEntry.Row row) {
    List<Column> columns = mapping.selection().columns();
    boolean leavesKey =
        !row.isPartial()
            && columns.size() > mapping.key().size()
            && keyOf(requireNonNull(row.before())).equals(keyOf(row.latest()));
    return IntStream.range(0, columns.size())
        .filter(
            i ->
                row.isPartial()
                    ? row.latest()[shape.columns().indexOf(columns.get(i).name())]
                        != LogEntry.Row.UNCHANGED
                    : !(leavesKey && mapping.key().contains(mapping.targets().get(i).name())))
        .boxed()
        .toList();
  }

  private Cells part(List<Integer> places) {
    return parts.computeIfAbsent(places, absent -> new Cells(log, shape, mapping.only(places)));
  }

  private static List<byte[][]> images(List<Pending> some) {
    return some.stream().map(pending -> pending.row().latest()).toList();
  }
}
