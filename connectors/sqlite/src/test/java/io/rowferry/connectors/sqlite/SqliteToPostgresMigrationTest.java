package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.BothDatabases;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.contract.MigrationContract;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqliteToPostgresMigrationTest {
  @Test
  void anApplicationsStatementsHaveTheSameOutcome() throws SQLException {
    Db source =
        SQLITE.create(
            """
        CREATE TABLE [Users] ( -- people, (all of them
          Id INTEGER PRIMARY KEY AUTOINCREMENT, Email TEXT COLLATE NOCASE NOT NULL UNIQUE, nick VARCHAR(3) DEFAULT 'it''s', active BOOLEAN DEFAULT 1,
          made DATETIME DEFAULT CURRENT_TIMESTAMP, age INT CHECK(age >= 18), q INT DEFAULT (1 + 1), twice INT AS (q * 2), code TEXT,
          CONSTRAINT small CHECK (q < 100))""",
            "CREATE UNIQUE INDEX one_code ON Users (code COLLATE NOCASE)",
            "CREATE UNIQUE INDEX one_q ON Users (q + 1 DESC) WHERE q > 2",
            "CREATE TABLE posts (id INTEGER PRIMARY KEY, author TEXT REFERENCES users DEFERRABLE INITIALLY DEFERRED)",
            "CREATE VIRTUAL TABLE search USING fts5(body)",
            "CREATE TRIGGER tidy AFTER DELETE ON users BEGIN DELETE FROM search; END",
            "INSERT INTO Users (Email, q, code) VALUES ('Ann@x', 5, 'a'), ('bob@x', 6, 'b'), ('gone', 1, NULL)",
            "DELETE FROM Users WHERE Id = 3",
            "INSERT INTO posts VALUES (7, 1)");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .containsExactlyInAnyOrder("virtual table", "trigger");
    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept(
          "INSERT INTO Users (Email) VALUES ('new@x')", "INSERT INTO posts (author) VALUES (4)");
      both.answer(
          "SELECT Id, nick, active, q, twice, made > '2020-01-01' FROM Users WHERE Email = 'NEW@X'",
          "4|it's|1|2|4|1");
      both.answer("SELECT id FROM posts ORDER BY id", "7", "8");
      for (String change :
          List.of("Email = 'ANN@X'", "age = 17", "q = 100", "code = 'A'", "q = 5")) {
        both.refuse("UPDATE Users SET " + change + " WHERE Id = 2");
      }
    }
    assertThat(
            target.rows("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'"))
        .containsExactly("FOREIGN KEY (author) REFERENCES users(id) DEFERRABLE INITIALLY DEFERRED");
  }

  @Test
  void anInsertOfNullGetsTheNextNumber() throws SQLException {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, n INT, twice INT AS (id * 2))",
            "INSERT INTO t VALUES (7, 0)");
    Db target = POSTGRES.create();
    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept("INSERT INTO t VALUES (NULL, 1), (NULL, 2)", "INSERT INTO t (n) VALUES (3)");
      List.of(source, target).forEach(database -> database.run("ALTER TABLE t RENAME TO u"));
      both.accept("INSERT INTO u VALUES (NULL, 4)");
      both.answer("SELECT id, twice FROM u ORDER BY n", "7|14", "8|16", "9|18", "10|20", "11|22");
      both.refuse("UPDATE u SET id = NULL WHERE n = 1");
    }
  }

  @Test
  void nullIsNumberedForARoleThatMayOnlyInsertWhateverItsSearchPath() {
    Db source =
        SQLITE.create("CREATE TABLE t ([It's $1] INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (7)");
    Db target = POSTGRES.create();
    Migrate.of(source, target).with("keepNames", true).runCleanly();
    String role = target.database().name() + "_writer";

    target.run(
        "CREATE ROLE " + role,
        "GRANT INSERT ON t TO " + role,
        "CREATE FUNCTION public.nextval(text) RETURNS bigint LANGUAGE sql AS 'SELECT 99::bigint'",
        "DO $$ BEGIN SET LOCAL ROLE "
            + role
            + "; SET LOCAL search_path = public, pg_catalog; INSERT INTO t VALUES (NULL); END $$");

    assertThat(target.rows("SELECT * FROM t")).containsExactly("7", "8");
    assertThat(
            target.rows(
                "SELECT has_function_privilege('"
                    + role
                    + "', tgfoid, 'EXECUTE')::text FROM pg_trigger"))
        .containsExactly("false");
  }

  @Test
  void aRestartReplacesTheTriggerThatNumbersNull() {
    Db source =
        SQLITE.create("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (7)");
    Db target = POSTGRES.create();
    Migrate migration = Migrate.of(source, target);
    MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);
    List<String> before = target.rows("SELECT tgfoid::int8 FROM pg_trigger");
    assertThat(before).hasSize(1);

    migration.with("restart", true).runCleanly();

    assertThat(target.rows("SELECT tgfoid::int8 FROM pg_trigger")).hasSize(1).isNotEqualTo(before);
    assertThat(target.run("INSERT INTO t VALUES (NULL)").all("t")).containsExactly("7", "8");
  }

  @Test
  void likeIgnoresTheCaseOfAsciiLettersAndEqualityDoesNot() throws SQLException {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (plain TEXT PRIMARY KEY, folded TEXT COLLATE NOCASE, code VARCHAR(9) UNIQUE DEFAULT 'x' CHECK (NOT (code GLOB 'Z*')))",
            "CREATE TABLE child (parent TEXT REFERENCES t)",
            "CREATE VIEW exact AS SELECT plain FROM t WHERE plain GLOB 'A*'",
            "CREATE VIEW loose AS SELECT plain FROM t WHERE plain LIKE 'A%'",
            "INSERT INTO t VALUES ('Abc', 'Abc', 'Q_'), ('Éa', NULL, 'Qx')");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    assertThat(report.notes()).anyMatch(note -> note.contains("LIKE") && note.contains("NOCASE"));
    try (BothDatabases both = new BothDatabases(source, target)) {
      for (String condition :
          List.of(
              "plain LIKE 'aB%'",
              "folded LIKE 'aB%'",
              "lower(plain) LIKE lower('aB%')",
              "plain LIKE 'a' || '%'",
              "code LIKE 'q!_' ESCAPE '!'",
              "plain NOT LIKE 'ÉA'")) {
        both.answer("SELECT plain FROM t WHERE " + condition, "Abc");
      }
      both.answer("SELECT count(*) FROM t WHERE plain = 'abc' OR plain LIKE 'é%'", "0");
      both.accept("INSERT INTO t VALUES ('abc', NULL, 'z')", "INSERT INTO child VALUES ('abc')");
      both.refuse(
          "INSERT INTO t (plain) VALUES ('Abc')", "UPDATE t SET code = 'Z' WHERE plain = 'abc'");
      both.answer("SELECT plain FROM exact", "Abc");
      both.answer("SELECT count(*) FROM loose", "2");
      both.answer("SELECT count(*) FROM exact WHERE plain LIKE 'ABC'", "1");
    }
    assertThatThrownBy(() -> target.run("INSERT INTO child VALUES ('ABC')"))
        .hasMessageContaining("foreign key");
  }

  @Test
  void likeIgnoresCaseForEveryTypeOfParameterAndOnlyInMigratedColumns() {
    Db source = SQLITE.create("CREATE TABLE t (s TEXT)", "INSERT INTO t VALUES ('Abc')");
    Db target =
        POSTGRES.create(
            "CREATE TABLE own (v varchar(9), s text, c char(3))",
            "INSERT INTO own VALUES ('Abc', 'Abc', 'Abc')");
    Migrate.of(source, target).runCleanly();

    for (String type : List.of("varchar", "text", "unknown")) {
      for (String column : List.of("t.s", "own.v", "own.s", "own.c", "'Abc'")) {
        String matches = column.equals("t.s") ? "true|false" : "false|true";
        target.run(
            "DROP TABLE IF EXISTS found",
            "CREATE TABLE found (a text, b text)",
            "PREPARE lookup(%s) AS INSERT INTO found SELECT (%s LIKE $1)::text, (%2$s NOT LIKE $1)::text FROM t, own; EXECUTE lookup('aB%%'); DEALLOCATE lookup"
                .formatted(type, column));
        assertThat(target.all("found")).as("%s LIKE %s", column, type).containsExactly(matches);
      }
    }
  }

  @Test
  void theDomainIsSharedByMigrationsAndAnotherTypeWithItsNameIsRefused() {
    Db target = POSTGRES.create("CREATE TYPE ilike_text AS ENUM ('a')");
    Migrate first = Migrate.of(SQLITE.create("CREATE TABLE a (s TEXT)"), target);
    assertThat(first.failure()).contains("ilike_text", "Nothing was changed");
    target.run("DROP TYPE ilike_text");

    MigrationContract.stopAt(first, MigrationPhase.VERIFYING);
    first.with("restart", true).runCleanly();
    Db second = SQLITE.create("CREATE TABLE b (s TEXT)", "INSERT INTO b VALUES ('Abc')");
    Migrate.of(second, target).runCleanly();
    Copy.of(second.run("INSERT INTO b VALUES ('ABD')"), target, "b").with("verify", true).run();

    assertThat(target.rows("SELECT count(*) FROM b WHERE s LIKE 'ab_'")).containsExactly("2");
  }
}
