package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Advances a table's identity, and the sequences that its defaults use, past the loaded keys. */
final class SqlServerCounters {
  private static final String NAME = "\\[(?:[^]]|]])++]";
  static final Pattern CALL =
      Pattern.compile("(?i)\\(+NEXT VALUE FOR ((?:" + NAME + "\\.)?" + NAME + ")\\)+");

  private final SqlConnection connection;
  private final TableName table;

  /**
   * {@code value} is the last number generated. If there is none yet, it is the first number, which
   * is treated as already used.
   */
  private record Counter(BigInteger value, BigInteger step) {
    static Counter of(ResultSet row) throws SQLException {
      return new Counter(new BigInteger(row.getString(1)), new BigInteger(row.getString(2)));
    }
  }

  SqlServerCounters(SqlConnection connection, TableName table) {
    this.connection = connection;
    this.table = table;
  }

  /**
   * Returns a statement for each counter that is behind the table's keys, to move it past them. An
   * insert normally advances an identity by itself.
   */
  List<String> advanceStatements() {
    String name = connection.dialect().qualified(table);
    List<String> statements = new ArrayList<>();
    for (StoredColumn column : StoredColumn.of(connection, table)) {
      Matcher call = CALL.matcher(requireNonNullElse(column.expression(), ""));
      if (column.identity() != null) {
        Counter identity =
            connection
                .query(
                    "SELECT CAST(COALESCE([last_value], seed_value) AS varchar(40)), CAST(increment_value AS varchar(40)) FROM sys.identity_columns WHERE object_id = OBJECT_ID(?)",
                    Counter::of,
                    name)
                .get(0);
        furthest(column, identity)
            .filter(key -> key.compareTo(identity.value()) == identity.step().signum())
            .ifPresent(
                key ->
                    statements.add(
                        "DBCC CHECKIDENT ("
                            + connection.dialect().literal(name)
                            + ", RESEED, "
                            + key
                            + ") WITH NO_INFOMSGS"));
      } else if (call.matches()
          && column.scale() == 0
          && column.type().matches(".*int|decimal|numeric")) {
        for (Counter sequence :
            connection.query(
                "SELECT CAST(current_value AS varchar(40)), CAST(increment AS varchar(40)) FROM sys.sequences WHERE object_id = OBJECT_ID(?)",
                Counter::of,
                call.group(1))) {
          furthest(column, sequence)
              .filter(key -> key.compareTo(sequence.value()) != -sequence.step().signum())
              .ifPresent(
                  key ->
                      statements.add(
                          "ALTER SEQUENCE "
                              + call.group(1)
                              + " RESTART WITH "
                              + key.add(sequence.step())));
        }
      }
    }
    return statements;
  }

  private Optional<BigInteger> furthest(StoredColumn column, Counter counter) {
    return connection
        .text(
            "SELECT "
                + (counter.step().signum() > 0 ? "max(" : "min(")
                + connection.dialect().quote(column.name())
                + ") FROM "
                + connection.dialect().qualified(table))
        .map(BigInteger::new);
  }
}
