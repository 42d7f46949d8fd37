package io.rowferry.connectors.batch;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Rows in a store's own bulk format, which only a like engine can read. */
public interface WireStream {
  /** The next bytes, from the array's start to the buffer's limit; null at the end. */
  @Nullable ByteBuffer next();

  /** About how many rows have been given out, for progress. */
  long rows();
}
