package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE_STAND_IN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.run.CleanupMode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OracleStandInRulesTest extends OracleRulesContract {
  @Override
  TestDialect dialect() {
    return ORACLE_STAND_IN;
  }

  private Db plain(String... statements) {
    return oracle(statements).as(StandInDriver.PLAIN_USER, "unused");
  }

  @Test
  void anAccountWithNoGrantsCopiesInChunksWithinOneTransaction() {
    Db source = plain("CREATE TABLE t(v int)", "CREATE TABLE u(v int)").fill("t", 40, "n");
    Db sink = plain();
    Copy copy = Copy.of(source, sink).with("source.tables", "*").with("chunkRows", 10);

    assertThat(copy.run().chunks()).isEqualTo(5);
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    List<String> before = source.all("t");
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      source.run("UPDATE t SET v = -v");
      assertThat(run.complete().oneSnapshot()).isTrue();
    }
    assertThat(sink.all("t")).isEqualTo(before);
  }

  @Test
  void aTableUnderARowLevelSecurityPolicyIsRefused() {
    Db source =
        oracle(
            "CREATE TABLE t(v int)",
            "CREATE TABLE u(v int)",
            "INSERT INTO t VALUES (1)",
            "INSERT INTO sys.all_policies SELECT owner, table_name, 'YES', 'YES' FROM all_tables WHERE table_name = 'T'");
    Db sink = oracle();
    Copy copy = Copy.of(source, sink, "t");

    assertThat(copy.failure()).contains("row-level security", "--source-allow-hidden-data");
    Copy.of(source, sink, "u").run();
    copy.with("source.allowHiddenData", true).run();
    assertThat(sink.all("t")).containsExactly("1");
  }

  @Test
  void aTableThatIsOrMayBeRedactedIsRefused() {
    Db source =
        oracle(
            "CREATE TABLE t(v int)",
            "CREATE TABLE u(v int)",
            "INSERT INTO u VALUES (1)",
            "INSERT INTO sys.v$option VALUES ('Data Redaction', 'TRUE')");
    Db sink = oracle();
    assertThat(Copy.of(source, sink, "u").failure()).containsIgnoringCase("SYS.REDACTION_COLUMNS");

    source.run(
        "CREATE VIEW sys.redaction_columns AS SELECT owner object_owner, table_name object_name FROM sys.all_tables WHERE table_name = 'T'");

    assertThat(Copy.of(source, sink, "t").failure()).contains("are redacted");
    Copy.of(source, sink, "u").run();
    assertThat(sink.all("u")).containsExactly("1");
  }

  @Test
  void rowsAreNotReplacedWhileTheirDeletionCouldCascadeToAHiddenTable() {
    Db source = oracle("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (2)");
    Db sink =
        oracle(
            "CREATE TABLE t(id int PRIMARY KEY)",
            "INSERT INTO t VALUES (1)",
            "INSERT INTO sys.all_tab_privs SELECT owner, table_name, 'REFERENCES' FROM all_tables WHERE table_name = 'T'");
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).containsIgnoringCase("SYS.DBA_CONSTRAINTS");

    sink.run(
        "CREATE TABLE sys.dba_constraints AS SELECT owner, constraint_name, table_name, status, r_owner, r_constraint_name, delete_rule FROM sys.all_constraints",
        "INSERT INTO sys.dba_constraints SELECT 'OTHER', 'K', 'CHILD', 'ENABLED', owner, constraint_name, 'CASCADE' FROM sys.all_constraints WHERE table_name = 'T'");
    assertThat(copy.failure()).containsIgnoringCase("OTHER.CHILD");
    assertThat(sink.all("t")).containsExactly("1");

    sink.run("DELETE FROM sys.dba_constraints WHERE owner = 'OTHER'");
    copy.run();
    assertThat(sink.all("t")).containsExactly("2");
  }

  @Test
  void withoutTheRightToEndASessionARetryWaitsThroughTheFirstAttemptsDdl() {
    Db db = plain("CREATE TABLE t(v int)");
    try (Store<SinkSession> store = open(db.database());
        SinkSession first = store.session();
        SinkSession retry = store.session()) {
      first.records().create();
      first.locks().enter("run", "step");
      first.get(DdlExecutor.class).execute("CREATE TABLE made(v NUMBER)");
      CompletableFuture<?> entered =
          CompletableFuture.runAsync(
              () -> retry.locks().enter("run", "step"), task -> new Thread(task).start());
      await()
          .until(
              () ->
                  !db.rows(
                          "SELECT 1 FROM information_schema.sessions WHERE executing_statement LIKE 'INSERT%'")
                      .isEmpty());

      assertThat(entered).isNotDone();
      first.commit();
      entered.join();
    }
  }

  @Test
  void aSnapshotThatUndoHasOvertakenFailsAtOnceAndAResumeGoesOn() {
    Db source = oracle("CREATE TABLE t(id int PRIMARY KEY)").fill("t", 30, "n");
    Db sink = oracle();
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      StandInDriver.overwriteUndo(source.database());
      assertThatThrownBy(() -> run.copy(1))
          .hasMessageContainingAll("UNDO_RETENTION", "--resume", "ORA-01555");
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    copy.with("resume", true).run();

    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }
}
