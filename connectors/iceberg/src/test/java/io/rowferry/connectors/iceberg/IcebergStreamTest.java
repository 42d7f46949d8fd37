package io.rowferry.connectors.iceberg;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.StoreException;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class IcebergStreamTest {
  private static final int KILLS = Integer.getInteger("rowferry.kills", 50);

  @Test
  void aStreamFollowsRowsAndColumns() {
    Db source =
        POSTGRES
            .create(
                "CREATE TABLE t(id int PRIMARY KEY, n int, big text)",
                "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
                "CREATE TABLE keyless(v text)",
                "ALTER TABLE keyless REPLICA IDENTITY FULL",
                "INSERT INTO keyless VALUES ('a'), ('a'), (NULL)")
            .fill("t", 20, "n, n, repeat('x', 3000 * (n % 2))");
    TestWarehouse lake = TestWarehouse.create().with("commitSeconds", "1");
    Runnable equal =
        () ->
            List.of("t", "keyless")
                .forEach(table -> assertThat(lake.rows(table)).isEqualTo(source.all(table)));
    try (TestStream stream = new TestStream(source, lake).start()) {
      stream.until(equal);
      source.run(
          "UPDATE t SET n = -n WHERE id < 6",
          "UPDATE t SET id = 100 WHERE id = 7",
          "DELETE FROM t WHERE id = 8",
          "INSERT INTO t VALUES (8, 0, NULL), (50, 0, '')",
          "DELETE FROM keyless WHERE ctid = '(0,1)' OR v IS NULL");
      stream.until(equal);
      assertThat(lake.table("t").currentSnapshot().summary()).containsKey("rowferry.position");

      source.run(
          "ALTER TABLE t ADD note text DEFAULT 'old'",
          "INSERT INTO t VALUES (60, 1, '', 'new')",
          "TRUNCATE keyless");
      stream.until(equal);
      source.run("ALTER TABLE t ALTER n TYPE bigint", "UPDATE t SET n = 5000000000 WHERE id = 2");
      stream.until(equal);
    }
  }

  @Test
  void aRollbackStopsTheStreamUntilAReloadAndADroppedTableIsLoadedAgain() {
    Db source = POSTGRES.create("CREATE TABLE t(id int PRIMARY KEY, n int)").fill("t", 3, "n, 0");
    TestWarehouse lake = TestWarehouse.create().with("commitSeconds", "0");
    Runnable equal = () -> assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    try (TestStream stream = new TestStream(source, lake).start()) {
      stream.untilStreaming();
      long loaded = lake.table("t").currentSnapshot().snapshotId();
      source.run("UPDATE t SET n = 1 WHERE id = 1");
      stream.until(equal);

      lake.table("t").manageSnapshots().rollbackTo(loaded).commit();
      assertThat(stream.failure()).contains("default.t was rolled back", "reload public.t");
      source.run("UPDATE t SET n = 2 WHERE id = 2");
      assertThat(stream.start().failure()).contains("default.t was rolled back");
      assertThat(lake.table("t").currentSnapshot().snapshotId()).isEqualTo(loaded);

      stream.reload("t");
      stream.untilStreaming();
      source.run("DELETE FROM t WHERE id = 3");
      stream.until(equal);

      Warehouse other = lake.open();
      other.drop(other.load(TestWarehouse.T));
      stream.until(equal);
    }
  }

  /** The load has PostgreSQL's binary values, and the stream has its text. */
  @Test
  void aLoadAndAStreamPutEqualValuesInOnePartition() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, n bigint, d numeric(9,2), r real, f float8, day date, tm time, ts timestamp, at timestamptz)");
    String insert =
        "INSERT INTO t VALUES (%d, -5000000000, -1.50, 0.5, 0.1, '1969-12-31', '23:59:59.5', '1969-12-31 23:59:59.999999', '2024-05-06 07:08:09+02'), (-%1$d, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)";
    source.run(insert.formatted(1));
    TestWarehouse lake =
        TestWarehouse.create()
            .with("commitSeconds", "0")
            .with("partitionBy", "n, d, r, f, day, tm, hour(ts), bucket(1000, at)");
    try (TestStream stream = new TestStream(source, lake).start()) {
      stream.untilStreaming();
      source.run(insert.formatted(2));
      stream.until(() -> assertThat(lake.rows("t")).hasSize(4));
    }
    BaseTable table = lake.table("t");
    assertThat(table.newScan().planFiles())
        .extracting(task -> table.spec().partitionToPath(task.file().partition()))
        .hasSize(4)
        .filteredOn(path -> !path.startsWith("n=null/"))
        .hasSize(2)
        .satisfies(
            paths ->
                assertThat(paths.get(0))
                    .isEqualTo(paths.get(1))
                    .startsWith(
                        "n=-5000000000/d=-1.50/r=0.5/f=0.1/day=1969-12-31/tm=23%3A59%3A59.500/ts_hour=1969-12-31-23/"));
    assertThat(Copy.of(source, lake, "t").verify().equal()).isTrue();
  }

  @Test
  @Tag("long")
  void aRefusedValueBecomesADeadLetterAndLeavesTheOldRow() {
    Db source =
        POSTGRES
            .create("CREATE TABLE t(id int PRIMARY KEY, d numeric(9,2), tm time)")
            .fill("t", 3, "n, n, '01:00'");
    TestWarehouse lake = TestWarehouse.create().with("commitSeconds", "1");
    try (TestStream stream = new TestStream(source, lake).start()) {
      stream.untilStreaming();
      source.run(
          "UPDATE t SET d = CASE id WHEN 1 THEN 'NaN' ELSE -d END, tm = CASE id WHEN 2 THEN '24:00' ELSE tm END");
      stream.until(() -> assertThat(stream.deadLetters()).isEqualTo(2));
      assertThat(lake.rows("t"))
          .containsExactly("1|1.00|01:00:00", "2|2.00|01:00:00", "3|-3.00|01:00:00");

      source.run("UPDATE t SET d = 7, tm = '02:00' WHERE id < 3");
      stream.until(
          () -> {
            assertThat(lake.rows("t")).isEqualTo(source.all("t"));
            assertThat(stream.deadLetters()).isZero();
            assertThat(lake.leftovers()).isEmpty();
          });
    }
  }

  @Test
  void changesWaitForTheirBatchAndAComparisonUnderWritesDoesNot() {
    Db source = POSTGRES.create("CREATE TABLE t(id int PRIMARY KEY, n int)").fill("t", 100, "n, 0");
    TestWarehouse lake = TestWarehouse.create().with("commitSeconds", "3600");
    AtomicBoolean writing = new AtomicBoolean(true);
    try (TestStream stream = new TestStream(source, lake).start()) {

      stream.untilStreaming();
      for (int id = 1; id <= 20; id++) {
        source.run("UPDATE t SET n = 1 WHERE id = " + id);
      }

      assertThat(lake.table("t").snapshots()).hasSize(1);
      CompletableFuture<?> writer =
          CompletableFuture.runAsync(
              () -> {
                while (writing.get()) {
                  source.run("UPDATE t SET n = n + 1 WHERE id BETWEEN 30 AND 40");
                }
              },
              task -> new Thread(task).start());
      try {
        assertThat(Copy.of(source, lake, "t").verify().equal()).isTrue();
        assertThat(lake.rows("t")).contains("1|1", "20|1");

        BaseTable table = lake.table("t");
        table
            .newDelete()
            .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
            .commit();
        assertThat(Copy.of(source, lake, "t").verify().equal()).isFalse();
        assertThat(Copy.of(source, lake, "t").with("repair", true).verify().equal()).isTrue();
      } finally {
        writing.set(false);
        writer.join();
      }
      assertThat(Copy.of(source, lake, "t").verify().equal()).isTrue();
      assertThat(lake.rows("t")).isEqualTo(source.all("t"));
    }
  }

  /**
   * The table has no key, so a change that is applied twice or never leaves a wrong row for good.
   */
  @Test
  @Tag("long")
  void aStreamThatIsKilledAgainAndAgainAppliesEachChangeOnce() throws Exception {
    Db source =
        POSTGRES
            .create(
                "CREATE TABLE t(id int, n int)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "CREATE TABLE keyed(id int PRIMARY KEY, n int)")
            .fill("t", 500, "n, 0")
            .fill("keyed", 500, "n, 0");
    TestWarehouse lake =
        TestWarehouse.create().with("commitSeconds", "0").with("keepSnapshotMinutes", "0");
    Random random = new Random(50);
    try (TestStream stream = new TestStream(source, lake)) {
      for (int kill = 0; kill < KILLS; kill++) {
        Warehouse warehouse = lake.open();
        Supplier<Long> snapshot =
            () -> warehouse.find(TestWarehouse.T).map(IcebergTable::snapshotId).orElse(-1L);
        long before = snapshot.get();
        Process process = stream.startProcess();
        try {
          await()
              .pollInSameThread()
              .atMost(TestStream.PATIENCE)
              .ignoreException(StoreException.class)
              .until(
                  () -> {
                    assertThat(process.isAlive()).as("the stream's process is alive").isTrue();
                    change(source, random);
                    return snapshot.get() != before;
                  });
          for (int more = random.nextInt(30); more > 0; more--) {
            change(source, random);
          }
        } finally {
          process.destroyForcibly().waitFor();
        }
      }
      change(source, random);
      stream
          .start()
          .until(
              () -> {
                assertThat(lake.rows("t")).isEqualTo(source.all("t"));
                assertThat(lake.rows("keyed")).isEqualTo(source.all("keyed"));
                assertThat(lake.leftovers()).isEmpty();
              });
    }
    OtherReaders.assertRows(lake, source.all("t"));
  }

  private static void change(Db source, Random random) {
    int id = random.nextInt(500);
    source.run(
        "WITH a AS (UPDATE t SET n = n + 1 WHERE id %% 50 = %d), b AS (UPDATE keyed SET n = n + 1 WHERE id %% 50 = %1$d) INSERT INTO t VALUES (%d, 0)"
            .formatted(id % 50, id),
        "DELETE FROM t WHERE id = " + random.nextInt(500));
  }
}
