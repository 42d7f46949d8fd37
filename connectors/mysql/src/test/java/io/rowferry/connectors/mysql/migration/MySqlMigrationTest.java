package io.rowferry.connectors.mysql.migration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.mysql.MySqlTestDialect;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Migrations between MySQL and MariaDB servers. */
class MySqlMigrationTest {
  private static final List<String> OBJECTS =
      List.of(
          "TABLE person",
          "TABLE pet",
          "TABLE sale",
          "TABLE log",
          "TABLE old",
          "TABLE merged",
          "TABLE `odd``, (name`",
          "TABLE blank",
          "VIEW a_top",
          "VIEW b_base",
          "FUNCTION twice",
          "PROCEDURE quirks",
          "TRIGGER z_first",
          "TRIGGER a_second");

  @ParameterizedTest
  @CsvSource({"MYSQL,MYSQL", "MARIADB,MARIADB", "MYSQL,MARIADB", "MARIADB,MYSQL"})
  void everyKindOfObjectArrivesAndBehaves(MySqlTestDialect from, MySqlTestDialect to)
      throws SQLException {
    Db source = from.create();
    String database = source.database().name();
    source.run(
        "SET sql_mode = 'STRICT_ALL_TABLES'",
        "ALTER DATABASE " + database + " COLLATE utf8mb4_unicode_ci",
        """
        CREATE TABLE person (id int AUTO_INCREMENT PRIMARY KEY, email varchar(50) NOT NULL, bio text,
          mood enum('ok', '😀') DEFAULT 'ok', seen timestamp(3) NULL DEFAULT current_timestamp(3) ON UPDATE current_timestamp(3),
          size int AS (char_length(email)) STORED, note varchar(9) CHARACTER SET latin1 DEFAULT 'a,\\\\''é' COMMENT ') KEY `x`,',
          UNIQUE KEY by_email (email), KEY by_bio (bio(5), id DESC), FULLTEXT KEY words (bio), CONSTRAINT long_enough CHECK (char_length(email) > 1)
        ) ROW_FORMAT=COMPACT COMMENT ' AUTO_INCREMENT=5' AUTO_INCREMENT=40""",
        "CREATE TABLE pet (name char(3) PRIMARY KEY, n int AUTO_INCREMENT, person int, KEY (n), CONSTRAINT owner FOREIGN KEY (person) REFERENCES person (id) ON DELETE CASCADE)",
        "CREATE TABLE sale (y int PRIMARY KEY) PARTITION BY RANGE (y) (PARTITION old VALUES LESS THAN (2000), PARTITION new VALUES LESS THAN MAXVALUE)",
        "CREATE TABLE log (what varchar(20), KEY (what))",
        "CREATE TABLE old (id int, KEY (id)) ENGINE=MyISAM",
        "CREATE TABLE merged (id int, KEY (id)) ENGINE=MERGE UNION=(old)",
        "INSERT INTO old VALUES (1)",
        "CREATE TABLE `odd``, (name` (`line\nbreak` int, KEY `a b` (`line\nbreak`))",
        "CREATE TABLE blank (id int, face varchar(3) NOT NULL DEFAULT '😀', raw binary(2) NOT NULL DEFAULT x'ff01')",
        "INSERT INTO person (email, mood) VALUES ('A@x', '😀')",
        "INSERT INTO pet VALUES ('rex', 3, 40)",
        "INSERT INTO sale VALUES (1999), (2020)",
        "CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC RETURN n * 2",
        "CREATE VIEW b_base AS SELECT p.id, twice(p.id) AS doubled FROM person p JOIN pet ON pet.person = p.id",
        "CREATE SQL SECURITY INVOKER VIEW a_top AS SELECT doubled, 'é😀' AS face FROM b_base",
        "CREATE TRIGGER a_second BEFORE INSERT ON person FOR EACH ROW SET NEW.bio = concat(NEW.bio, '2😀')",
        "CREATE TRIGGER z_first BEFORE INSERT ON person FOR EACH ROW PRECEDES a_second SET NEW.bio = '1'",
        "CREATE TRIGGER %1$s.logs AFTER INSERT ON %1$s.pet FOR EACH ROW INSERT INTO %1$s.log VALUES ('%1$s.log')"
            .formatted(database),
        "SET time_zone = '+03:00'",
        "CREATE EVENT tick ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01 10:00:00' DO INSERT INTO log VALUES ('tick')",
        "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES', collation_connection = latin1_bin",
        "CREATE PROCEDURE quirks() BEGIN /* it's; */ SELECT 'é\\' || \"email\", 'a' = 'A' FROM person WHERE id = 40; END");
    Db target = to.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    if (from == to) {
      for (String object : OBJECTS) {
        assertThat(show(target, object)).isEqualTo(show(source, object));
      }
      assertThat(report.withOutcome(ObjectReport.State.DIFFERENT))
          .extracting(ObjectReport::kind)
          .containsExactly("event");
    }
    for (Db side : List.of(source, target)) {
      side.run(
          "INSERT INTO person (email) VALUES ('b@x')",
          "INSERT INTO pet (name) VALUES ('tom')",
          "INSERT INTO blank (id) VALUES (1)");
      assertThatThrownBy(() -> side.run("INSERT INTO person (email) VALUES ('a@X')"))
          .hasMessageContaining("by_email");
      assertThatThrownBy(() -> side.run("INSERT INTO person (email) VALUES ('a')"))
          .hasMessageContaining("long_enough");
      assertThatThrownBy(() -> side.run("INSERT INTO pet VALUES ('x', 9, 9)"))
          .hasMessageContaining("owner");
      assertThat(side.all("log")).containsExactly(database + ".log");
    }
    for (String query :
        List.of(
            "SELECT id, email, bio, mood, size, note FROM person",
            "SELECT * FROM pet",
            "SELECT * FROM merged",
            "SELECT * FROM a_top",
            "SELECT id, face, hex(raw) FROM blank",
            "SELECT * FROM sale PARTITION (old)",
            "CALL quirks()")) {
      assertThat(target.rows(query)).as(query).isEqualTo(source.rows(query));
    }
    String event =
        "SELECT status, time_zone, starts FROM information_schema.events WHERE event_schema = database()";
    assertThat(target.rows(event).get(0)).startsWith("DISABLED|+03:00");
    target.run(Migrate.object(report, "event", "tick").notes().get(0).replaceFirst(".*run: ", ""));
    assertThat(target.rows(event)).isEqualTo(source.rows(event));
  }

  @Test
  void mariaDbsOwnFeaturesArriveOrAreStated() throws SQLException {
    Db source =
        MARIADB.create(
            "CREATE SEQUENCE ticket START WITH 10 NOCACHE",
            "CREATE TABLE t (id int PRIMARY KEY DEFAULT nextval(ticket), u uuid, body text DEFAULT 'x', d date DEFAULT curdate(), j json,"
                + " v varchar(5) COLLATE utf8mb4_uca1400_as_cs, CHECK (id > 0), KEY k (d) IGNORED)",
            "CREATE TABLE aria (id int, CHECK (id > 0)) ENGINE=Aria",
            "CREATE TABLE versioned (id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id)) WITH SYSTEM VERSIONING",
            "INSERT INTO t (u, j) VALUES (uuid(), '[1]')",
            "INSERT INTO versioned VALUES (1, 10)",
            "SET sql_mode = ORACLE",
            "CREATE PACKAGE p AS FUNCTION f RETURN int; END",
            "CREATE PACKAGE BODY p AS FUNCTION f RETURN int AS BEGIN RETURN 7; END; END");
    Db same = MARIADB.create();
    Db other = MYSQL.create();

    Migrate.of(source, same).runCleanly();
    MigrationReport report = Migrate.of(source, other).run();

    for (String object :
        List.of("SEQUENCE ticket", "TABLE t", "TABLE aria", "TABLE versioned", "PACKAGE BODY p")) {

      assertThat(show(same, object)).isEqualTo(show(source, object));
    }
    assertThat(same.run("INSERT INTO t (j) VALUES ('2')").rows("SELECT id FROM t"))
        .containsExactly("10", "11");
    assertThat(source.rows("SELECT nextval(ticket)")).containsExactly("11");
    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .as("%s", report.manual())
        .containsExactly("sequence", "package", "package body");
    assertThat(String.join(" ", Migrate.object(report, "table", "t").notes()))
        .contains("no sequences", "type uuid", "utf8mb4_0900_as_cs");
    assertThat(other.run("INSERT INTO t (id) VALUES (1)").rows("SELECT body, d IS NULL FROM t"))
        .containsExactly("x|0", "x|0");
  }

  @ParameterizedTest
  @EnumSource(MySqlTestDialect.class)
  void visiblePeriodColumnsKeepTheirValues(MySqlTestDialect dialect) throws SQLException {
    Db source =
        MARIADB.create(
            "CREATE TABLE t (id int PRIMARY KEY, s timestamp(6) AS ROW START, e timestamp(6) AS ROW END, PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING",
            "INSERT INTO t (id) VALUES (1)");
    Db target = dialect.create();

    MigrationReport report = Migrate.of(source, target).run();

    String rows = "SELECT id, CAST(s AS char) FROM t";
    assertThat(target.rows(rows)).isEqualTo(source.rows(rows));
    assertThat(target.run("INSERT INTO t (id) VALUES (2)").all("t")).hasSize(2);
    if (dialect == MARIADB) {
      target.run(Migrate.object(report, "system versioning", "t").suggestion().split(";\n", -1));
      assertThat(show(target, "TABLE t")).isEqualTo(show(source, "TABLE t"));
    }
  }

  @ParameterizedTest
  @CsvSource({"MARIADB,MYSQL,The target refuses", "MYSQL,MARIADB,The target stores"})
  void anotherOutcomeOfNullForATimestampIsStated(
      MySqlTestDialect from, MySqlTestDialect to, String outcome) throws SQLException {
    Db source = from.create("CREATE TABLE t (at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP)");
    Db target = to.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    assertThat(report.notes()).anyMatch(note -> note.contains("NOT NULL timestamp. " + outcome));
    try (Connection connection = target.database().connect();
        Statement statement = connection.createStatement()) {
      if (to == MYSQL) {
        assertThatThrownBy(() -> statement.execute("INSERT INTO t VALUES (NULL)"))
            .hasMessageContaining("cannot be null");
        statement.execute("SET explicit_defaults_for_timestamp = OFF");
      }
      statement.execute("INSERT INTO t VALUES (NULL)");
    }
    assertThat(target.rows("SELECT count(*) FROM t WHERE at > '2020-01-01'")).containsExactly("1");
  }

  @Test
  void mySqlsOwnFeaturesAreStatedInMariaDb() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t (id int PRIMARY KEY, j json, v varchar(5) COLLATE utf8mb4_0900_ai_ci, secret int INVISIBLE, g int AS (id + 1) NOT NULL,"
                + " KEY lowered ((lower(v))), KEY unused (v) INVISIBLE, CONSTRAINT lax CHECK (id > 5) NOT ENFORCED)",
            "INSERT INTO t (id, j, v, secret) VALUES (1, '{\"a\": 1}', 'É', 4)");
    Db target = MARIADB.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .as("%s", report.manual())
        .containsExactly("index");
    assertThat(String.join(" ", Migrate.object(report, "table", "t").notes()))
        .contains("JSON", "allows NULL", "would enforce");
    assertThat(target.rows("SELECT *, secret FROM t WHERE v = 'e' AND v <> 'e '"))
        .containsExactly("1|{\"a\": 1}|É|2|4");
  }

  @ParameterizedTest
  @EnumSource(MySqlTestDialect.class)
  void whatAnAccountCannotSeeOrNameIsReported(MySqlTestDialect dialect) {
    Db source =
        dialect.create(
            "CREATE TABLE t (id int PRIMARY KEY)",
            "INSERT INTO t VALUES (1)",
            "CREATE DEFINER = gone@nowhere VIEW v AS SELECT id FROM t",
            "CREATE PROCEDURE p() SELECT 1",
            "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.id = 2");
    source.run(
        "CREATE USER peeker IDENTIFIED BY 'p'",
        "GRANT SELECT, EXECUTE ON " + source.database().name() + ".* TO peeker");
    Db target = dialect.create();

    MigrationReport limited = Migrate.of(source.as("peeker", "p"), dialect.create()).run();
    MigrationReport full = Migrate.of(source, target).runCleanly();

    assertThat(limited.manual())
        .extracting(ObjectReport::kind)
        .contains("procedure", "view", "hidden triggers", "hidden events")
        .doesNotContain("table");
    assertThat(Migrate.object(full, "view", "v").notes().get(0))
        .contains("instead of gone@nowhere");
    assertThat(target.all("v")).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(MySqlTestDialect.class)
  void aTableWithItsDatabasesNameKeepsIt(MySqlTestDialect dialect) throws SQLException {
    Db source = dialect.create();
    String name = source.database().name();
    String charset = dialect == MYSQL ? "latin1" : "utf8mb3";
    source.run(
        "CREATE TABLE %s (id int PRIMARY KEY)".formatted(name),
        "INSERT INTO %s VALUES (1)".formatted(name),
        "CREATE VIEW v AS SELECT %1$s.id FROM %1$s".formatted(name),
        "SET character_set_client = " + charset,
        "CREATE PROCEDURE p() SELECT %1$s.id FROM %1$s.%1$s".formatted(name),
        "CREATE PROCEDURE dynamic() BEGIN PREPARE s FROM 'DELETE FROM %1$s.%1$s'; EXECUTE s; END"
            .formatted(name));
    Db target = dialect.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual()).extracting(ObjectReport::name).containsExactly(name + ".dynamic");
    target.run("UPDATE " + name + " SET id = 2");
    assertThat(List.of(target.all("v"), target.rows("CALL p()"))).containsOnly(List.of("2"));
    assertThat(show(target, "PROCEDURE p")).contains(charset);
  }

  /** Every column but a trigger's time of creation, and without the database's name. */
  private static List<String> show(Db database, String object) throws SQLException {
    try (Connection connection = database.connect();
        ResultSet row = connection.createStatement().executeQuery("SHOW CREATE " + object)) {
      assertThat(row.next()).isTrue();
      List<String> columns = new ArrayList<>();
      for (int column = 1; column <= Math.min(6, row.getMetaData().getColumnCount()); column++) {
        columns.add(row.getString(column).replace(database.database().name(), "db"));
      }
      return columns;
    }
  }
}
