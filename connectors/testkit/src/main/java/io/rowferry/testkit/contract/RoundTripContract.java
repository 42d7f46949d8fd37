package io.rowferry.testkit.contract;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestStore;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.verify.Counts;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The contract for a store without SQL. Rows are copied from PostgreSQL into the store and back,
 * and are then compared. The store's own tests check its contents without Rowferry.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public interface RoundTripContract {
  String NUMBERS = "CREATE TABLE t(id int PRIMARY KEY, v int)";

  TestStore create();

  /** Whether incremental mode updates by key, rather than adding rows. */
  boolean merges();

  private static Db postgres(String... statements) {
    return POSTGRES.create(statements);
  }

  /** Copies the store's table {@code t} into a new PostgreSQL table of this definition. */
  private static Db back(TestStore store, String definition) {
    Db back = postgres(definition);
    Copy.of(store, back, "t").run();
    return back;
  }

  /** Reads the rows through a table with no key, which would show a row that was copied twice. */
  private static List<String> numbers(TestStore store) {
    return back(store, "CREATE TABLE t(id int, v int)").all("t");
  }

  private void comesBack(String definition, String rows) {
    Db source = postgres(definition, "INSERT INTO t VALUES " + rows);
    TestStore store = create();
    Copy.of(source, store, "t").runVerified();
    assertThat(back(store, definition).all("t")).isEqualTo(source.all("t"));
    assertThat(store.leftovers()).isEmpty();
  }

  @Test
  @Essential
  default void nullTheEmptyStringAndTheWordNullStayApart() {
    comesBack(
        "CREATE TABLE t(id int PRIMARY KEY, s text, n int)",
        "(1,'',NULL),(2,NULL,0),(3,'null',1),(4,'\\N',1),(5,'NULL',1),(6,'007',1),(7,E' a,\"b\"\\r\\n😀 ',1)");
  }

  @Test
  @Essential
  default void bytesAreNotText() {
    comesBack(
        "CREATE TABLE t(id int PRIMARY KEY, b bytea, ok boolean)",
        "(1,'\\x005c0a0d091fff80',true),(2,'\\x',false),(3,NULL,NULL)");
  }

  @Test
  @Essential
  default void floatsAndDecimalsKeepEveryDigit() {
    comesBack(
        "CREATE TABLE t(id bigint PRIMARY KEY, f float8, r real, d numeric(30,12))",
        "(9007199254740993,0.30000000000000004,0.1,123456789012345678.123456789012),(-9223372036854775808,1.7976931348623157e308,3.4028235e38,0),(0,5e-324,NULL,-0.000000000001)");
  }

  @Test
  @Essential
  default void datesAndMicrosecondsSurvive() {
    comesBack(
        "CREATE TABLE t(id int PRIMARY KEY, d date, tm time, ts timestamp, at timestamptz)",
        "(1,'0007-06-05','07:08:09.999999','2024-03-10 02:30:00.000123','2024-05-06 07:08:09.000001+05:30'),(2,'1582-10-10','00:00','9999-12-31 23:59:59','1969-12-31 23:59:59.999999+00')");
  }

  @Test
  default void oddNamesAndOtherTypesSurvive() {
    comesBack(
        "CREATE TABLE t(\"Id\" int PRIMARY KEY, \"order\" uuid, \"a b\"\"c\" int[], \"ü,\" jsonb)",
        "(1,'00000000-0000-4000-8000-00000000000a','{1,NULL}','{\"a\": [1, \"x\", null]}')");
  }

  @Test
  default void aValueThatFewStoresHoldIsKeptOrNamed() {
    for (String value :
        List.of(
            "timestamp; 'infinity'",
            "timestamp; '12024-01-01'",
            "numeric; 'NaN'",
            "float8; 'NaN'",
            "float8; '-0'",
            "numeric; 1e-60")) {
      String definition =
          "CREATE TABLE t(id int PRIMARY KEY, v " + value.substring(0, value.indexOf(';')) + ")";
      Db source =
          postgres(
              definition,
              "INSERT INTO t VALUES (7, " + value.substring(value.indexOf(';') + 1) + ")");
      TestStore store = create();
      try {
        Copy.of(source, store, "t").run();
      } catch (StepFailure refusal) {
        assertThat(refusal).hasMessageContainingAll("id=7", "column v");
        continue;
      }
      assertThat(back(store, definition).rows("SELECT v::text FROM t"))
          .isEqualTo(source.rows("SELECT v::text FROM t"));
    }
  }

  @Test
  @Essential
  default void randomTablesComeBack() throws SQLException {
    Db source = postgres();
    Db back = postgres();
    List<RandomTable> tables =
        IntStream.range(0, 12)
            .mapToObj(seed -> new RandomTable("t" + seed, new Random(seed * 7919L)))
            .filter(table -> !table.rows().isEmpty())
            .toList();
    for (RandomTable table : tables) {
      table.create(back);
      table.create(source);
      table.fill(source);
    }
    TestStore store = create();
    Copy.of(source, store).with("source.tables", List.of("*")).with("chunkRows", 30).run();
    Copy.of(store, back).with("source.tables", List.of("*")).with("chunkRows", 20).run();
    for (RandomTable table : tables) {
      assertThat(table.read(back)).containsExactlyInAnyOrderElementsOf(table.rows());
    }
  }

  @Test
  @Essential
  default void eachModeHasItsEffect() {
    Db source = postgres(NUMBERS, "INSERT INTO t VALUES (1,1)");
    TestStore store = create();
    Copy copy = Copy.of(source, store, "t");
    copy.run();
    source.run("UPDATE t SET id = 2");
    copy.with("mode", "append").run();
    assertThat(numbers(store)).containsExactly("1|1", "2|1");
    source.run("UPDATE t SET v = 5");
    copy.with("mode", "incremental").run();
    assertThat(numbers(store))
        .isEqualTo(merges() ? List.of("1|1", "2|5") : List.of("1|1", "2|1", "2|5"));
    for (String mode : List.of("complete-atomic", "complete")) {
      source.run("UPDATE t SET id = id + 1");
      copy.with("mode", mode).run();
      assertThat(numbers(store)).isEqualTo(source.all("t"));
    }
    assertThat(store.leftovers()).isEmpty();
  }

  @Test
  @Essential
  default void aFailedReplaceLeavesTheOldRows() {
    Db source = postgres(NUMBERS).fill("t", 30, "n, n");
    TestStore store = create();
    Copy.of(source, store, "t").run();
    assertThat(
            Copy.of(source, store, "t")
                .with("mode", "complete-atomic")
                .with("source.columns", "id, 100 / (id - 25) AS v")
                .with("chunkRows", 10)
                .failure())
        .contains("division by zero");
    assertThat(numbers(store)).isEqualTo(source.all("t"));
    assertThat(store.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  @Essential
  default void everyStepMayRunTwiceAndAResumeGivesTheSourceAsItIsThen(Mode mode) {
    Db source = postgres(NUMBERS).fill("t", 30, "n, n");
    TestStore store = create();
    Copy copy = Copy.of(source, store, "t").with("mode", mode).with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0, 0).steps().prepare(run.run());
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    source.run("UPDATE t SET v = -v");
    try (ManualRun run = new ManualRun(copy.with("resume", true))) {
      run.copy(TaskPage.RECHECK, TaskPage.RECHECK, 0, 1, 2, 1);
      ReplicationResult first = run.steps().publish(run.run());
      assertThat(run.complete()).isEqualTo(first);
      assertThatThrownBy(() -> run.copy(0)).hasMessageContaining("no longer owns");
    }
    assertThat(numbers(store)).isEqualTo(source.all("t"));
    assertThat(store.leftovers()).isEmpty();
  }

  @Test
  default void aChunkThatIsCutShortLandsOnceWhenItIsTriedAgain() {
    Db source = postgres("CREATE TABLE t(id int, v int)").fill("t", 6000, "n / 2, 0");
    TestStore store = create();
    try (ManualRun run =
        new ManualRun(
            Copy.of(source, store, "t").with("bandwidthThrottling", 15).with("fetchSize", 100))) {
      Attempt attempt = new Attempt();
      CompletableFuture<?> chunk =
          CompletableFuture.runAsync(
              () -> run.steps(attempt).copyChunk(run.run(), 0), task -> new Thread(task).start());
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(5))
          .until(() -> attempt.rows() > 300);
      attempt.cancel();
      assertThatThrownBy(chunk::join).hasMessageContaining("Cancelled");
      run.complete();
    }
    assertThat(numbers(store)).isEqualTo(source.all("t"));
    assertThat(store.leftovers()).isEmpty();
  }

  @Test
  default void aSecondRunWaitsForTheFirstAndCleansUpWhatItLeftOnceItIsDead() {
    Db source = postgres(NUMBERS).fill("t", 30, "n, n");
    TestStore store = create();
    Copy copy = Copy.of(source, store, "t").with("mode", "append").with("chunkRows", 10);
    try (ManualRun first = new ManualRun(copy)) {
      first.copy(0);
      assertThat(copy.failure()).contains("is writing");
      first.killHolder();
      copy.run();
      assertThatThrownBy(() -> first.copy(1)).hasMessageContaining("no longer owns");
    }
    assertThat(numbers(store)).isEqualTo(source.all("t"));
    assertThat(store.leftovers()).isEmpty();
  }

  @Test
  @Essential
  default void verifyFindsAChangedAMissingAndAnExtraRow() {
    Db source = postgres(NUMBERS).fill("t", 30, "n, n");
    TestStore store = create();
    Copy copy = Copy.of(source, store, "t");
    copy.run();
    source.run(
        "UPDATE t SET v = 0 WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (99, 9)");
    Counts counts = copy.verify().found().counts();
    assertThat(List.of(counts.changed(), counts.missing(), counts.extra()))
        .containsExactly(1L, 1L, 1L);
  }
}
