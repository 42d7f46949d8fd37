package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ValueNormalizer;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Normalizes values by passing them through the type's input and output functions, as COPY does. A
 * cast would truncate and format them differently.
 */
record PostgresValueNormalizer(SqlConnection connection) implements ValueNormalizer {
  @Override
  public List<Optional<String>> normalize(Column column, List<String> texts) {
    String query =
        "SELECT format('%s', r.v) FROM unnest(?::text[]) WITH ORDINALITY u(given, n), json_to_record(json_build_object('v', u.given)) AS r(v "
            + column.nativeType()
            + ") ORDER BY u.n";
    connection.execute("SAVEPOINT rowferry_normalize");
    try {
      List<String> printed = connection.texts(query, new Object[] {texts.toArray(String[]::new)});
      connection.execute("RELEASE rowferry_normalize");
      return printed.stream().map(Optional::of).toList();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.BAD_ROW) {
        throw e;
      }
      connection.execute("ROLLBACK TO rowferry_normalize; RELEASE rowferry_normalize");
    }
    int half = texts.size() / 2;
    return half == 0
        ? List.of(Optional.empty())
        : Stream.of(texts.subList(0, half), texts.subList(half, texts.size()))
            .flatMap(part -> normalize(column, part).stream())
            .toList();
  }
}
