package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Column;
import java.util.List;

/** A capability of a source session: it tells which texts a column's collation takes for equal. */
public interface CollationKeys extends Capability {
  /**
   * Returns a key for each text. Two keys are equal if the column compares their texts as equal.
   */
  List<String> of(Column column, List<String> texts);
}
