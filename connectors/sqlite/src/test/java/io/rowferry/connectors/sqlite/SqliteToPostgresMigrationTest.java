package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.BothDatabases;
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
  void theReportSaysWhereLikeNoLongerIgnoresCase() throws SQLException {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (plain TEXT, folded TEXT COLLATE NOCASE)",
            "INSERT INTO t VALUES ('Abc', 'Abc')");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).runCleanly();

    assertThat(report.notes()).anyMatch(note -> note.contains("LIKE") && note.contains("NOCASE"));
    String lookup = "SELECT plain FROM t WHERE plain LIKE 'aB%'";
    assertThat(source.rows(lookup)).containsExactly("Abc");
    assertThat(target.rows(lookup)).isEmpty();
    try (BothDatabases both = new BothDatabases(source, target)) {
      both.answer("SELECT plain FROM t WHERE folded LIKE 'aB%'", "Abc");
      both.answer("SELECT plain FROM t WHERE lower(plain) LIKE lower('aB%')", "Abc");
    }
  }
}
