package io.rowferry.cdc.replica;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkTables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One followed table within one session of the replica: from its logged changes to its writes. */
final class TableApplier {
  private final ApplyContext place;
  private ReplicatedTable followed;
  private @Nullable ReplicaMapping pairing;
  private @Nullable TableWriter writer;
  private ChangeBuffer window;

  /** The names of the replica's columns, and whether they were read since the last write. */
  private List<String> columnNames = List.of();

  private boolean columnsChecked;

  TableApplier(ApplyContext place, ReplicatedTable followed) {
    this.place = place;
    this.followed = followed;
    window = new ChangeBuffer(!followed.source().key().isEmpty());
  }

  ReplicatedTable followed() {
    return followed;
  }

  /** The window must be empty, unless the columns stay as they are. */
  void follow(ReplicatedTable changed) {
    if (!changed.source().equals(followed.source())) {
      pairing = null;
      writer = null;
    }
    followed = changed;
    place.ledger().put(changed);
  }

  /** Whether rows of this shape can be written as the table is now known. */
  boolean fits(TableLayout shape) {
    return !place.log().hasFixedColumns()
        || (writer != null && writer.shape().equals(shape))
        || followed.source().has(shape);
  }

  Optional<String> unknownColumn(LogEntry.Row row) {
    byte[][] after = row.after();
    return after == null || place.log().hasFixedColumns()
        ? Optional.empty()
        : writer(row.shape()).unknownColumn(after);
  }

  /** Whether it is an update that changes the key. Made in place, it cannot be made twice. */
  boolean moves(LogEntry.Row row) {
    byte[][] before = row.before();
    return row.after() != null
        && before != null
        && before.length > 0
        && !writer(row.shape()).keyOf(before).equals(writer(row.shape()).keyOf(row.latest()));
  }

  /**
   * Takes in one change.
   *
   * @param settled whether the table's load is behind the change
   * @param exact whether the replica is sure to have nothing of the change yet
   */
  void add(long entry, LogEntry.Row row, boolean settled, boolean exact) {
    boolean inPlace =
        settled && row.before() != null && row.after() != null && hasOwnColumns(row.shape());
    TableWriter cells = writer(row.shape());
    byte[][] after = row.after();
    byte[][] before = row.before();
    boolean sameKey = before != null && before.length == 0;
    if (sameKey && after == null) {
      return;
    }
    if (cells.isKeyed()) {
      addKeyed(
          entry,
          new LogEntry.Row(row.shape(), before == null || sameKey ? after : before, after),
          exact && before == null,
          inPlace);
    } else if (sameKey || row.isPartial()) {
      throw noIdentity();
    } else {
      if (before != null) {
        addCopy(new Pending(2 * entry, new LogEntry.Row(row.shape(), before, null), false));
      }
      if (after != null) {
        addCopy(new Pending(2 * entry + 1, new LogEntry.Row(row.shape(), null, after), true));
      }
    }
  }

  /**
   * An update is faster as a delete and an insert, but that would reset the replica's own columns.
   * The user may add one at any time.
   */
  private boolean hasOwnColumns(TableLayout shape) {
    writer(shape);
    if (!columnsChecked) {
      List<String> names = place.sink().get(RowEditor.class).columnNames(followed.sink());
      if (!names.equals(columnNames)) {
        flush();
        pairing = null;
        writer = null;
        writer(shape);
      }
      columnNames = names;
      columnsChecked = true;
    }
    return requireNonNull(pairing).hasOwnColumns();
  }

  void truncate() {
    window = new ChangeBuffer(!followed.source().key().isEmpty());
    place.letters().clear(followed.name());
    place.sink().get(SinkTables.class).deleteRows(followed.sink());
  }

  /** Throws a bad row if the transaction must be undone. */
  void flush() {
    columnsChecked = false;
    List<Pending> all = window.take();
    if (all.isEmpty()) {
      return;
    }
    TableWriter cells = requireNonNull(writer);
    StepFailures.doAt(
        "Replica table " + followed.sink(),
        () -> {
          if (!place.refusals().isSearching()) {
            cells.write(all);
            return;
          }
          all.removeIf(this::setAside);
          Map<Long, String> refused = cells.tryToWrite(all);
          if (!refused.isEmpty()) {
            place.refusals().found(refused);
            throw StoreException.badRow(refused.values().iterator().next(), null);
          }
        });
  }

  /**
   * Tries the table's dead letters together, since they may need each other, and then one by one.
   */
  void replay() {
    List<DeadLetterQueue.Waiting> waiting = place.letters().all(followed.name());
    // The user may have mended the table since it was last described.
    pairing = null;
    writer = null;
    List<LogEntry.Row> rows = waiting.stream().map(place.letters()::changeOf).toList();
    if (waiting.isEmpty() || attempt(rows).isEmpty()) {
      waiting.forEach(place.letters()::remove);
      return;
    }
    for (int i = 0; i < rows.size(); i++) {
      DeadLetterQueue.Waiting letter = waiting.get(i);
      LogEntry.Row row = rows.get(i);
      attempt(List.of(row))
          .filter(cause -> !restores(row))
          .ifPresentOrElse(
              cause -> place.letters().refusedAgain(letter, cause),
              () -> place.letters().remove(letter));
    }
  }

  /** An update in place that has all its values can bring back a row that the replica has lost. */
  private boolean restores(LogEntry.Row row) {
    return Pending.isPatch(row)
        && !row.isPartial()
        && attempt(List.of(new LogEntry.Row(row.shape(), null, row.after()))).isEmpty();
  }

  private Optional<String> attempt(List<LogEntry.Row> rows) {
    TableWriter cells = writer(rows.get(0).shape());
    try {
      Savepoints.ifSupported(
          place.sink(),
          () -> cells.write(rows.stream().map(row -> new Pending(0, row, false)).toList()));
      return Optional.empty();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.BAD_ROW) {
        throw e;
      }
      return Optional.of(TableWriter.cause(e));
    }
  }

  private void addKeyed(long entry, LogEntry.Row given, boolean inserted, boolean inPlace) {
    TableWriter cells = requireNonNull(writer);
    RowKey from = cells.keyOf(requireNonNull(given.before()));
    RowKey to = cells.keyOf(given.latest());
    if (from.hasGaps() || to.hasGaps()) {
      throw noIdentity();
    }
    // One that is refused must be a dead letter before the next of its row is looked at.
    if ((window.isPatched(from) || window.isPatched(to))
        && (!(given.isPartial() || inPlace)
            || window.rowOf(from) != null
            || place.refusals().isSearching())) {
      flush();
    }
    boolean moved = !from.equals(to);
    Optional<LogEntry.Row> dead = takeLetter(from);
    boolean stale = (moved && takeLetter(to).isPresent()) || dead.isPresent();
    byte[][] earlier = dead.isPresent() ? dead.get().after() : window.rowOf(from);
    LogEntry.Row row = earlier == null ? given : given.over(earlier);
    // A row whose insert is still waiting, here or as a dead letter, is not there to be updated.
    boolean stored = dead.map(Pending::isPatch).orElse(earlier == null);
    if (row.isPartial() || (inPlace && stored)) {
      window.patch(from, to, new Pending(2 * entry + 1, row, false));
      return;
    }
    if (moved || row.after() == null) {
      window.set(
          from, new Pending(2 * entry, new LogEntry.Row(row.shape(), row.before(), null), false));
    }
    if (row.after() != null) {
      window.set(
          to,
          new Pending(
              2 * entry + 1, new LogEntry.Row(row.shape(), null, row.after()), inserted && !stale));
    }
  }

  private Optional<LogEntry.Row> takeLetter(RowKey key) {
    return place
        .letters()
        .find(followed.name(), key)
        .map(
            waiting -> {
              LogEntry.Row row = place.letters().changeOf(waiting);
              place.letters().remove(waiting);
              return row;
            });
  }

  /** Without a key, a dead insert and a delete of the same row undo each other. */
  private void addCopy(Pending pending) {
    RowKey key = requireNonNull(writer).keyOf(pending.row().latest());
    place
        .letters()
        .find(followed.name(), key)
        .filter(
            waiting ->
                (place.letters().changeOf(waiting).after() == null)
                    != (pending.row().after() == null))
        .ifPresentOrElse(place.letters()::remove, () -> window.set(key, pending));
  }

  private boolean setAside(Pending pending) {
    String cause = place.refusals().causeOf(pending);
    if (cause == null) {
      return false;
    }
    TableWriter cells = requireNonNull(writer);
    if (moves(pending.row())) {
      throw StoreException.permanent(
          "It refuses a new key for the row "
              + cells.identify(pending.row())
              + ": "
              + cause
              + ". The change does not have all the row's values, so it cannot wait as a dead letter. Fix the cause, and start the stream again.");
    }
    place.letters().add(cells, pending.row(), cause);
    return true;
  }

  private TableWriter writer(TableLayout shape) {
    if (writer == null || !writer.shape().columns().equals(shape.columns())) {
      flush();
      pairing =
          pairing == null
              ? ReplicaMapping.of(place.site(), place.sink(), place.log(), followed)
              : pairing;
      writer = new TableWriter(place.sink(), place.log(), followed, pairing.mapping(), shape);
    }
    return writer;
  }

  private StoreException noIdentity() {
    return StoreException.permanent(
        "The log does not say which row of "
            + followed.name()
            + " was changed, because its key or its replica identity is no longer what it was. Reload the table with POST /api/cdc/streams/{name}/reload.");
  }
}
