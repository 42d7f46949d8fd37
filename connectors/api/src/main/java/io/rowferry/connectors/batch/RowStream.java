package io.rowferry.connectors.batch;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that a writer pulls, a batch at a time. */
public interface RowStream {
  /** The next batch, valid until the next call and perhaps empty; null at the end. */
  @Nullable RowBatch next();

  /** How many empty rows of a file have been passed over so far. */
  default long skipped() {
    return 0;
  }

  static RowStream of(RowBatch only) {
    Iterator<RowBatch> batches = List.of(only).iterator();
    return () -> batches.hasNext() ? batches.next() : null;
  }
}
