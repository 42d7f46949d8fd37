package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.verify.VerificationResult;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy equals one state of its source, despite concurrent writes and lost snapshots. */
@Timeout(180)
class ConsistentSnapshotTest {
  private static final String MOVE_KEYS = "UPDATE t SET id = -id WHERE id > 25";

  /** A source, and a sink of the same engine. */
  private record Ends(Db source, Db sink) {
    static Ends of(SqlEngine engine) {
      Db source = engine.create();
      if (engine == SqlEngine.SQLITE) {
        source.run("PRAGMA journal_mode = WAL");
      }
      return new Ends(
          source.run("CREATE TABLE t(id int PRIMARY KEY, n int UNIQUE)").fill("t", 30, "n, n"),
          engine.create());
    }

    Copy copy() {
      return Copy.of(source, sink, "t").with("chunkRows", 10);
    }
  }

  @Target(ElementType.METHOD)
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "MARIADB", "SQLITE"})
  private @interface OnEachEngine {}

  @OnEachEngine
  void writesBetweenChunksAndTablesAreNotSeen(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    ends.source().run("CREATE TABLE u(n int)").fill("u", 30, "n");
    List<String> t = ends.source().all("t");
    List<String> u = ends.source().all("u");

    try (ManualRun run =
        new ManualRun(
            Copy.of(ends.source(), ends.sink())
                .with("source.tables", "*")
                .with("chunkRows", 10)
                .with("jobs", 3))) {
      run.copy(0);
      ends.source().run(MOVE_KEYS, "UPDATE u SET n = n + 100");
      assertThat(run.complete().oneSnapshot()).isTrue();
    }

    assertThat(ends.sink().all("t")).isEqualTo(t);
    assertThat(ends.sink().all("u")).isEqualTo(u);
  }

  @OnEachEngine
  void afterALostSnapshotOnlyTheRowsThatDifferAreWrittenAgain(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    ends.sink().run("CREATE TABLE t(id int PRIMARY KEY, n int UNIQUE, kept int)");

    try (ManualRun run = new ManualRun(ends.copy())) {
      run.copy(0).killHolder();
      ends.sink().run("UPDATE t SET kept = 1");
      // The unique value 2 moves from a finished chunk to one that is not yet copied.
      ends.source()
          .run(
              MOVE_KEYS,
              "DELETE FROM t WHERE id = 1",
              "UPDATE t SET n = 200 WHERE id = 2",
              "UPDATE t SET n = 2 WHERE id = 15");
      run.startHolder();
      ReplicationResult result = run.complete();
      assertThat(result.oneSnapshot()).isTrue();
      assertThat(result.rows()).isEqualTo(29);
    }

    assertThat(ends.sink().rows("SELECT id, n FROM t")).isEqualTo(ends.source().all("t"));
    assertThat(ends.sink().rows("SELECT id FROM t WHERE kept = 1"))
        .containsExactly("10", "3", "4", "5", "6", "7", "8", "9");
    assertThat(ends.sink().leftovers()).isEmpty();
  }

  @OnEachEngine
  void aTableWithoutAKeyIsCopiedAgainWhereItLostRows(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    ends.source().run("CREATE TABLE u(n int)").fill("u", 3000, "n");
    Copy copy = Copy.of(ends.source(), ends.sink(), "u").with("chunkRows", 1000);
    interruptAfter(copy, 0);
    ends.source().run("UPDATE u SET n = -n");

    assertThat(copy.with("resume", true).run().oneSnapshot()).isTrue();
    assertThat(ends.sink().all("u")).isEqualTo(ends.source().all("u"));
  }

  @OnEachEngine
  void verifyComparesWithTheCopysOwnInstant(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    List<String> before = ends.source().all("t");

    ReplicationResult result =
        runWriting(ends.copy().with("verify", true), () -> ends.source().run(MOVE_KEYS));

    assertThat(result.verification().equal()).isTrue();
    assertThat(ends.sink().all("t")).isEqualTo(before).isNotEqualTo(ends.source().all("t"));
  }

  @OnEachEngine
  void andRepairsToThatInstant(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    List<String> before = ends.source().all("t");
    Copy copy =
        ends.copy().with("repair", true).with("sink.afterSql", "DELETE FROM t WHERE id = 30");

    VerificationResult result = runWriting(copy, () -> ends.source().run(MOVE_KEYS)).verification();

    assertThat(result.found().counts().total()).isEqualTo(1);
    assertThat(result.equal()).isTrue();
    assertThat(ends.sink().all("t")).isEqualTo(before);
  }

  @Test
  void aVerificationThatHasLostTheCopysSnapshotSaysSo() {
    Ends ends = Ends.of(SqlEngine.POSTGRES);

    ReplicationResult result =
        runWriting(
            ends.copy().with("verify", true),
            () ->
                ends.source()
                    .run(
                        MOVE_KEYS,
                        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND backend_xmin IS NOT NULL AND application_name LIKE 'rowferry%'"));

    assertThat(result.verification().equal()).isFalse();
    assertThat(result.warnings()).anyMatch(warning -> warning.contains("later writes"));
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void anAccountThatMayOnlySelectGetsOneInstantToo(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    List<String> before = ends.source().all("t");

    try (ManualRun run =
        new ManualRun(
            Copy.of(onlySelecting(ends.source()), ends.sink(), "t")
                .with("chunkRows", 10)
                .with("jobs", 3))) {
      run.copy(0);
      ends.source().run(MOVE_KEYS);
      assertThat(run.complete().oneSnapshot()).isTrue();
    }

    assertThat(ends.sink().all("t")).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void thePlanHasOneChunkAtATimeUnlessTheAccountMayLockTheTables(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    Db reader = onlySelecting(ends.source());
    String database = ends.source().database().name();
    Copy copy = Copy.of(reader, ends.sink(), "t").with("chunkRows", 10).with("jobs", 3);
    ends.source().run("GRANT ALL ON " + ends.sink().database().name() + ".* TO r" + database);
    assertThat(copy.plan().window()).isEqualTo(1);
    assertThat(ends.copy().with("jobs", 3).plan().window()).isEqualTo(3);

    ends.source().run("GRANT LOCK TABLES ON " + database + ".* TO r" + database);
    assertThat(copy.plan().window()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void tablesWithoutSnapshotsAreLockedOrRefused(SqlEngine engine) {
    Ends ends = Ends.of(engine);
    ends.source().run("CREATE TABLE m(id int PRIMARY KEY) ENGINE = MyISAM").fill("m", 30, "n");
    Db reader = onlySelecting(ends.source());

    assertThat(Copy.of(reader, ends.sink()).with("source.tables", "*").failure())
        .contains("LOCK TABLES", "--allow-inconsistent");
    assertThat(ends.sink().tables()).isEmpty();
    assertThat(
            Copy.of(reader, ends.sink(), "m").with("chunkRows", 10).plan().tables().get(0).chunks())
        .isEqualTo(1);

    try (ManualRun run =
        new ManualRun(
            Copy.of(ends.source(), ends.sink()).with("source.tables", "*").with("chunkRows", 10))) {
      run.copy(0);
      assertThatThrownBy(
              () ->
                  ends.source()
                      .run(
                          engine == SqlEngine.MYSQL
                              ? "SET lock_wait_timeout = 1"
                              : "SET max_statement_time = 1",
                          "DELETE FROM m"))
          .hasMessageMatching("(?s).*(Lock wait timeout|max_statement_time).*");
      assertThat(run.complete().warnings()).anyMatch(warning -> warning.contains("writers wait"));
    }
    assertThat(ends.sink().all("m")).hasSize(30).isEqualTo(ends.source().all("m"));
  }

  @Test
  void aSqliteFileWithoutALogTakesWritesDuringTheCopyAndCanBeItsOwnSink() {
    Db file =
        SqlEngine.SQLITE.create("CREATE TABLE t(id int PRIMARY KEY, n int)").fill("t", 30, "n, n");
    List<String> before = file.all("t");

    try (ManualRun run =
        new ManualRun(Copy.of(file, file, "t").with("sink.table", "copy").with("chunkRows", 10))) {
      run.copy(0);
      file.run(MOVE_KEYS);
      run.complete();
    }

    assertThat(file.all("copy")).isEqualTo(before);
  }

  @Test
  void aRefusedRowDoesNotCostTheOnlyReaderItsSnapshot() {
    Db source =
        SqlEngine.MYSQL
            .create("CREATE TABLE t(id int PRIMARY KEY, n int)")
            .fill("t", 40_000, "n, n");
    Db sink = SqlEngine.MYSQL.create("CREATE TABLE t(id int PRIMARY KEY, n int CHECK (n <> 3))");

    assertThat(Copy.of(source, sink, "t").with("chunkRows", 20_000).failure()).contains("id=3");
  }

  @Test
  void aTableThatCanNoLongerMatchThePublishedOnesKeepsItsOldRows() {
    Ends ends = Ends.of(SqlEngine.POSTGRES);
    ends.source().run("CREATE TABLE u(n int)").fill("u", 20, "n");
    ends.sink().run("CREATE TABLE u(n int)", "INSERT INTO u VALUES (0)");
    Copy copy =
        Copy.of(ends.source(), ends.sink())
            .with("source.tables", "*")
            .with("mode", "append")
            .with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.pending().forEach(run::copy);
      ends.sink().tables().stream()
          .filter(name -> name.startsWith("rowferry_stage_u"))
          .forEach(name -> ends.sink().run("TRUNCATE " + name));
      assertThat(run.steps().publish(run.run())).isNull();
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    ends.source().run("UPDATE u SET n = -n");

    assertThat(copy.with("resume", true).failure()).contains("no longer be of the same instant");
    assertThat(ends.sink().all("u")).containsExactly("0");

    copy.with("allowInconsistent", true).run();
    assertThat(ends.sink().all("t")).isEqualTo(ends.source().all("t"));
    assertThat(ends.sink().rows("SELECT n FROM u WHERE n <> 0")).isEqualTo(ends.source().all("u"));
  }

  @Test
  void aJobThatOptsOutKeepsItsFinishedChunksAsTheyAre() {
    Ends ends = Ends.of(SqlEngine.MYSQL);
    interruptAfter(ends.copy(), 0);
    ends.source().run("UPDATE t SET n = -n");

    assertThat(ends.copy().with("allowInconsistent", true).with("resume", true).run().oneSnapshot())
        .isFalse();
    assertThat(ends.sink().all("t"))
        .isEqualTo(ends.source().rows("SELECT id, CASE WHEN id <= 10 THEN -n ELSE n END FROM t"));
  }

  @Test
  void intoAFileOnlyTheChunksThatDifferAreCopiedAgain(@TempDir Path folder) throws IOException {
    Db source = Ends.of(SqlEngine.MYSQL).source();
    Path file = folder.resolve("t.csv");
    Copy copy = Copy.to(source, "file:" + file, "t").with("chunkRows", 10);
    interruptAfter(copy, 0, 1);
    source.run("UPDATE t SET n = -n WHERE id IN (15, 25)");

    try (ManualRun run = new ManualRun(copy.with("resume", true))) {
      assertThat(run.pending()).containsExactly(TaskPage.RECHECK);
      assertThat(run.copy(TaskPage.RECHECK).pending()).containsExactly(1, 2);
      assertThat(run.complete().oneSnapshot()).isTrue();
    }

    assertThat(
            Files.readAllLines(file).stream().skip(1).map(line -> line.replace(',', '|')).sorted())
        .isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"TRUNCATE t", "ALTER TABLE t ALTER n TYPE int USING n + 0"})
  void aTableRewrittenUnderAHandedSnapshotEmptiesNoSink(String rewrite) throws SQLException {
    Ends ends = Ends.of(SqlEngine.POSTGRES);
    ends.copy().run();
    List<String> before = ends.sink().all("t");

    try (Connection owner = ends.source().connect();
        Statement statement = owner.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
      ResultSet snapshot = statement.executeQuery("SELECT pg_export_snapshot()");
      snapshot.next();
      ends.source().run(rewrite);
      Copy copy = ends.copy().with("source.snapshot", snapshot.getString(1));

      assertThat(copy.failure()).contains("truncated, rewritten or replaced");
      assertThatThrownBy(copy.with("repair", true)::verify)
          .hasMessageContaining("truncated, rewritten or replaced");
    }

    assertThat(ends.sink().all("t")).isEqualTo(before);
  }

  private static Db onlySelecting(Db source) {
    String user = "r" + source.database().name();
    source.run(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT ON " + source.database().name() + ".* TO " + user);
    return source.as(user, "secret");
  }

  private static void interruptAfter(Copy copy, int... tasks) {
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(tasks).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
  }

  /** The source is changed after the chunks are copied and before they are published. */
  private static ReplicationResult runWriting(Copy copy, Runnable write) {
    ProgressListener writer =
        new ProgressListener() {
          @Override
          public void entered(Phase phase, WorkTotals done) {
            if (phase == Phase.PUBLISHING) {
              write.run();
            }
          }
        };
    try (ReplicationEngine engine = Copy.engine()) {
      return new LocalReplication(engine, writer).run(copy.job());
    }
  }
}
