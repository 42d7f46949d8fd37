package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.StepFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A source table that is reloaded or rewritten during a copy is never read as empty. */
@Timeout(180)
class ReloadedSourceTest {
  private static final String WAITING =
      "SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE t; INSERT INTO t VALUES (7)",
        "ALTER TABLE t ALTER id TYPE int USING id + 0",
        "INSERT INTO spare VALUES (7); ALTER TABLE t RENAME TO gone; ALTER TABLE spare RENAME TO t"
      })
  void aSingleChunkThatWaitedForAReloadIsReadAgain(String reload)
      throws SQLException, InterruptedException {
    assertReadAgain(reload, source -> source);
    assertReadAgain(reload, ReloadedSourceTest::asAccountThatCannotSeeLocks);
  }

  private static Db asAccountThatCannotSeeLocks(Db source) {
    String user = source.database().name() + "_reader";
    return source
        .run(
            "CREATE USER " + user + " PASSWORD 'p'",
            "GRANT SELECT ON t, spare TO " + user,
            "REVOKE SELECT ON pg_locks FROM PUBLIC")
        .as(user, "p");
  }

  private static void assertReadAgain(String reload, UnaryOperator<Db> account)
      throws SQLException, InterruptedException {
    Db source =
        SqlEngine.POSTGRES
            .create("CREATE TABLE t(id int)", "CREATE TABLE spare(id int)")
            .fill("t", 3, "n");
    Db sink = SqlEngine.POSTGRES.create("CREATE TABLE t(id int)", "INSERT INTO t VALUES (0)");

    Throwable failure;
    try (ManualRun run = new ManualRun(Copy.of(account.apply(source), sink, "t"));
        Connection owner = source.connect();
        Statement statement = owner.createStatement()) {
      statement.execute("BEGIN; " + reload);
      CompletableFuture<Throwable> chunk =
          CompletableFuture.supplyAsync(
              () -> catchThrowable(() -> run.copy(0)), task -> new Thread(task).start());
      while (!chunk.isDone() && !statement.executeQuery(WAITING).next()) {
        Thread.sleep(20);
      }
      statement.execute("COMMIT");
      failure = chunk.join();
      run.complete();
    }

    assertThat(sink.all("t")).isNotEmpty().isEqualTo(source.all("t"));
    assertThat(failure)
        .isInstanceOfSatisfying(
            StepFailure.class,
            step -> assertThat(step.kind()).isEqualTo(StepFailure.Kind.TRANSIENT));
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void aTableThatIsStillToBeReadCannotBeSwappedForAnother(SqlEngine engine) {
    Db source =
        engine
            .create(
                "CREATE TABLE t(id int PRIMARY KEY)",
                "CREATE TABLE u(id int PRIMARY KEY)",
                "CREATE TABLE spare(id int PRIMARY KEY)")
            .fill("t", 30, "n")
            .fill("u", 3, "n");
    Db sink = engine.create();
    List<String> before = source.all("u");

    Throwable refusal;
    try (ManualRun run =
        new ManualRun(
            Copy.of(source, sink)
                .with("source.tables", List.of("t", "u"))
                .with("chunkRows", 10)
                .with("jobs", 2))) {
      // Waits for the snapshot.
      run.pending();
      source.fill("spare", 5, "n");
      refusal =
          catchThrowable(
              () -> source.run("SET lock_wait_timeout = 1", "RENAME TABLE u TO gone, spare TO u"));
      run.complete();
    }

    assertThat(sink.all("u")).isEqualTo(before);
    assertThat(refusal).hasMessageContaining("Lock wait timeout");
  }

  @Test
  void norCanATableThatOnlyAQueryReads() {
    Db source =
        SqlEngine.MYSQL
            .create("CREATE TABLE u(id int PRIMARY KEY)", "CREATE TABLE spare(id int PRIMARY KEY)")
            .fill("u", 30, "n");
    Db sink = SqlEngine.MYSQL.create();

    try (ManualRun run =
        new ManualRun(
            Copy.of(source, sink)
                .with("source.query", "SELECT id FROM u")
                .with("sink.table", "u")
                .with("chunkRows", 10))) {
      run.pending();
      assertThatThrownBy(
              () -> source.run("SET lock_wait_timeout = 1", "RENAME TABLE u TO gone, spare TO u"))
          .hasMessageContaining("Lock wait timeout");
      run.complete();
    }

    assertThat(sink.all("u")).hasSize(30).isEqualTo(source.all("u"));
  }

  @Test
  void theSqlAfterTheLoadMayReplaceTheSourceTable() {
    Db db = SqlEngine.MYSQL.create("CREATE TABLE t(id int PRIMARY KEY)").fill("t", 30, "n");
    List<String> before = db.all("t");

    Copy.of(db, db, "t")
        .with("sink.table", "next")
        .with("chunkRows", 10)
        .with("sink.afterSql", "RENAME TABLE t TO old, next TO t")
        .run();

    assertThat(db.tables()).containsExactly("old", "rowferry_ledger", "t");
    assertThat(db.all("t")).isEqualTo(before);
  }
}
