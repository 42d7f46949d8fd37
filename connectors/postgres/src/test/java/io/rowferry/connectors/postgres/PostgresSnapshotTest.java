package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.ReplicationResult;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSnapshotTest {
  private final Db source = POSTGRES.create();
  private final Db sink = POSTGRES.create();

  @Test
  void transfersBetweenTwoTablesLeaveTheCopysTotalAlone() throws InterruptedException {
    source
        .run("CREATE TABLE a(id int PRIMARY KEY, n int)", "CREATE TABLE b(id int, n int)")
        .fill("a", 4000, "n, 100")
        .fill("b", 4000, "n, 100");
    AtomicBoolean copying = new AtomicBoolean(true);
    Thread transfers =
        new Thread(
            () -> {
              Random random = new Random(1);
              while (copying.get()) {
                source.run(
                    Stream.generate(
                            () ->
                                "WITH taken AS (UPDATE a SET n = n - 1 WHERE id = %d) UPDATE b SET n = n + 1 WHERE id = %d"
                                    .formatted(1 + random.nextInt(4000), 1 + random.nextInt(4000)))
                        .limit(100)
                        .toArray(String[]::new));
              }
            });
    transfers.start();
    Set<String> moved = new HashSet<>();
    try {
      await().until(() -> !source.rows("SELECT sum(n) FROM a").equals(List.of("400000")));
      for (int round = 0; round < 3; round++) {
        assertThat(
                Copy.of(source, sink)
                    .with("source.tables", List.of("*"))
                    .with("jobs", 4)
                    .with("chunkRows", 400)
                    .run()
                    .oneSnapshot())
            .isTrue();
        assertThat(sink.rows("SELECT count(*), sum(n) FROM (TABLE a UNION ALL TABLE b) together"))
            .containsExactly("8000|800000");
        moved.addAll(sink.rows("SELECT sum(n) FROM a"));
      }
    } finally {
      copying.set(false);
      transfers.join();
    }
    assertThat(moved).as("transfers went on meanwhile").hasSizeGreaterThan(1);
  }

  @Test
  void aJobThatOptsOutKeepsItsKeyRangesAfterALostSnapshot() {
    ReplicationResult result = loseSnapshot("id int PRIMARY KEY", true);

    assertThat(sink.rows("SELECT n, count(*) FROM t GROUP BY n"))
        .containsExactly("0|1000", "1|2000");
    assertThat(result.oneSnapshot()).isFalse();
    assertThat(result.warnings()).anyMatch(warning -> warning.contains("several instants"));
  }

  @ParameterizedTest
  @CsvSource({"id int,true", "id int PRIMARY KEY,false"})
  void butCtidRangesAndAnyOtherJobFollowTheNewSnapshot(String key, boolean optedOut) {
    assertThat(loseSnapshot(key, optedOut).oneSnapshot()).isTrue();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aSnapshotThatIsHandedInIsTheOneRead() throws SQLException {
    source.run("CREATE TABLE t(id int)", "INSERT INTO t VALUES (1)");
    Copy copy = Copy.of(source, sink, "t");
    try (Connection owner = source.connect();
        Statement statement = owner.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
      ResultSet snapshot = statement.executeQuery("SELECT pg_export_snapshot()");
      snapshot.next();
      source.run("INSERT INTO t VALUES (2)");
      copy.with("source.snapshot", snapshot.getString(1)).run();
      statement.execute("COMMIT");
    }
    assertThat(sink.all("t")).containsExactly("1");
    assertThat(copy.failure()).contains("does not exist");
    assertThat(sink.all("t")).as("refused before the sink is emptied").containsExactly("1");
  }

  @Test
  void stagedRowsThatACrashEmptiedAreCopiedAgain() {
    source.run("CREATE TABLE t(id int PRIMARY KEY)").fill("t", 30, "n");
    try (ManualRun run =
        new ManualRun(
            Copy.of(source, sink, "t").with("mode", "complete-atomic").with("chunkRows", 10))) {
      run.copy(0, 1, 2);
      sink.tables().stream()
          .filter(name -> name.startsWith("rowferry_stage"))
          .forEach(name -> sink.run("TRUNCATE " + name));
      assertThat(run.steps().publish(run.run())).isNull();
      run.complete();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  private ReplicationResult loseSnapshot(String key, boolean optedOut) {
    source.run("CREATE TABLE t(" + key + ", n int)").fill("t", 3000, "n, 0");
    try (ManualRun run =
        new ManualRun(
            Copy.of(source, sink, "t")
                .with("chunkRows", 1000)
                .with("allowInconsistent", optedOut))) {
      run.copy(0).killHolder();
      source.run("UPDATE t SET n = 1");
      run.startHolder();
      return run.complete();
    }
  }
}
