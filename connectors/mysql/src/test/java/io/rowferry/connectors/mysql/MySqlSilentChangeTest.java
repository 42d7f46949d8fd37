package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests sessions whose initial settings let the server change a value without a warning. */
class MySqlSilentChangeTest {
  private static final String LONG = "hex(zeroblob(500))";
  private static final String BLANKS = "'a' || replace(hex(zeroblob(500)), '0', ' ')";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "MARIADB; max_error_count=0; tinytext; " + LONG,
        "MYSQL; sql_notes=0; tinytext; " + BLANKS,
        "MARIADB; note_verbosity=''; tinytext; " + BLANKS,
        "MARIADB; check_constraint_checks=0; text CHECK (length(v) < 5); " + LONG
      })
  void aValueThatDoesNotFitFailsTheCopy(
      MySqlTestDialect dialect, String setting, String type, String value) {
    Db source =
        SQLITE.create(
            "CREATE TABLE t(id int PRIMARY KEY, v text)", "INSERT INTO t SELECT 1, " + value);
    Db sink = dialect.create();
    Database database = sink.database();
    String user = "quiet_" + database.name();
    sink.run(
        "CREATE TABLE t(id int PRIMARY KEY, v " + type + ")",
        "CREATE USER " + user + " IDENTIFIED BY 'quiet'",
        "GRANT ALL ON " + database.name() + ".* TO " + user);
    Db quiet =
        new Db(
            dialect,
            new Database("", database.url() + "?sessionVariables=" + setting, user, "quiet"));

    assertThat(Copy.of(source, quiet, "t").failure())
        .containsPattern("(?i)too long|truncated|constraint");
    assertThat(sink.all("t")).isEmpty();
  }

  /** MySQL lets only a privileged account change the setting for its session. */
  @Test
  void aServerThatKeepsNoWarningsTruncatesNothingForAnyAccount() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t(id int PRIMARY KEY, v text)",
            "INSERT INTO t VALUES (1, 'short'), (2, " + LONG + ")");
    try (MysqlServer server = TestServers.orSkip(() -> MysqlServer.start("max-error-count=0"))) {
      Db sink = new Db(MYSQL, server.createDatabase());
      sink.run(
          "CREATE TABLE t(id int PRIMARY KEY, v tinytext)",
          "CREATE VIEW w AS SELECT * FROM t",
          "CREATE USER plain IDENTIFIED BY 'plain'",
          "GRANT ALL ON " + sink.database().name() + ".* TO plain");
      Db plain = sink.as("plain", "plain");

      assertThat(Copy.of(source, sink, "t").failure()).containsPattern("too long|truncated");
      assertThat(Copy.of(source, plain, "t").failure()).contains("would change a value");
      assertThat(sink.all("t")).isEmpty();

      Copy.of(source, plain, "t").with("source.where", "id = 1").runVerified();
      assertThat(Copy.of(plain, plain, "w").with("sink.table", "t").failure())
          .contains("max_error_count");
      assertThat(sink.all("t")).containsExactly("1|short");
    }
  }
}
