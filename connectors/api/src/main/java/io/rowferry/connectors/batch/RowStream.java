package io.rowferry.connectors.batch;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that a writer pulls, a batch at a time. */
public interface RowStream {
  /**
   * Returns the next batch, or null at the end. A batch may be empty, and the next call reuses it.
   */
  @Nullable RowBatch next();

  /** How many input rows the reader has skipped so far. */
  default long skipped() {
    return 0;
  }

  static RowStream of(RowBatch only) {
    Iterator<RowBatch> batches = List.of(only).iterator();
    return () -> batches.hasNext() ? batches.next() : null;
  }
}
