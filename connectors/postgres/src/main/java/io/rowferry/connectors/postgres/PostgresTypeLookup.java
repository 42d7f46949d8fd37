package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.sink.TypeLookup;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;
import java.util.Optional;

/** Has the server resolve a type's name, so that aliases and the user's own types work. */
record PostgresTypeLookup(SqlConnection connection) implements TypeLookup {
  private static final String TYPE =
      """
      SELECT t.oid::int8, t.typname, n.nspname = 'pg_catalog', quote_ident(n.nspname) || '.' || quote_ident(t.typname)
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
      WHERE t.oid = to_regtype(?) AND t.typtype <> 'p'
      """;

  private record Found(long oid, String name, boolean builtIn, String qualified) {}

  @Override
  public Optional<TargetType> find(String name) {
    return connection
        .query(
            TYPE,
            row -> new Found(row.getLong(1), row.getString(2), row.getBoolean(3), row.getString(4)),
            name)
        .stream()
        .findFirst()
        .map(
            found -> {
              String sql =
                  found.builtIn()
                      ? formatted(name)
                      : found.qualified() + name.replaceAll("^[^(]*|[^)]*$", "");
              return TargetType.of(
                  sql,
                  new PostgresTypeCatalog(connection).resolve(found.oid(), sql, "").type(),
                  found.name().equals("citext") ? Collation.IGNORE_CASE : Collation.EXACT);
            });
  }

  @Override
  public List<String> widest() {
    return List.of("numeric", "text", "bytea");
  }

  /** Returns the name as the catalog prints it. A plan shows it with its length or precision. */
  private String formatted(String name) {
    String output = "Output: NULL::";
    return connection
        .texts("EXPLAIN (VERBOSE, COSTS OFF) SELECT CAST(NULL AS " + name + ")")
        .stream()
        .map(String::strip)
        .filter(line -> line.startsWith(output))
        .map(line -> line.substring(output.length()))
        .findFirst()
        .orElseThrow(() -> StoreException.permanent("A column cannot have the type " + name + "."));
  }
}
