package io.rowferry.connectors.batch;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Rows in a store's own bulk format, which only the same engine can read. */
public interface WireStream {
  /** Returns the next bytes, from the start of the array to the buffer's limit. Null at the end. */
  @Nullable ByteBuffer next();

  /** Roughly how many rows have been returned so far, for progress reports. */
  long rows();
}
