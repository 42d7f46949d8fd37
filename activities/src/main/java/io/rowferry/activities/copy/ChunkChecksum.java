package io.rowferry.activities.copy;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.SinkSession;

/**
 * A checksum of a chunk's rows as they were read, in their order. It tells whether a new snapshot
 * has the same chunk, where the rows that were written cannot be read back and compared.
 */
public final class ChunkChecksum {
  private final HashStream128 cells = Hashing.xxh3_128().hashStream();
  private final HashStream128 lengths = Hashing.xxh3_128().hashStream();

  /** Whether a load's chunks are compared by checksum, and not row by row. */
  public static boolean serves(TablePlan.Load load, SinkSession sink) {
    return !sink.abilities().contains(Ability.MERGING)
        || load.kind() == TablePlan.Target.KEPT_STAGING;
  }

  /** Takes a batch before any cell of it is changed. */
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
