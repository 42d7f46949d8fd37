package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.SinkContents;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * These tests run alone, because any open transaction on the server prevents a shadow table from
 * being swapped in.
 */
@Isolated
class MySqlReplaceTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int CHECK (v <> 3))";
  private static final String OLD_ROW = "INSERT INTO t(id, v) VALUES (9, -9)";

  private final Db source =
      SQLITE.create(
          "CREATE TABLE t(id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1,1),(2,2)");

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void theShadowTableHasEverythingThatTheTableHad(MySqlTestDialect dialect) {
    Db sink =
        dialect.create(
            """
            CREATE TABLE t(id int AUTO_INCREMENT PRIMARY KEY, v int NOT NULL COMMENT 'value', CHECK (v < 100),
              s varchar(9) COLLATE latin1_bin DEFAULT 'x', u varchar(9), twice int AS (v * 2) STORED, UNIQUE KEY one_v(v), KEY by_s(s(3)))
            ROW_FORMAT=COMPACT COMMENT='rows' COLLATE utf8mb4_unicode_ci""",
            "CREATE VIEW w AS SELECT id, s, twice FROM t",
            OLD_ROW);
    String before = definition(sink);
    String id =
        "SELECT table_id FROM information_schema.%s WHERE name = concat(database(), '/t')"
            .formatted(dialect == MYSQL ? "innodb_tables" : "innodb_sys_tables");
    for (boolean disableIndex : List.of(false, true)) {
      List<String> old = sink.rows(id);
      assertThat(
              Copy.of(source, sink, "t").with("sink.disableIndex", disableIndex).run().replaced())
          .isEqualTo(disableIndex ? 2 : 1);
      assertThat(sink.rows(id)).isNotEqualTo(old);
      assertThat(definition(sink)).isEqualTo(before).contains("AUTO_INCREMENT=10");
      assertThat(sink.all("w")).containsExactly("1|x|2", "2|x|4");
    }
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE child(id int, FOREIGN KEY (id) REFERENCES t(id))",
        "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET NEW.v = 0",
        "ALTER TABLE t ADD CONSTRAINT named CHECK (v < 100)",
        "ALTER TABLE t ADD later int DEFAULT 5"
      })
  void whatIsAddedToTheTableStaysEvenDuringTheLoad(String addition) {
    Db sink = MYSQL.create(TABLE, OLD_ROW);
    Copy copy = Copy.of(source, sink, "t");
    String before;
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      before = definition(sink.run(addition));
      run.complete();
    }
    assertThat(sink.rows("SELECT id, v FROM t")).isEqualTo(source.all("t"));
    copy.run();
    assertThat(definition(sink)).isEqualTo(before);
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void theRunsOwnSnapshotOfTheSameServerDoesNotHoldTheSwapUp() {
    Db from = MYSQL.create(TABLE).fill("t", 30, "n, -n");
    Db sink = MYSQL.create(TABLE, OLD_ROW);
    String id =
        "SELECT table_id FROM information_schema.innodb_tables WHERE name = concat(database(), '/t')";
    List<String> old = sink.rows(id);
    Copy.of(from, sink, "t").with("chunkRows", 10).with("jobs", 2).runVerified();
    assertThat(sink.rows(id)).isNotEqualTo(old);
    assertThat(sink.all("t")).isEqualTo(from.all("t"));
  }

  @Test
  void aSnapshotFromTheMiddleOfTheLoadStillSeesTheOldRows() throws SQLException {
    Db sink = MYSQL.create(TABLE, OLD_ROW);
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t"));
        Connection reader = sink.connect();
        Statement statement = reader.createStatement()) {
      statement.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      run.complete();
      ResultSet rows = statement.executeQuery("SELECT group_concat(id, v) FROM t");
      rows.next();
      assertThat(rows.getString(1)).isEqualTo("9-9");
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"retry", "resume", "cancel"})
  void aSwapWhoseRecordWasLostIsRecognised(String next) {
    Db sink = MYSQL.create(TABLE, OLD_ROW);
    Copy copy = Copy.of(source, sink, "t");
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().audit(run.run());
      String shadow =
          sink.tables().stream()
              .filter(name -> name.startsWith("rowferry_stage"))
              .findAny()
              .orElseThrow();
      sink.run("RENAME TABLE t TO %1$s_old, %1$s TO t".formatted(shadow));
      SinkContents left;
      if (next.equals("retry")) {
        left = run.steps().publish(run.run()).sink();
        run.steps().finish(run.run());
      } else {
        left =
            run.steps()
                .abandon(
                    run.run(),
                    next.equals("cancel") ? CleanupMode.CANCELLED : CleanupMode.INTERRUPTED);
      }
      assertThat(left.summary()).endsWith("now holds 2 new rows, in place of 1 old row.");
    }
    if (next.equals("resume")) {
      assertThat(copy.with("resume", true).run().replaced()).isOne();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void aTableWithoutTransactionsKeepsItsRowsToo(MySqlTestDialect dialect) {
    Db sink = dialect.create(TABLE + " ENGINE=MyISAM", OLD_ROW);
    String before = definition(sink);
    Copy copy = Copy.of(source.run("INSERT INTO t VALUES (3,3)"), sink, "t");
    copy.failure();
    assertThat(sink.all("t")).containsExactly("9|-9");

    source.run("DELETE FROM t WHERE id = 3");
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      sink.run("DELETE FROM rowferry_ledger WHERE kind = 'chunk'");
      assertThat(run.steps().audit(run.run()).complete()).isFalse();
      assertThat(sink.all("t")).as("after starting over").containsExactly("9|-9");
      run.complete();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(definition(sink)).isEqualTo(before);
    assertThat(sink.leftovers()).isEmpty();

    sink.run("CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET NEW.v = 0");
    assertThat(copy.failure()).contains("no transactions", "triggers", "--sink-empty-first");
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aTriggerThatWouldFireForTheOldRowsRefusesTheJob() {
    Db sink =
        MYSQL.create(
            TABLE,
            OLD_ROW,
            "CREATE TABLE lines_of_t AS SELECT * FROM t",
            "CREATE TRIGGER cascades AFTER DELETE ON t FOR EACH ROW DELETE FROM lines_of_t WHERE id = OLD.id");
    assertThat(Copy.of(source, sink, "t").failure()).contains("cascades", "complete-atomic");
    assertThat(List.of(sink.all("t"), sink.all("lines_of_t"))).containsOnly(List.of("9|-9"));
  }

  private static String definition(Db db) {
    return List.of(
            db.rows("SHOW CREATE TABLE t"),
            db.rows(
                "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = database()"),
            db.parents("child"))
        .toString()
        .replaceAll(" CHARACTER SET \\w+(?= COLLATE )", "");
  }

  @Test
  void aDeleteTriggerThatTheAccountCannotSeeDeletesNothing() {
    Db from = POSTGRES.create("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (2)");
    Db to = MYSQL.create();
    String user = "w" + to.database().name();
    to.run(
        "CREATE TABLE t(id int PRIMARY KEY)",
        "CREATE TABLE notes(id int)",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO notes VALUES (1)",
        "CREATE TRIGGER tidies AFTER DELETE ON t FOR EACH ROW DELETE FROM notes WHERE id = OLD.id",
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP ON * TO " + user);
    Copy copy = Copy.of(from, to.as(user, "secret"), "t");

    assertThat(copy.failure()).contains("trigger", "cannot see");
    assertThat(List.of(to.all("t"), to.all("notes"))).containsOnly(List.of("1"));

    to.run("DROP TRIGGER tidies");
    copy.run();
    assertThat(to.all("t")).containsExactly("2");
  }
}
