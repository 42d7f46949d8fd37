package io.rowferry.testkit;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.assertj.core.api.SoftAssertions;

/** Runs an application's statements on two databases, which must treat each of them alike. */
public final class BothDatabases implements AutoCloseable {
  private static final String REFUSED = "refused: ";

  private final Connection source;
  private final Connection target;
  private final SoftAssertions softly = new SoftAssertions();

  public BothDatabases(Db source, Db target) throws SQLException {
    this.source = open(source);
    this.target = open(target);
  }

  public void accept(String... statements) {
    for (String sql : statements) {
      String expected = outcome(source, sql);
      softly.assertThat(expected).as("%s on the source", sql).doesNotStartWith(REFUSED);
      softly.assertThat(outcome(target, sql)).as(sql).isEqualTo(expected);
    }
  }

  /** A syntax error or a missing column does not count as a refusal. */
  public void refuse(String... statements) {
    for (String sql : statements) {
      softly.assertThat(outcome(source, sql)).as("%s on the source", sql).startsWith(REFUSED);
      softly
          .assertThat(outcome(target, sql))
          .as(sql)
          .startsWith(REFUSED)
          .doesNotStartWith(REFUSED + "42");
    }
  }

  /** Each row has bars between its cells. A boolean is 1 or 0. */
  public void answer(String query, String... rows) {
    softly
        .assertThat(outcome(source, query))
        .as("%s on the source", query)
        .isEqualTo(List.of(rows).toString());
    softly.assertThat(outcome(target, query)).as(query).isEqualTo(List.of(rows).toString());
  }

  /** Reports every statement whose outcome was wrong. */
  @Override
  public void close() throws SQLException {
    try (source;
        target) {
      softly.assertAll();
    }
  }

  /** Without the settings of other tests, so that the server is as strict as it is by default. */
  private static Connection open(Db db) throws SQLException {
    return db.database().connect();
  }

  private static String outcome(Connection connection, String sql) {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "changed " + statement.getUpdateCount();
      }
      ResultSet result = statement.getResultSet();
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(
              result.getObject(column) instanceof Boolean truth
                  ? (truth ? "1" : "0")
                  : requireNonNullElse(result.getString(column), "<null>"));
        }
        rows.add(row.toString());
      }
      return rows.toString();
    } catch (SQLException e) {
      return REFUSED + e.getSQLState() + " " + e.getMessage();
    }
  }
}
