package io.rowferry.activities.repair;

import io.rowferry.activities.digest.HashedRow;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.SinkSession;
import java.util.List;
import java.util.function.Consumer;

/** Collects rows for a staging table, and writes each batch in a separate transaction. */
final class StagedRows {
  private final TablePlan.Load load;
  private final Consumer<Consumer<SinkSession>> committing;
  private final RowBatch batch;

  StagedRows(TablePlan.Load load, Consumer<Consumer<SinkSession>> committing) {
    this.load = load;
    this.committing = committing;
    this.batch = new RowBatch(load.mapping().targets().size(), RowBatch.DEFAULT_ROWS);
  }

  /** Adds the cells of these columns of the row. */
  void add(HashedRow row, List<Integer> columns) {
    columns.forEach(column -> batch.add(row.cell(column)));
    if (batch.isFull()) {
      flush();
    }
  }

  void flush() {
    if (batch.rows() > 0) {
      committing.accept(
          sink -> sink.load(load.target(), load.mapping().targets(), RowStream.of(batch)));
      batch.clear();
    }
  }
}
