package io.rowferry.activities.copy;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SinkSession;

/**
 * A checksum of a chunk's rows, in the order in which they were read. It shows whether the chunk is
 * unchanged in a new snapshot, for sinks where the written rows cannot be compared.
 */
public final class ChunkChecksum {
  private final HashStream128 cells = Hashing.xxh3_128().hashStream();
  private final HashStream128 lengths = Hashing.xxh3_128().hashStream();

  /** Whether a load's chunks are compared by checksum instead of row by row. */
  public static boolean serves(TablePlan.Load load, SinkSession sink) {
    return !sink.has(Merging.class) || load.kind() == TablePlan.Target.KEPT_STAGING;
  }

  /** Adds a batch. Call it before any of the batch's cells is converted. */
  public void add(RowBatch batch) {
    cells.putBytes(batch.data(), 0, batch.sizeInBytes());
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      for (int column = 0; column < batch.columns(); column++) {
        lengths.putInt(batch.length(row, column));
      }
    }
  }

  public String value() {
    return cells.get() + "-" + lengths.get();
  }
}
