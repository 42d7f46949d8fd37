package io.rowferry.connectors.oracle;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

final class OracleStaging extends SqlStaging {
  private static final String HIDDEN_CASCADES =
      """
      SELECT k.owner || '.' || k.table_name FROM dba_constraints k
      JOIN dba_constraints p ON p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name
      WHERE p.owner = ? AND p.table_name = ? AND k.status = 'ENABLED' AND k.delete_rule <> 'NO ACTION'
        AND NOT EXISTS (SELECT 1 FROM all_constraints v WHERE v.owner = k.owner AND v.constraint_name = k.constraint_name)""";

  /** The owner sees its own tables, and another schema's key needs a grant of REFERENCES. */
  private static final String MAY_HAVE_HIDDEN_CHILDREN =
      """
      SELECT 1 FROM all_tables t WHERE t.owner = ? AND t.table_name = ? AND (t.owner <> USER
        OR EXISTS (SELECT 1 FROM all_tab_privs g WHERE g.table_schema = t.owner AND g.table_name = t.table_name AND g.privilege = 'REFERENCES')
        OR EXISTS (SELECT 1 FROM all_col_privs g WHERE g.table_schema = t.owner AND g.table_name = t.table_name AND g.privilege = 'REFERENCES'))""";

  private final OracleCatalog catalog;

  OracleStaging(SqlConnection connection, OracleTables tables, OracleCatalog catalog) {
    super(connection, tables);
    this.catalog = catalog;
  }

  /** Avoids CREATE TABLE AS, which copies NOT NULL constraints. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    Table table = catalog.describe(like);
    for (String name : columns) {
      if (table.column(name).orElseThrow().nativeType().startsWith("LONG")) {
        throw StoreException.permanent(
            "Column "
                + name
                + " is a LONG, which Oracle cannot move between tables. Load it directly, in complete mode and into an empty table.");
      }
    }
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ")");
    columns.forEach(
        name ->
            parts.add(dialect.quote(name) + " " + table.column(name).orElseThrow().nativeType()));
    // A check that refers to the target table by name would be invalid in the staging table.
    checks(table, columns).stream()
        .map(NativeParts.Clause::sql)
        .filter(check -> !SqlText.mentions(check, like.name()))
        .forEach(parts::add);
    OracleDdl.run(connection, "CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    return table.columns().stream()
        .filter(column -> column.nativeType().startsWith("LONG"))
        .map(column -> "Oracle cannot move the LONG column " + column.name() + " between tables")
        .findFirst()
        .or(
            () ->
                connection
                    .text(
                        "SELECT trigger_name FROM all_triggers WHERE table_owner = ? AND table_name = ? AND status = 'ENABLED' AND triggering_event LIKE '%DELETE%'",
                        table.name().schema(), table.name().name())
                    .map(SqlStaging::firesOnDelete))
        .or(() -> hiddenCascade(table.name()));
  }

  /**
   * A foreign key of a table that the account cannot see cannot be disabled, so deleting the old
   * rows would run its cascade.
   */
  private Optional<String> hiddenCascade(TableName table) {
    try {
      return connection
          .text(HIDDEN_CASCADES, table.schema(), table.name())
          .map(
              child ->
                  "deleting them would change rows of "
                      + child
                      + ", which this account cannot see");
    } catch (StoreException e) {
      if (!OracleDialect.isAccessDenied(e)) {
        throw e;
      }
      return connection
          .text(MAY_HAVE_HIDDEN_CHILDREN, table.schema(), table.name())
          .map(
              unused ->
                  "deleting them could cascade to tables that this account cannot see. To rule that out, grant it SELECT ON SYS.DBA_CONSTRAINTS");
    }
  }

  /**
   * Oracle cannot update a column of the ON clause. A table with only key columns therefore gets
   * only inserts.
   */
  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    String assignments =
        columns.stream()
            .filter(name -> !key.contains(name))
            .map(dialect::quote)
            .map(name -> "t." + name + " = s." + name)
            .collect(joining(", "));
    connection.execute(
        "MERGE INTO %s t USING %s s ON (%s)%s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
            .formatted(
                dialect.qualified(target),
                dialect.qualified(staging),
                dialect.matching("t", key, "s", key),
                assignments.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + assignments,
                dialect.list(columns),
                columns.stream().map(name -> "s." + dialect.quote(name)).collect(joining(", "))));
  }
}
