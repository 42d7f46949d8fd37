package io.rowferry.connectors.sqlserver.log;

import com.google.common.collect.Sets;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A SQL Server table's newest capture instance. It keeps the columns that it was created with,
 * however the table changes.
 *
 * @param retyped whether a captured column has been given another type since
 * @param switchable whether the table has partitions that may be switched, which is not captured
 */
record CaptureInstance(
    Set<Numbered> captured,
    Set<Numbered> columns,
    Set<Numbered> computed,
    boolean retyped,
    boolean switchable) {
  /** A column that is dropped and added again has another number. */
  record Numbered(int id, String name) {}

  /** Empty if the table's changes are not captured. */
  static Optional<CaptureInstance> read(SqlConnection connection, TableName table) {
    String name = connection.dialect().qualified(table);
    return connection
        .text(
            "SELECT TOP 1 object_id FROM cdc.change_tables WHERE source_object_id = OBJECT_ID(?) ORDER BY create_date DESC",
            name)
        .map(Integer::parseInt)
        .map(
            id ->
                new CaptureInstance(
                    numbered(
                        connection,
                        "SELECT column_id, column_name FROM cdc.captured_columns WHERE object_id = ?",
                        id),
                    numbered(
                        connection,
                        "SELECT column_id, name FROM sys.columns WHERE object_id = OBJECT_ID(?)",
                        name),
                    numbered(
                        connection,
                        "SELECT column_id, name FROM sys.computed_columns WHERE object_id = OBJECT_ID(?)",
                        name),
                    connection.number(
                            "SELECT count(*) FROM cdc.ddl_history WHERE object_id = ? AND required_column_update = 1",
                            id)
                        > 0,
                    connection.number(
                            """
                            SELECT count(*) FROM cdc.change_tables t JOIN sys.partitions p ON p.object_id = t.source_object_id
                            WHERE t.object_id = ? AND t.partition_switch = 1 AND p.partition_number > 1""",
                            id)
                        > 0));
  }

  private static Set<Numbered> numbered(SqlConnection connection, String query, Object parameter) {
    return Set.copyOf(
        connection.query(query, row -> new Numbered(row.getInt(1), row.getString(2)), parameter));
  }

  /** The change table has NULL for each of these. */
  List<String> computedNames() {
    return names(computed);
  }

  /** {@code enable} is the statement that creates another instance. */
  void check(TableName table, String enable, CheckFindings findings) {
    String fix =
        enable
            + " Keep the old instance until the stream has caught up, and then drop it with sys.sp_cdc_disable_table.";
    String subject = "The newest capture instance of " + table;
    List<String> missing = names(Sets.difference(Sets.difference(columns, computed), captured));
    List<String> dropped = names(Sets.difference(captured, columns));
    findings.unless(
        missing.isEmpty(), subject + " lacks column " + String.join(", ", missing) + ".", fix);
    findings.unless(
        dropped.isEmpty(),
        subject + " gives NULL for the dropped column " + String.join(", ", dropped) + ".",
        fix);
    findings.unless(!retyped, subject + " is older than a column's type.", fix);
    findings.unless(
        !switchable, subject + " lets partitions be switched, and misses their rows.", fix);
  }

  private static List<String> names(Set<Numbered> columns) {
    return columns.stream().map(Numbered::name).sorted().toList();
  }
}
