package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Splits a selection into chunks that together hold each row exactly once. */
public interface Splitter {
  /**
   * Estimates the selection's size. {@code base} is the table that it reads, or its query's shape.
   */
  Size estimate(Selection selection, Table base);

  ChunkPlan split(Selection selection, Table base, Request request);

  /**
   * Whether {@link #split} could have produced these chunks. Chunks from a sink's ledger are
   * checked this way before they are read, because anyone who can write to the sink could change
   * them.
   *
   * @param secret as in {@link Request}
   */
  boolean recognises(List<String> chunks, Selection selection, Table base, Set<String> secret);

  /** An estimate. Bytes are 0 where they are not known. */
  record Size(long rows, long bytes) {}

  /**
   * How to split.
   *
   * @param exact whether the user chose {@code rowsEach}; it then applies even if each chunk costs
   *     a full scan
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
