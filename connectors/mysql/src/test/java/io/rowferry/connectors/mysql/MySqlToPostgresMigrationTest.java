package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.rowferry.testkit.BothDatabases;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After a migration, an application's statements do on PostgreSQL what they did on the source. */
class MySqlToPostgresMigrationTest {
  @ParameterizedTest
  @EnumSource
  void columnsAcceptRefuseAndCompareAsBefore(MySqlTestDialect dialect) throws SQLException {
    Db source =
        dialect.create(
            """
        CREATE TABLE Users (
          ID bigint unsigned AUTO_INCREMENT PRIMARY KEY,
          Email varchar(20) NOT NULL COMMENT 'it''s the login', token varchar(9) COLLATE utf8mb4_bin,
          code char(4) COLLATE utf8mb4_bin DEFAULT 'a\\\\''b', active tinyint(1) NOT NULL DEFAULT 1, level tinyint(1) DEFAULT 0,
          rating enum('G','PG','R') NOT NULL, tags set('a','b') DEFAULT 'a,b', age tinyint unsigned, born year, m mediumint DEFAULT -5,
          price decimal(5,2) unsigned DEFAULT 4.99, raw varbinary(3) DEFAULT 'xy', flag bit(1) DEFAULT b'1', doc json, span time DEFAULT '08:00:00',
          UNIQUE KEY email (Email), CONSTRAINT adult CHECK (age >= 18)
        ) COLLATE utf8mb4_general_ci COMMENT 'People'""",
            """
        CREATE TABLE posts (
          id int unsigned AUTO_INCREMENT PRIMARY KEY, author bigint unsigned NOT NULL, email varchar(30), q int DEFAULT 2,
          twice int AS (q * 2) STORED, more int AS (twice + 1) VIRTUAL, slug text, KEY email (email(5), q DESC), UNIQUE KEY slug (slug(4)),
          FOREIGN KEY (author) REFERENCES Users (ID) ON DELETE CASCADE, CONSTRAINT by_email FOREIGN KEY (email) REFERENCES Users (Email)
        ) COLLATE utf8mb4_general_ci""",
            "INSERT INTO Users (Email, token, level, age, doc) VALUES ('Ann@x', 'Ab', 7, 30, '{\"a\": 1}'), ('bob@x', 'ab', 0, NULL, NULL), ('gone', '', 0, 20, NULL)",
            "DELETE FROM Users WHERE ID = 3",
            "INSERT INTO posts (author, email, q, slug) VALUES (1, 'ANN@X', 5, 'Hello')",
            "CREATE VIEW Adults AS SELECT ID, Email FROM Users WHERE active = 1 AND age > 20");
    Db target = POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept(
          "INSERT INTO Users (Email) VALUES ('new@x')",
          "INSERT INTO posts (author, email) VALUES (4, 'NEW@x')");
      both.answer(
          "SELECT ID, code, active, level, rating, tags, m, price, length(raw), flag, span FROM Users WHERE Email = 'NEW@X'",
          "4|a\\'b|1|0|G|a,b|-5|4.99|2|1|08:00:00");
      both.answer("SELECT id, q, twice, more FROM posts ORDER BY id", "1|5|10|11", "2|2|4|5");
      both.answer("SELECT ID FROM Users WHERE Email LIKE 'aNN%'", "1");
      both.answer("SELECT ID FROM Users WHERE token = 'ab'", "2");
      both.answer("SELECT level + 1 FROM Users WHERE ID = 1", "8");
      both.answer("SELECT Email FROM Adults", "Ann@x");
      both.accept(
          "UPDATE Users SET tags = 'b', age = 255, born = 2155, rating = 'PG' WHERE ID = 1");
      both.answer("SELECT rating FROM Users ORDER BY rating DESC LIMIT 1", "PG");
      both.answer("SELECT ID FROM Users WHERE rating = 'pg '", "1");
      both.answer("SELECT ID FROM Users WHERE rating LIKE 'p%' AND rating NOT LIKE 'g'", "1");
      both.answer("SELECT ID FROM Users WHERE rating <> 'g' OR rating = 'banana'", "1");
      both.answer("SELECT count(*) FROM Users WHERE NOT (rating = 'banana')", "3");
      both.accept(
          "UPDATE Users SET tags = 'B,a,b' WHERE ID = 1",
          "UPDATE Users SET tags = '' WHERE ID = 2");
      both.answer("SELECT concat(tags, '.') FROM Users WHERE ID < 3 ORDER BY ID", "a,b.", ".");
      for (String change :
          List.of(
              "Email = 'ANN@X'",
              "Email = '123456789012345678901'",
              "rating = 'banana'",
              "tags = 'a,c'",
              "age = 256",
              "age = 17",
              "born = 1900",
              "m = 8388608",
              "price = -1",
              "raw = 'long'",
              "doc = '{'",
              "ID = -1")) {
        both.refuse("UPDATE Users SET " + change + " WHERE ID = 2");
      }
      both.refuse(
          "INSERT INTO posts (author) VALUES (99)",
          "INSERT INTO posts (author, email) VALUES (1, 'nobody')",
          "INSERT INTO posts (author, slug) VALUES (1, 'HELL no')");
      both.accept("UPDATE posts SET email = NULL", "DELETE FROM Users WHERE ID = 1");
      both.answer("SELECT id FROM posts", "2");
    }
    assertThat(
            target.rows(
                "SELECT obj_description('users'::regclass), col_description('users'::regclass, 2), pg_typeof(active), pg_typeof(author) FROM users, posts LIMIT 1"))
        .containsExactly("People|it's the login|boolean|bigint");
  }

  @Test
  void aLookupOfAnEnumUsesItsIndexAndFindsALaterLabel() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t (e enum('Low', 'High'), exact enum('a', 'A') COLLATE utf8mb4_bin, KEY by_e (e))",
            "INSERT INTO t VALUES ('Low', 'a'), ('High', 'A')");
    Db target = POSTGRES.create();
    Migrate.of(source, target).runCleanly();
    target.run("ALTER TYPE t_e ADD VALUE 'Top'");
    target.run("INSERT INTO t SELECT 'Top' FROM generate_series(1, 5000)", "ANALYZE t");

    assertThat(target.rows("SELECT count(*) FROM t WHERE e = 'TOP'")).containsExactly("5000");
    assertThat(target.rows("SELECT e FROM t WHERE exact = 'A'")).containsExactly("High");
    assertThat(target.rows("EXPLAIN SELECT * FROM t WHERE e = 'LOW'").toString()).contains("by_e");
  }

  @ParameterizedTest
  @EnumSource
  void anInsertOfNullGetsTheNextNumber(MySqlTestDialect dialect) throws SQLException {
    Db source =
        dialect.create(
            "CREATE TABLE t (ID bigint unsigned AUTO_INCREMENT PRIMARY KEY, n int)",
            "INSERT INTO t VALUES (7, 0)");
    Db target = POSTGRES.create();
    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept(
          "INSERT INTO t VALUES (NULL, 1), (NULL, 2)",
          "INSERT INTO t (n) VALUES (3)",
          "INSERT INTO t VALUES (5, 4)");
      both.answer("SELECT id, n FROM t ORDER BY n", "7|0", "8|1", "9|2", "10|3", "5|4");
      both.refuse("UPDATE t SET id = NULL WHERE n = 1");
    }
  }

  @Test
  void aTimestampFollowsUpdatesThatChangeItsRow() throws SQLException {
    Db source =
        MARIADB
            .create(
                "CREATE TABLE t (id int PRIMARY KEY, s varchar(9), doc json, n int AS (id + 1) STORED, at timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), seen datetime ON UPDATE CURRENT_TIMESTAMP)")
            .run(
                "INSERT INTO t (id, s, doc, at, seen) SELECT seq, 'a', '[]', '2001-06-01', '2001-06-01' FROM seq_1_to_5");
    Db target = POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept(
          "UPDATE t SET s = 'A' WHERE id = 1",
          "UPDATE t SET s = 'a' WHERE id = 2",
          "UPDATE t SET s = 'b', at = at WHERE id = 3",
          "UPDATE t SET at = '2005-06-01' WHERE id = 4",
          "UPDATE t SET s = 'b', at = NULL, seen = seen WHERE id = 5",
          "INSERT INTO t (id) VALUES (6)");
      both.answer(
          "SELECT id, at > '2020-01-01', at > '2002-01-01', seen > '2020-01-01' FROM t ORDER BY id",
          "1|1|1|1",
          "2|0|0|0",
          "3|0|0|1",
          "4|0|1|1",
          "5|<null>|<null>|0",
          "6|1|1|<null>");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRequiredTimestampTreatsNullAsTheSourceDoes(MySqlTestDialect dialect) throws SQLException {
    Db source =
        dialect.create(
            "CREATE TABLE t (id int PRIMARY KEY, made timestamp(3) NOT NULL DEFAULT '2001-06-01', at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, seen timestamp NULL)",
            "INSERT INTO t (id, at) VALUES (1, '2001-06-01'), (2, '2001-06-01'), (3, '2001-06-01')");
    Db target = POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    String[] nulls = {
      "UPDATE t SET at = NULL WHERE id = 1",
      "UPDATE t SET made = NULL WHERE id = 2",
      "INSERT INTO t VALUES (4, NULL, NULL, NULL)"
    };
    try (BothDatabases both = new BothDatabases(source, target)) {
      if (dialect == MARIADB) {
        both.accept(nulls);
        both.answer(
            "SELECT id, made > '2020-01-01', at > '2020-01-01', seen FROM t ORDER BY id",
            "1|0|1|<null>",
            "2|1|1|<null>",
            "3|0|0|<null>",
            "4|1|1|<null>");
      } else {
        both.refuse(nulls);
      }
    }
  }

  @Test
  void aNullThatStandsForAZeroTimestampStaysNull() {
    Db source =
        MARIADB.create(
            "CREATE TABLE t (id int PRIMARY KEY, at timestamp NOT NULL DEFAULT '0000-00-00 00:00:00')");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    assertThat(target.run("INSERT INTO t (id) VALUES (1)").rows("SELECT at FROM t"))
        .containsExactly("<null>");
    assertThat(String.join(" ", Migrate.object(report, "replacement of NULL", "at").notes()))
        .contains("stores NULL, instead of CURRENT_TIMESTAMP");
  }

  @ParameterizedTest
  @EnumSource
  void whatCannotBeKeptIsReported(MySqlTestDialect dialect) {
    String longName = "n".repeat(64);
    Db source =
        dialect.create(
            "CREATE TABLE user (id int PRIMARY KEY, xmin int, "
                + longName
                + " int, at datetime NOT NULL DEFAULT '0000-00-00 00:00:00', p point NOT NULL, body text, face varchar(3) DEFAULT '😀', bytes varbinary(2) DEFAULT x'ff00',"
                + " s varchar(9) CHECK (soundex(s) <> ''), g varchar(9) AS (soundex(s)) STORED, SPATIAL KEY place (p), FULLTEXT KEY words (body, s)) CHARSET utf8mb4",
            "INSERT INTO user (id, xmin, at, p, body, s) VALUES (1, 2, '2020-01-01', point(1, 2), 'red fox', 'Rob')",
            "CREATE TABLE User (id int PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2",
            "INSERT INTO User VALUES (7), (8)",
            "CREATE TRIGGER stamps BEFORE INSERT ON user FOR EACH ROW SET NEW.xmin = 41",
            "CREATE PROCEDURE tidy() DELETE FROM user WHERE id = 42",
            "CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO CALL tidy()");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .containsExactlyInAnyOrder(
            "index", "check", "generated column", "trigger", "procedure", "event");
    assertThat(Migrate.object(report, "trigger", "stamps").sourceText()).contains("NEW.xmin = 41");
    assertThat(Migrate.object(report, "procedure", "tidy").sourceText()).contains("id = 42");
    assertThat(String.join(" ", Migrate.object(report, "table", "user").notes()))
        .contains("reserved word", "xmin_2", "as long as", "0000-00-00", "WKB", "accents");
    assertThat(String.join(" ", Migrate.object(report, "table", "User").notes()))
        .contains("user_2", "partitions");
    assertThat(target.rows("SELECT id FROM user_2")).containsExactly("7", "8");
    assertThat(
            target
                .run("INSERT INTO \"user\" (id, p) VALUES (2, '')")
                .rows("SELECT id, xmin_2, at, g, face, bytes FROM \"user\""))
        .containsExactly(
            "1|2|2020-01-01 00:00:00|R100|😀|0xff00", "2|<null>|<null>|<null>|😀|0xff00");
    assertThat(target.indexes("user")).containsExactly("words");
  }

  @Test
  @Tag("long")
  void aSpatialIndexIsBuiltIfTheTargetHasPostgis() {
    Db target = POSTGRES.create();
    assumeFalse(
        target.rows("SELECT 1 FROM pg_available_extensions WHERE name = 'postgis'").isEmpty(),
        "PostGIS is not installed");
    target.run("CREATE EXTENSION postgis");
    Db source =
        MYSQL.create(
            "CREATE TABLE shops (id int PRIMARY KEY, p point NOT NULL SRID 0, SPATIAL KEY place (p))",
            "INSERT INTO shops VALUES (1, point(1, 2)), (2, point(30, 40))");

    Migrate.of(source, target).runCleanly();

    assertThat(target.indexes("shops")).containsExactly("place");
    String box = "ST_GeomFromText('POLYGON((0 0,0 5,5 5,5 0,0 0))')";
    assertThat(
            target.rows(
                "SELECT id FROM shops WHERE ST_Contains("
                    + box
                    + ", ST_GeomFromWKB(substr(p, 5)))"))
        .isEqualTo(source.rows("SELECT id FROM shops WHERE ST_Contains(" + box + ", p)"))
        .containsExactly("1");
  }

  @Test
  void namesAreKeptOnRequestAndOnlySelectedTablesAreCreated() {
    Db source =
        MYSQL.create(
            "CREATE TABLE Posts (ID int PRIMARY KEY, Title varchar(9) COLLATE utf8mb4_0900_bin, UNIQUE KEY lowered ((lower(Title))))",
            "CREATE TABLE other (e enum('a'))",
            "INSERT INTO Posts VALUES (1, 'A')");
    Db target = POSTGRES.create();

    Migrate.of(source, target)
        .with("keepNames", true)
        .with("source.tables", List.of("Posts"))
        .with("sink.schema", "app")
        .runCleanly();

    assertThat(target.rows("SELECT \"ID\", \"Title\" FROM app.\"Posts\"")).containsExactly("1|A");
    assertThatThrownBy(() -> target.run("INSERT INTO app.\"Posts\" VALUES (2, 'a')"))
        .hasMessageContaining("lowered");
    assertThat(target.rows("SELECT typname FROM pg_type WHERE typname LIKE 'other%'")).isEmpty();
  }

  @Test
  void whatTheAccountCannotSeeIsReported() {
    Db source =
        MARIADB.create(
            "CREATE TABLE t (id int PRIMARY KEY)", "CREATE PROCEDURE tidy() DELETE FROM t");
    String database = source.database().name();
    String user = database + "_reader";
    source.run(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT, TRIGGER ON " + database + ".* TO " + user);

    MigrationReport report = Migrate.of(source.as(user, "secret"), POSTGRES.create()).assess();

    assertThat(report.manual())
        .extracting(ObjectReport::name)
        .containsExactly(database + ".routines", database + ".events");
  }

  @Test
  void theReportGivesTheGrantsAndTheOverrideThatTheMigrationNeeds() {
    Db source =
        MARIADB.create(
            "CREATE TABLE t (id int PRIMARY KEY, active tinyint(1))",
            "CREATE TABLE log (id int) ENGINE MyISAM",
            "INSERT INTO t VALUES (1, 1)",
            "CREATE PROCEDURE tidy() DELETE FROM t");
    String database = source.database().name();
    String user = database + "_reader";
    source.run(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT, EXECUTE ON " + database + ".* TO " + user);
    Db target = POSTGRES.create();
    Migrate migration = Migrate.of(source.as(user, "secret"), target);

    MigrationReport report = migration.assess();

    assertThat(report.notes())
        .anyMatch(note -> note.contains("'type:tinyint(1)=smallint'") && note.contains("t.active"));
    assertThat(Migrate.object(report, "procedure", "tidy").notes())
        .anyMatch(note -> note.contains("mysql.proc"));
    assertThat(migration.failure()).contains("GRANT LOCK TABLES");
    assertThat(target.tables()).isEmpty();

    migration
        .with("allowInconsistent", true)
        .with("typeOverrides", List.of("type:tinyint(1)=smallint"))
        .run();
    assertThat(target.rows("SELECT id FROM t WHERE active = 1")).containsExactly("1");
  }

  @Test
  void aSequenceContinuesAndSoDoesItsColumn() throws SQLException {
    Db source =
        MARIADB.create(
            "CREATE SEQUENCE numbers START WITH 10 INCREMENT BY 5 NOCACHE",
            "CREATE TABLE t (id int PRIMARY KEY DEFAULT nextval(numbers), n int)",
            "INSERT INTO t (n) VALUES (1), (2)");
    Db target = POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept("INSERT INTO t (n) VALUES (3)");
      both.answer("SELECT id FROM t WHERE n = 3", "20");
    }
  }
}
