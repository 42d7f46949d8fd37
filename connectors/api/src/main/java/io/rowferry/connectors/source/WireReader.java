package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.table.Column;

/** Reads rows without decoding them. Every column must have a {@link Column#wireType}. */
public interface WireReader extends Capability {
  WireStream read(Selection selection, String chunk);

  /** Feeds the rows to a comparison. With equal wire types, equal bytes mean equal values. */
  void digest(Selection selection, String chunk, WireRows rows);
}
