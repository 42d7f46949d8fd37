package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts a selection into chunks that cover each of its rows once. */
public interface Splitter {
  /** The selection's size. {@code base} is the table under it, or its query's shape. */
  Size estimate(Selection selection, Table base);

  ChunkPlan split(Selection selection, Table base, Request request);

  /**
   * Whether {@link #split} could have made these chunks. Chunks that come back from a sink's ledger
   * are read only if so, since whoever can write to the sink could have changed them.
   *
   * @param secret as in {@link Request}
   */
  boolean recognises(List<String> chunks, Selection selection, Table base, Set<String> secret);

  /** An estimate. Bytes are 0 where they are not known. */
  record Size(long rows, long bytes) {}

  /**
   * How to cut.
   *
   * @param exact whether the user chose {@code rowsEach}, so that it holds even where each chunk
   *     costs a full scan
   * @param column the column that the user chose
   * @param secret columns whose values must not appear in a chunk's bounds
   */
  record Request(
      long rows, long rowsEach, boolean exact, @Nullable Column column, Set<String> secret) {
    public long chunks() {
      return (rows - 1) / rowsEach + 1;
    }
  }
}
