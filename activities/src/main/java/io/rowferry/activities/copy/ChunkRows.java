package io.rowferry.activities.copy;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.value.RowMapping;
import io.rowferry.activities.value.TypedColumns;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.TypedReader;
import io.rowferry.workflows.job.Job;

/** Starts reading a chunk. A copy and its recheck must read alike, or their checksums differ. */
public final class ChunkRows {
  private ChunkRows() {}

  /** With {@code typed}, the source must be a {@link TypedReader}. */
  public static RowStream read(
      SourceSession source, Job job, RowMapping mapping, String bounds, boolean typed) {
    int batchRows = requireNonNullElse(job.fetchSize(), RowBatch.DEFAULT_ROWS);
    return typed
        ? source
            .get(TypedReader.class)
            .read(mapping.selection(), bounds, batchRows, TypedColumns.of(mapping))
        : source.read(mapping.selection(), bounds, batchRows);
  }
}
