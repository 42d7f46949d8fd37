package io.rowferry.activities.verify.live;

import io.rowferry.activities.digest.HashedRow;
import io.rowferry.activities.digest.HashedRowSorter;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.value.ZeroDates;
import io.rowferry.activities.verify.ComparisonRunner;
import io.rowferry.activities.verify.DifferenceListener;
import io.rowferry.activities.verify.TablePair;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.ValueRule;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes one table's differences to the replica as a stream would, in the session's transaction. It
 * deletes before it inserts, so that rows can swap unique values.
 */
final class RowRewriter implements DifferenceListener, AutoCloseable {
  private final TablePair pair;
  private final Predicate<HashedRow> wanted;
  private final List<Integer> allColumns;
  private final boolean inPlace;
  private final HashedRowSorter deletions;
  private final HashedRowSorter copiesToDelete;
  private final HashedRowSorter updates;
  private final HashedRowSorter insertions;
  private long inserted;
  private long updated;
  private long deleted;

  RowRewriter(TablePair pair, Predicate<HashedRow> wanted, Attempt attempt) {
    this.pair = pair;
    this.wanted = wanted;
    List<String> written = pair.mapping().targetNames();
    allColumns = IntStream.range(0, written.size()).boxed().toList();
    // Deleting and inserting a row would reset the columns that only the replica has.
    inPlace =
        pair.sink().columns().stream()
            .anyMatch(column -> !column.generated() && !written.contains(column.name()));
    Supplier<HashedRowSorter> spool =
        () -> new HashedRowSorter(ComparisonRunner.MEMORY / 4, () -> attempt.advance(0, 0));
    deletions = spool.get();
    copiesToDelete = spool.get();
    updates = spool.get();
    insertions = spool.get();
  }

  @Override
  public void refused(HashedRow source) {}

  @Override
  public void missing(HashedRow source, boolean duplicateKey) {
    if (wanted.test(source)) {
      insertions.add(source);
      inserted++;
    }
  }

  @Override
  public void extra(HashedRow sink, boolean duplicateKey) {
    if (wanted.test(sink)) {
      (duplicateKey || !sink.isKeyed() ? copiesToDelete : deletions).add(sink);
      deleted++;
    }
  }

  @Override
  public void changed(HashedRow source, HashedRow sink) {
    if (wanted.test(source)) {
      if (inPlace) {
        updates.add(source);
      } else {
        deletions.add(sink);
        insertions.add(source);
      }
      updated++;
    }
  }

  /** Call it once, after the comparison. */
  Repair write(SinkSession session) {
    RowEditor editor = session.get(RowEditor.class);
    TableName table = pair.sink().name();
    List<Column> columns = pair.mapping().targets();
    List<Column> key = pair.keyColumns().stream().map(columns::get).toList();
    inBatches(deletions, pair.keyColumns(), rows -> editor.delete(table, key, rows));
    inBatches(copiesToDelete, allColumns, rows -> editor.deleteOneEach(table, columns, rows));
    List<Integer> others =
        allColumns.stream().filter(column -> !pair.keyColumns().contains(column)).toList();
    inBatches(
        updates,
        Stream.concat(others.stream(), pair.keyColumns().stream()).toList(),
        rows -> editor.update(table, others.stream().map(columns::get).toList(), key, rows));
    inBatches(
        insertions, allColumns, rows -> editor.put(table, columns, pair.mapping().key(), rows));
    return new Repair(inserted, updated, deleted, Comparison.NONE, List.of());
  }

  @Override
  public void close() {
    List.of(deletions, copiesToDelete, updates, insertions).forEach(HashedRowSorter::close);
  }

  private void inBatches(HashedRowSorter rows, List<Integer> columns, Consumer<RowBatch> write) {
    RowBatch batch = new RowBatch(Math.max(1, columns.size()), RowBatch.DEFAULT_ROWS);
    for (Iterator<HashedRow> each = rows.sorted(); each.hasNext(); ) {
      HashedRow row = each.next();
      columns.forEach(column -> batch.add(row.cell(column)));
      if (batch.isFull() || !each.hasNext()) {
        restoreZeroDates(batch, columns);
        write.accept(batch);
        batch.clear();
      }
    }
  }

  /** A migration's old database is compared with NULL in place of its zero dates. */
  private void restoreZeroDates(RowBatch batch, List<Integer> columns) {
    if (pair.cleansSink() && pair.mapping().rules().contains(ValueRule.ZERO_DATES_TO_NULL)) {
      List<String> names = pair.mapping().targetNames();
      for (int i = 0; i < columns.size(); i++) {
        Column column = pair.sink().column(names.get(columns.get(i))).orElseThrow();
        if (ZeroDates.areRestoredIn(column)) {
          ZeroDates.restore(batch, i, column);
        }
      }
    }
  }
}
