package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.NameLimits;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.table.TypeStructure;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

final class PostgresCatalog implements Catalog {
  private static final String ENTRIES =
      """
      SELECT n.nspname, c.relname, c.relkind NOT IN ('r', 'p'), pn.nspname, p.relname, c.relispartition
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_inherits i ON i.inhrelid = c.oid AND i.inhseqno = 1
      LEFT JOIN pg_class p ON p.oid = i.inhparent LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      ORDER BY 1, 2
      """;
  static final String FOREIGN_KEYS =
      """
      SELECT k.conname, n.nspname, c.relname, pn.nspname, p.relname, k.confupdtype, k.confdeltype,
             ARRAY(SELECT attname::text FROM unnest(k.conkey) WITH ORDINALITY u(number, place) JOIN pg_attribute ON attrelid = k.conrelid AND attnum = number ORDER BY place),
             ARRAY(SELECT attname::text FROM unnest(k.confkey) WITH ORDINALITY u(number, place) JOIN pg_attribute ON attrelid = k.confrelid AND attnum = number ORDER BY place),
             concat(CASE WHEN k.confmatchtype = 'f' THEN ' MATCH FULL' END),
             concat(CASE WHEN k.condeferrable THEN ' DEFERRABLE' END, CASE WHEN k.condeferred THEN ' INITIALLY DEFERRED' END, CASE WHEN NOT k.convalidated THEN ' NOT VALID' END)
      FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
      WHERE k.contype = 'f' AND k.conparentid = 0
      """;
  private static final Map<String, String> RULES =
      Map.of(
          "a", "NO ACTION", "r", "RESTRICT", "c", "CASCADE", "n", "SET NULL", "d", "SET DEFAULT");
  private final SqlConnection connection;

  PostgresCatalog(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public String identity() {
    // The system identifier would not do, because a restored backup shares it with the original.
    return connection
        .text("SELECT pg_postmaster_start_time() || ' ' || current_database()")
        .orElseThrow();
  }

  @Override
  public List<TableName> replicatedFrom(Catalog primary, List<TableName> tables) {
    return primary instanceof PostgresCatalog other
        ? new PostgresReplication(connection, other.connection).replicatedTables(tables)
        : List.of();
  }

  @Override
  public Optional<TypeStructure> typeStructure(String nativeType) {
    return new PostgresTypeStructure(connection).of(nativeType);
  }

  @Override
  public List<String> searchPath() {
    return connection.texts("SELECT unnest(current_schemas(false))");
  }

  @Override
  public NameLimits nameLimits() {
    return new NameLimits(
        PostgresNameRules.MAX_BYTES,
        true,
        "",
        true,
        new PostgresNameRules(connection).systemColumns());
  }

  @Override
  public List<Entry> entries() {
    return connection.query(
        ENTRIES,
        row ->
            new Entry(
                name(row, 1),
                row.getBoolean(3),
                row.getString(4) == null ? null : name(row, 4),
                row.getBoolean(6)));
  }

  @Override
  public Table describe(TableName name) {
    return describeAll(List.of(name)).get(0);
  }

  List<Table> describeAll(List<TableName> names) {
    return names.isEmpty()
        ? List.of()
        : withQualifiedNames(() -> new PostgresTableReader(connection, names).read());
  }

  /**
   * Runs the work with a search path that makes the server qualify every user-defined name with its
   * schema.
   */
  <T> T withQualifiedNames(Supplier<T> work) {
    // Use generic plans, because planning the catalog queries for each table takes several times as
    // long as running them. Use set_config, because the driver forgets all its prepared statements
    // when it sees SET search_path.
    connection.execute(
        "SELECT set_config('search_path', ?, true), set_config('plan_cache_mode', ?, true)",
        "pg_catalog",
        "force_generic_plan");
    T result = work.get();
    connection.execute(
        "SELECT set_config('search_path', NULL, true), set_config('plan_cache_mode', NULL, true)");
    return result;
  }

  List<ForeignKey> foreignKeys(String condition, Object... parameters) {
    return connection.query(
        FOREIGN_KEYS + condition + " ORDER BY k.oid", PostgresCatalog::foreignKey, parameters);
  }

  /** Reads a row of {@link #FOREIGN_KEYS}. */
  static ForeignKey foreignKey(ResultSet row) throws SQLException {
    return new ForeignKey(
        row.getString(1),
        name(row, 2),
        texts(row, 8),
        name(row, 4),
        texts(row, 9),
        row.getString(10)
            + ForeignKey.actions(
                requireNonNull(RULES.get(row.getString(6))),
                requireNonNull(RULES.get(row.getString(7)))),
        row.getString(11));
  }

  static List<String> texts(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  private static TableName name(ResultSet row, int first) throws SQLException {
    return new TableName(row.getString(first), row.getString(first + 1));
  }
}
