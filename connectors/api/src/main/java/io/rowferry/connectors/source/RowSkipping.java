package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.RowStream;

/** For a source whose streams report {@link RowStream#skipped} rows. */
public interface RowSkipping extends Capability {
  /** Tells the user why rows of the table were skipped, and how to load them instead. */
  String skippedRowsWarning(String table, long rows);
}
