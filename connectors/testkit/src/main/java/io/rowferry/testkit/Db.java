package io.rowferry.testkit;

import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A SQL database for one test. It uses plain JDBC, so that the product never checks itself. */
public record Db(TestDialect dialect, Database database) implements TestStore {
  @Override
  public Map<String, Object> endpoint() {
    return Map.of(
        "connect", database.url(), "user", database.user(), "password", database.password());
  }

  /** The same database, reached with another account. */
  public Db as(String user, String password) {
    return new Db(dialect, new Database(database.name(), database.url(), user, password));
  }

  public Connection connect() throws SQLException {
    Connection connection = dialect.connect(database);
    try (Statement statement = connection.createStatement()) {
      statement.execute(dialect.sessionSettings());
    }
    return connection;
  }

  /** See {@link TestDialect#translate}. */
  public String translate(String sql) {
    return dialect.translate(sql);
  }

  /** Adds a trigger that writes the id of each inserted row to another table. */
  public Db logInserts(String table, String log) {
    return run(dialect.insertLogTrigger(table, log).toArray(String[]::new));
  }

  /** The table's row count in the planner's statistics. */
  public long analysedRows(String table) {
    return Long.parseLong(rows(dialect.analysedRowsQuery(table)).get(0));
  }

  public Db run(String... statements) {
    if (statements.length == 0) {
      return this;
    }
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        for (String part : dialect.split(sql)) {
          statement.execute(translate(part));
        }
      }
      return this;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Inserts a row for each {@code n} from 1 to {@code rows}, made by the select list. */
  public Db fill(String table, int rows, String selectList) {
    return run(dialect.insertSeries(table, rows, selectList));
  }

  /** The query's rows in sorted order, with bars between the cells. NULL is {@code <null>}. */
  public List<String> rows(String query) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(translate(query))) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(dialect.cell(result, column));
        }
        rows.add(row.toString());
      }
      Collections.sort(rows);
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String lowerCaseNames(String text) {
    return dialect.lowerCaseNames(text);
  }

  public List<String> all(String table) {
    return rows("SELECT * FROM " + table);
  }

  public List<String> tables() {
    return rows(dialect.tablesQuery());
  }

  /** The names of the table's indexes, other than the primary key's. */
  public List<String> indexes(String table) {
    return rows(dialect.indexesQuery(table));
  }

  /** The tables that a table's foreign keys refer to. */
  public List<String> parents(String table) {
    return rows(dialect.parentsQuery(table));
  }

  /** Staging tables, and ledger records other than those that outlive a run. */
  @Override
  public List<String> leftovers() {
    List<String> tables = tables();
    List<String> records =
        tables.contains("rowferry_ledger")
            ? rows(
                "SELECT scope, kind, name FROM rowferry_ledger WHERE scope NOT IN ('watermarks', 'created-columns')")
            : List.of();
    return Stream.concat(
            tables.stream().filter(table -> table.startsWith("rowferry_stage")), records.stream())
        .toList();
  }
}
