package io.rowferry.activities.stream.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.sink.ReferencingRows;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out ON DELETE and ON UPDATE actions in the replica, for a source whose log has only the
 * change that caused them. The replica's own keys cannot do it, because they are switched off.
 */
final class Cascades {
  private final ApplyContext shared;
  private final Map<TableName, TableApplier> targets;
  private final ComparisonHook hook;
  private final ListMultimap<TableName, ForeignKey> byParent = ArrayListMultimap.create();
  private final Map<TableName, Table> replicas = new HashMap<>();

  /** For each key that has acted so far. */
  private final Map<ForeignKey, LooseReferences> loose = new HashMap<>();

  /** One update, or consecutive deletes of one table, whose actions are still to be done. */
  private final List<LogEntry.Row> waiting = new ArrayList<>();

  private String order = LogPosition.START;
  private String latestLoad = LogPosition.START;
  private boolean unchecked;

  Cascades(ApplyContext shared, Map<TableName, TableApplier> targets, ComparisonHook hook) {
    this.shared = shared;
    this.targets = targets;
    this.hook = hook;
    if (CascadingKeys.areApplied(shared.context())) {
      for (TableApplier target : targets.values()) {
        CascadingKeys.of(target.replicated().source())
            .forEach(key -> byParent.put(key.parent(), key));
        String from = target.replicated().from();
        latestLoad = from.compareTo(latestLoad) > 0 ? from : latestLoad;
      }
    }
  }

  /**
   * Whether the waiting actions must be done before this change of the transaction at that order.
   */
  boolean precede(LogEntry.Change change, String at) {
    return !waiting.isEmpty()
        && !(change instanceof LogEntry.Row row
            && row.after() == null
            && waiting.get(0).after() == null
            && row.layout().equals(waiting.get(0).layout())
            && (at.equals(order) || order.compareTo(latestLoad) >= 0));
  }

  /** The next row was changed with foreign keys switched off, and so caused no action. */
  void skipNext() {
    unchecked = true;
  }

  void add(LogEntry.Row row, String at) {
    if (!unchecked
        && row.before() != null
        && byParent.containsKey(row.table())
        && byParent.get(row.table()).stream().anyMatch(key -> acts(key, row))) {
      order = at;
      waiting.add(row);
    }
    if (unchecked) {
      // The row's children have lost their parent without being written.
      byParent.get(row.table()).forEach(loose::remove);
    }
    loose.forEach(
        (key, references) -> {
          if (key.table().equals(row.table())) {
            references.written(row);
          }
        });
    unchecked = false;
  }

  /** Forgets what it has read of the replica's tables. */
  void schemaChanged() {
    replicas.clear();
    loose.clear();
  }

  /** Does the waiting actions. The changes that caused them must have been written. */
  void run() {
    loose.values().forEach(LooseReferences::refresh);
    if (waiting.isEmpty()) {
      return;
    }
    List<LogEntry.Row> rows = List.copyOf(waiting);
    waiting.clear();
    LogEntry.Row first = rows.get(0);
    TableApplier parent = requireNonNull(targets.get(first.table()));
    for (ForeignKey key : byParent.get(first.table())) {
      if (acts(key, first)) {
        LoggedRowConverter values = parent.converter(first.layout(), key.parentColumns());
        byte[][] after = first.after();
        rows.forEach(row -> track(key, row));
        try {
          act(
              key,
              values.holdable(rows.stream().map(row -> requireNonNull(row.before())).toList()),
              after == null ? null : values.exactly(List.<byte[][]>of(after)));
        } catch (StoreException e) {
          throw e.kind() == StoreException.Kind.BAD_ROW && shared.refused().isSearching()
              ? StoreException.permanent(
                  "The target refuses what foreign key %s does to %s after a change of the row %s of %s: %s. Fix the cause in the target, and run the migration again."
                      .formatted(
                          key.name(),
                          key.table(),
                          values.identify(requireNonNull(first.before())),
                          first.table(),
                          TableWriter.cause(e)))
              : e;
        }
      }
    }
  }

  private static boolean acts(ForeignKey key, LogEntry.Row row) {
    byte[][] after = row.after();
    if (after == null) {
      return !action(key, "DELETE").isEmpty();
    }
    List<String> names = row.layout().columns();
    return !action(key, "UPDATE").isEmpty()
        && IntStream.range(0, names.size())
            .filter(i -> key.parentColumns().stream().anyMatch(names.get(i)::equalsIgnoreCase))
            .anyMatch(i -> !Arrays.equals(requireNonNull(row.before())[i], after[i]));
  }

  /** Tells a comparison to look again at the rows that refer to the old or to the new values. */
  private void track(ForeignKey key, LogEntry.Row row) {
    // Another engine's collation may miss a row that the source has matched, and so would a lookup.
    if (!shared.context().isSameEngine()
        && columns(requireNonNull(targets.get(key.table())).replicated(), key.columns()).stream()
            .anyMatch(column -> column.type().kind() == Kind.TEXT)) {
      hook.changedWhole(key.table());
      return;
    }
    List<String> names = row.layout().columns();
    int[] indexes =
        key.parentColumns().stream()
            .mapToInt(
                name ->
                    IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow())
            .toArray();
    hook.changedMatching(new TableLayout(key.table(), key.columns(), List.of()), indexes, row);
  }

  /**
   * These values are the replica's and not the log's, so a comparison must read the whole table.
   */
  private void actOnward(ForeignKey key, RowBatch before, @Nullable RowBatch after) {
    if (before.rows() > 0) {
      hook.changedWhole(key.table());
      act(key, before, after);
    }
  }

  /** CASCADE, SET NULL, or empty if the key changes nothing on this event. */
  private static String action(ForeignKey key, String event) {
    return key.actions().contains(event + " CASCADE")
        ? "CASCADE"
        : key.actions().contains(event + " SET NULL") ? "SET NULL" : "";
  }

  /** {@code after} has a new value for each of those {@code before}, or is null for a delete. */
  private void act(ForeignKey key, RowBatch before, @Nullable RowBatch after) {
    TableApplier child = requireNonNull(targets.get(key.table()));
    String action = action(key, after == null ? "DELETE" : "UPDATE");
    if (action.isEmpty() || before.rows() == 0 || order.compareTo(child.replicated().from()) < 0) {
      return;
    }
    LooseReferences.Spellings all =
        loose
            .computeIfAbsent(key, first -> new LooseReferences(shared, child, key, inReplica(key)))
            .of(before, after);
    change(key, action, all.before(), all.after());
  }

  private ReferencingRows.Reference inReplica(ForeignKey key) {
    ReplicatedTable child = requireNonNull(targets.get(key.table())).replicated();
    ReplicatedTable parent = requireNonNull(targets.get(key.parent())).replicated();
    return new ReferencingRows.Reference(
        child.sink(),
        columns(child, key.columns()),
        parent.sink(),
        columns(parent, key.parentColumns()));
  }

  private void change(ForeignKey key, String action, RowBatch before, @Nullable RowBatch after) {
    ReplicatedTable child = requireNonNull(targets.get(key.table())).replicated();
    ReferencingRows rows = shared.sink().get(ReferencingRows.class);
    List<Column> by = columns(child, key.columns());
    List<Runnable> onward = new ArrayList<>();
    if (after == null && action.equals("CASCADE")) {
      for (ForeignKey next : byParent.get(key.table())) {
        RowBatch found =
            rows.select(child.sink(), columns(child, next.parentColumns()), by, before);
        onward.add(() -> actOnward(next, found, null));
      }
      rows.deleteMatching(child.sink(), by, before);
    } else {
      RowBatch updates = new RowBatch(2 * by.size(), before.rows());
      for (int row = 0; row < before.rows(); row++) {
        byte[][] now = new byte[by.size()][];
        RowBatch old = new RowBatch(by.size(), 1);
        old.addRow(before, row);
        for (int i = 0; i < now.length; i++) {
          now[i] = after == null || action.equals("SET NULL") ? null : after.cell(row, i);
          updates.add(now[i]);
        }
        for (int i = 0; i < now.length; i++) {
          updates.add(before.cell(row, i));
        }
        for (ForeignKey next : byParent.get(key.table())) {
          List<Column> referenced = columns(child, next.parentColumns());
          if (!Collections.disjoint(referenced, by)) {
            RowBatch found = rows.select(child.sink(), referenced, by, old);
            onward.add(() -> actOnward(next, found, replaced(found, referenced, by, now)));
          }
        }
      }
      rows.updateMatching(child.sink(), by, updates);
    }

    onward.forEach(Runnable::run);
  }

  /** The rows, with these values in those of their columns that are among {@code set}. */
  private static RowBatch replaced(
      RowBatch rows, List<Column> columns, List<Column> set, byte[][] values) {
    RowBatch result = new RowBatch(columns.size(), rows.rows());
    for (int row = 0; row < rows.rows(); row++) {
      for (int i = 0; i < columns.size(); i++) {
        int place = set.indexOf(columns.get(i));
        result.add(place < 0 ? rows.cell(row, i) : values[place]);
      }
    }
    return result;
  }

  private List<Column> columns(ReplicatedTable table, List<String> names) {
    Table replica = replicas.computeIfAbsent(table.sink(), shared.sink().catalog()::describe);
    return names.stream()
        .map(name -> table.source().table().column(name).map(Column::name).orElse(name))
        .map(
            name ->
                replica
                    .column(table.sinkColumn(name))
                    .orElseThrow(
                        () ->
                            StoreException.permanent(
                                "A foreign key needs the column "
                                    + name
                                    + " of "
                                    + table.sink()
                                    + ", which the target lacks."))
                    .plain())
        .toList();
  }
}
