package io.rowferry.activities.copy;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.value.RowConverter;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.SinkSession;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Writes one batch at a time. It splits a refused batch in halves until it has isolated the bad
 * rows.
 */
final class BisectingWriter {
  private final SinkSession sink;
  private final TablePlan.Load load;
  private final RowConverter converter;
  private final RejectedRows rejects;

  BisectingWriter(
      SinkSession sink, TablePlan.Load load, RowConverter converter, RejectedRows rejects) {
    this.sink = sink;
    this.load = load;
    this.converter = converter;
    this.rejects = rejects;
  }

  long write(RowStream rows) {
    long written = 0;
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      BitSet refused = new BitSet();
      for (RowConverter.Refusal refusal : converter.apply(batch)) {
        rejects.add(batch, refusal.row(), refusal.column(), refusal.reason(), refusal.remedy());
        refused.set(refusal.row());
      }
      batch.removeRows(refused);
      written += write(batch);
      rejects.flush(sink);
    }
    return written;
  }

  private long write(RowBatch batch) {
    return new BadRowSearch(
            sink,
            (first, end) ->
                sink.load(
                    load.target(),
                    load.mapping().targets(),
                    RowStream.of(slice(batch, first, end))),
            (refusal, row) ->
                rejects.add(batch, row, refusal.column(), refusal.reasonWithoutRow(), null))
        .write(0, batch.rows());
  }

  private static RowBatch slice(RowBatch batch, int first, int end) {
    if (end - first == batch.rows()) {
      return batch;
    }
    RowBatch slice = new RowBatch(batch.columns(), end - first);
    IntStream.range(first, end).forEach(row -> slice.addRow(batch, row));
    return slice;
  }
}
