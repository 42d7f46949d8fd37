package io.rowferry.cli.demo;

import io.rowferry.cli.command.CommandFailure;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;

/** A small shop in SQLite, with NULLs, empty strings, blobs and text in several scripts. */
final class SampleDatabase {
  private static final List<String> TABLES = List.of("customers", "orders");
  private static final List<String> STATEMENTS =
      List.of(
          """
          CREATE TABLE customers (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, badge BLOB)""",
          """
          WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
          INSERT INTO customers
          SELECT i, 'Customer ' || i,
                 json_extract('["Zürich", "東京", "São Paulo", "St John''s", "", null]',
                              '$[' || (i % 6) || ']'),
                 randomblob(1 + i % 24)
          FROM n""",
          """
          CREATE TABLE orders (
            id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers (id),
            cents INTEGER NOT NULL, weight REAL, placed_at TEXT NOT NULL, note TEXT)""",
          """
          WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 190000)
          INSERT INTO orders
          SELECT i, 1 + abs(random() % 10000), abs(random() % 500000),
                 CASE WHEN i % 9 > 0 THEN i / 7.0 END,
                 datetime(1700000000 + i * 97, 'unixepoch'),
                 CASE WHEN i % 4 = 0 THEN 'Ring twice,' || char(10) || 'then "wait" 📦' END
          FROM n""");

  private SampleDatabase() {}

  static String url(Path file) {
    return "jdbc:sqlite:" + file;
  }

  static void create(Path file) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url(file));
        Statement statement = connection.createStatement()) {
      for (String sql : STATEMENTS) {
        statement.execute(sql);
      }
    }
  }

  /** Compares every value through plain JDBC, independently of the copy. Returns how many. */
  static long compare(Path original, Path copy) throws SQLException {
    long values = 0;
    try (Connection source = DriverManager.getConnection(url(original));
        Connection sink = DriverManager.getConnection(url(copy))) {
      for (String table : TABLES) {
        String query = "SELECT * FROM " + table + " ORDER BY id";
        try (Statement atSource = source.createStatement();
            Statement atSink = sink.createStatement()) {
          values += compare(table, atSource.executeQuery(query), atSink.executeQuery(query));
        }
      }
    }
    return values;
  }

  private static long compare(String table, ResultSet expected, ResultSet actual)
      throws SQLException {
    int columns = expected.getMetaData().getColumnCount();
    long values = 0;
    while (expected.next()) {
      boolean present = actual.next();
      for (int column = 1; column <= columns; column++, values++) {
        if (!present || !Objects.deepEquals(expected.getObject(column), actual.getObject(column))) {
          throw new CommandFailure(
              "The copy of %s differs in column %s of row %d."
                  .formatted(
                      table, expected.getMetaData().getColumnName(column), expected.getLong(1)));
        }
      }
    }
    if (actual.next()) {
      throw new CommandFailure("The copy of " + table + " has more rows than the original.");
    }
    return values;
  }
}
