package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/** Says how a store prints the values of a type that only it knows. It writes nothing. */
public interface ValueNormalizer {
  /** Each text as it would be read back from the column; empty for one that the column refuses. */
  List<Optional<String>> normalize(Column column, List<String> texts);
}
