package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;

/** Reads and advances SQL Server's identities and sequences. */
final class SqlServerSequences implements Sequences {
  private final SqlConnection connection;

  SqlServerSequences(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public Map<String, Sequence> ofColumns(TableName table) {
    Map<String, Sequence> sequences = new HashMap<>();
    for (StoredColumn column : StoredColumn.of(connection, table)) {
      Matcher call = SqlServerCounters.CALL.matcher(requireNonNullElse(column.expression(), ""));
      if (column.identity() != null) {
        sequences.put(column.name(), identity(table));
      } else if (call.matches()) {
        sequences.put(column.name(), sequence(call.group(1)));
      }
    }
    return sequences;
  }

  @Override
  public Map<String, Sequence> unowned(String schema) {
    Map<String, Sequence> sequences = new HashMap<>();
    connection
        .texts(
            "SELECT name FROM sys.objects WHERE type = 'SO' AND schema_id = SCHEMA_ID(?)", schema)
        .forEach(
            name ->
                sequences.put(
                    name, sequence(connection.dialect().qualified(new TableName(schema, name)))));
    return sequences;
  }

  /**
   * After RESEED, a table that never had a row generates the given value next. Any other table
   * generates the value after it.
   */
  private Sequence identity(TableName table) {
    String name = connection.dialect().qualified(table);
    return connection
        .query(
            "SELECT CAST([last_value] AS varchar(40)), CAST(seed_value AS varchar(40)), CAST(increment_value AS varchar(40)) FROM sys.identity_columns WHERE object_id = OBJECT_ID(?)",
            row -> {
              String last = row.getString(1);
              BigInteger step = new BigInteger(row.getString(3));
              return new Sequence(
                  "the identity of " + table,
                  last == null
                      ? new BigInteger(row.getString(2)).subtract(step)
                      : new BigInteger(last),
                  step.signum() > 0,
                  to ->
                      connection.execute(
                          "DBCC CHECKIDENT (%s, RESEED, %s) WITH NO_INFOMSGS"
                              .formatted(
                                  connection.dialect().literal(name),
                                  last == null && isEmpty(name) ? to.add(step) : to)),
                  null);
            },
            name)
        .get(0);
  }

  private boolean isEmpty(String table) {
    return connection.queryFirstRow("SELECT 1 FROM " + table).isEmpty();
  }

  /**
   * SQL Server 2016 does not show whether the current value has been used. To be safe, it counts as
   * used in a source and as unused in a sink.
   */
  private Sequence sequence(String name) {
    return connection
        .query(
            "SELECT CAST(current_value AS varchar(40)), CAST(increment AS varchar(40)) FROM sys.sequences WHERE object_id = OBJECT_ID(?)",
            row -> {
              BigInteger current = new BigInteger(row.getString(1));
              BigInteger step = new BigInteger(row.getString(2));
              return new Sequence(
                  name,
                  connection.writes() ? current.subtract(step) : current,
                  step.signum() > 0,
                  to ->
                      connection.execute(
                          "ALTER SEQUENCE " + name + " RESTART WITH " + to.add(step)),
                  null);
            },
            name)
        .stream()
        .findFirst()
        .orElse(new Sequence(name, null, true, null, null));
  }
}
