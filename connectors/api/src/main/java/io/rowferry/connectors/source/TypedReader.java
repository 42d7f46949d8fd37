package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.TypedCells;
import java.util.BitSet;

/** Reads numbers and times as {@link TypedCells}, for a sink that stores them in binary. */
public interface TypedReader extends Capability {
  /**
   * Like {@link SourceSession#read}, except that the columns at the positions in {@code typed} may
   * have typed cells. The same rows must always give the same cells.
   */
  RowStream read(Selection selection, String chunk, int batchRows, BitSet typed);
}
