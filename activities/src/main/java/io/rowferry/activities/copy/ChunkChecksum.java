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
  private static final String TYPED = "typed-";

  private final boolean typed;
  private final HashStream128 cells = Hashing.xxh3_128().hashStream();
  private final HashStream128 lengths = Hashing.xxh3_128().hashStream();

  /** {@code typed} is as in {@link ChunkRows#read}. */
  public ChunkChecksum(boolean typed) {
    this.typed = typed;
  }

  /** Whether the chunk with this {@link #value} was read with typed cells. */
  public static boolean isTyped(String value) {
    return value.startsWith(TYPED);
  }

  /** Whether a load's chunks are compared by checksum instead of row by row. */
  public static boolean serves(TablePlan.Load load, SinkSession sink) {
    return !sink.has(Merging.class) || load.kind() == TablePlan.Target.KEPT_STAGING;
  }

  /** Adds a batch. Call it before any of the batch's cells is converted. */
  public void add(RowBatch batch) {
    cells.putBytes(batch.data(), 0, batch.sizeInBytes());
    lengths.putInts(batch.lengths(), 0, batch.rows() * batch.columns());
  }

  public String value() {
    return (typed ? TYPED : "") + cells.get() + "-" + lengths.get();
  }
}
