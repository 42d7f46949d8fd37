package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.migration.Privileges;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Asks the server which privileges the account lacks, including those that it has through roles.
 */
record PostgresPrivileges(SqlConnection connection) {
  private static final int MAX_NAMED = 10;
  private static final String UNREADABLE =
      """
      SELECT nspname, relname, lack FROM (
        SELECT n.nspname, c.relname, CASE
          WHEN c.relkind = 'S' THEN CASE WHEN NOT has_sequence_privilege(c.oid, 'SELECT') THEN 'SEQUENCE' END
          WHEN NOT has_table_privilege(c.oid, 'SELECT') AND EXISTS (
            SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
              AND NOT has_column_privilege(c.oid, attnum, 'SELECT')) THEN 'TABLE'
          WHEN row_security_active(c.oid) THEN 'POLICY' END AS lack
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'S') AND n.nspname = ?) relation
      WHERE lack IS NOT NULL ORDER BY relname
      """;

  private record Unreadable(TableName name, String lack) {}

  List<Privileges.Missing> toRead(List<TableName> tables) {
    List<Privileges.Missing> missing = new ArrayList<>();
    String account = account();
    bySchema(tables)
        .forEach(
            (schema, members) -> {
              String quoted = connection.dialect().quote(schema);
              if (!has(schema, "USAGE").orElse(true)) {
                missing.add(
                    new Privileges.Missing(
                        "The account may not use the schema " + schema + ".",
                        "GRANT USAGE ON SCHEMA " + quoted + " TO " + account,
                        members));
              }
              Set<TableName> wanted = Set.copyOf(members);
              List<Unreadable> found =
                  connection.query(
                      UNREADABLE,
                      row ->
                          new Unreadable(
                              new TableName(row.getString(1), row.getString(2)), row.getString(3)),
                      schema);
              Function<String, List<TableName>> lacking =
                  lack ->
                      found.stream()
                          .filter(relation -> relation.lack().equals(lack))
                          .map(Unreadable::name)
                          .filter(name -> lack.equals("SEQUENCE") || wanted.contains(name))
                          .toList();
              List<TableName> unreadable = lacking.apply("TABLE");
              if (!unreadable.isEmpty()) {
                missing.add(
                    new Privileges.Missing(
                        "The account may not read " + some(unreadable) + ".",
                        "GRANT SELECT ON "
                            + (unreadable.size() > MAX_NAMED
                                ? "ALL TABLES IN SCHEMA " + quoted
                                : unreadable.stream()
                                    .map(connection.dialect()::qualified)
                                    .collect(joining(", ")))
                            + " TO "
                            + account,
                        unreadable));
              }
              List<TableName> filtered = lacking.apply("POLICY");
              if (!filtered.isEmpty()) {
                missing.add(
                    new Privileges.Missing(
                        "Row-level security hides rows of " + some(filtered) + " from the account.",
                        "ALTER ROLE " + account + " BYPASSRLS",
                        filtered));
              }
              List<TableName> sequences = lacking.apply("SEQUENCE");
              if (!sequences.isEmpty()) {
                missing.add(
                    new Privileges.Missing(
                        "The account may not read the next value of " + some(sequences) + ".",
                        "GRANT SELECT ON ALL SEQUENCES IN SCHEMA " + quoted + " TO " + account,
                        List.of()));
              }
            });
    return missing;
  }

  /** The ledger is in the default schema, whichever schemas the tables are in. */
  List<Privileges.Missing> toCreate(List<TableName> tables, boolean hasLedger) {
    Map<String, List<TableName>> schemas = bySchema(tables);
    if (!hasLedger) {
      connection.text("SELECT current_schema()").ifPresent(schema -> schemas.put(schema, tables));
    }
    List<Privileges.Missing> missing = new ArrayList<>();
    String account = account();
    schemas.forEach(
        (schema, members) -> {
          Optional<Boolean> creates = has(schema, "CREATE");
          if (creates.isEmpty()) {
            connection
                .text(
                    "SELECT quote_ident(current_database()) WHERE NOT has_database_privilege(current_database(), 'CREATE')")
                .ifPresent(
                    database ->
                        missing.add(
                            new Privileges.Missing(
                                "The account may not create the schema " + schema + ".",
                                "GRANT CREATE ON DATABASE " + database + " TO " + account,
                                members)));
          } else if (!creates.get() || !has(schema, "USAGE").orElse(true)) {
            missing.add(
                new Privileges.Missing(
                    "The account may not create tables in the schema " + schema + ".",
                    "GRANT USAGE, CREATE ON SCHEMA "
                        + connection.dialect().quote(schema)
                        + " TO "
                        + account,
                    members));
          }
        });
    return missing;
  }

  /** Empty if there is no such schema. */
  private Optional<Boolean> has(String schema, String privilege) {
    return connection
        .text(
            "SELECT has_schema_privilege(oid, ?)::text FROM pg_namespace WHERE nspname = ?",
            privilege,
            schema)
        .map(Boolean::parseBoolean);
  }

  private String account() {
    return connection.text("SELECT quote_ident(current_user)").orElseThrow();
  }

  private static Map<String, List<TableName>> bySchema(List<TableName> tables) {
    return new TreeMap<>(tables.stream().collect(groupingBy(TableName::schema)));
  }

  private static String some(List<TableName> names) {
    return names.stream().limit(MAX_NAMED).map(TableName::toString).collect(joining(", "))
        + (names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "");
  }
}
