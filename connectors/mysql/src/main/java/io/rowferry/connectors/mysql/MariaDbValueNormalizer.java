package io.rowferry.connectors.mysql;

import io.rowferry.connectors.source.ValueNormalizer;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;

/**
 * Normalizes INET4 and INET6 values, which MariaDB prints in their shortest form. The cast returns
 * NULL for an invalid address.
 */
record MariaDbValueNormalizer(SqlConnection connection) implements ValueNormalizer {
  @Override
  public List<Optional<String>> normalize(Column column, List<String> texts) {
    String query = "SELECT concat(CAST(? AS " + column.nativeType() + "))";
    return texts.stream().map(text -> connection.text(query, text)).toList();
  }
}
