package io.rowferry.connectors.source;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/** Asks a store how it prints the values of one of its own types. It writes nothing. */
public interface ValueNormalizer extends Capability {
  /** Returns each text as the column would return it, or empty if the column would refuse it. */
  List<Optional<String>> normalize(Column column, List<String> texts);
}
