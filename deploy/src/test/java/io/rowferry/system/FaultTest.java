package io.rowferry.system;

import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.StallingProxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each fault occurs in the middle of a run. The sink has no key that could hide a chunk that was
 * written twice.
 */
@Tag("long")
class FaultTest {
  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  @Test
  void aWorkerIsKilledInMidChunkAndTheChunkMovesWithinThirtySeconds() throws Exception {
    ServerProcess worker = fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(6000).intoKeylessSink();
    orders.source.execute(
        "CREATE FUNCTION gated(id bigint) RETURNS bigint LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(id) WHERE id = 2900; SELECT id'");
    ObjectNode job = orders.job(1000).put("jobs", 1);
    job.withObjectProperty("source").put("columns", "gated(id) AS id, amount, note");
    String id;
    Instant death;
    try (Connection gate = orders.source.connect()) {
      gate.createStatement().execute("SELECT pg_advisory_lock(2900)");
      id = api.submit(job);
      patiently()
          .until(
              () ->
                  !TestTables.column(
                          orders.source,
                          "SELECT pid FROM pg_locks WHERE objid = 2900 AND NOT granted")
                      .isEmpty());
      fleet.addWorker();
      worker.kill();
      death = Instant.now();
    }

    assertEndsEqualKeeping(orders.commits(), id, orders);
    JsonNode history =
        ApiClient.JSON.readTree(
            fleet.temporal("workflow", "show", "--workflow-id", id, "--output", "json"));
    assertThat(history.findParents("activityTaskStartedEventAttributes"))
        .filteredOn(event -> event.findValue("attempt").asInt() > 1)
        .extracting(event -> Instant.parse(event.path("eventTime").asText()))
        .isNotEmpty()
        .allSatisfy(restart -> assertThat(restart).isBefore(death.plusSeconds(30)));
  }

  @Test
  void aWorkerIsKilledBetweenACommitAndItsAcknowledgement() throws Exception {
    fleet.killWorkers();
    OrdersFixture orders = OrdersFixture.keyed(3000).intoKeylessSink();
    String id;
    try (StallingProxy proxy = new StallingProxy(fleet.temporal.address())) {
      ServerProcess worker = fleet.addWorker(Map.of("TEMPORAL_ADDRESS", proxy.address()));
      id = api.submit(orders.slowJob().put("jobs", 1).put("bandwidthThrottling", 300));
      long firstChunk = api.awaitChunks(id, 1).path("rows").asLong();
      // A heartbeat proves that the second chunk has reached the worker.
      patiently().until(() -> api.status(id).path("rows").asLong() > firstChunk);
      proxy.stall();
      patiently().until(() -> orders.commits().size() == 2);
      worker.kill();
    }

    assertThat(api.status(id).at("/chunks/done").asInt())
        .as("chunks that Temporal knows of")
        .isEqualTo(1);
    List<String> finished = orders.commits();
    fleet.addWorker();
    assertEndsEqualKeeping(finished, id, orders);
  }

  @Test
  void aWorkerIsFrozenPastItsHeartbeatTimeOutAndThenWoken() throws Exception {
    ServerProcess worker = fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(10_000).intoKeylessSink();
    String id = api.submit(orders.slowJob());
    api.awaitChunks(id, 2);

    worker.signal("STOP");
    List<String> finished = orders.commits();
    fleet.addWorker();
    api.awaitChunks(id, finished.size() + 1);
    worker.signal("CONT");

    assertEndsEqualKeeping(finished, id, orders);
  }

  @Test
  void theTemporalServerRestarts() throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(6000).intoKeylessSink();
    String id = api.submit(orders.slowJob());
    api.awaitChunks(id, 2);
    List<String> finished = orders.commits();

    fleet.temporal.crashAndRestart();

    assertEndsEqualKeeping(finished, id, orders);
  }

  @Test
  void aKeylessTableStartsOverWhenItsSnapshotsHolderIsKilled() throws Exception {
    ServerProcess worker = fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyless(6000).intoKeylessSink();
    String id = api.submit(orders.slowJob());
    api.awaitChunks(id, 2);

    worker.kill();
    // Moves rows that were copied into pages that were not.
    orders.source.execute("UPDATE orders SET amount = -amount WHERE id <= 500");
    fleet.addWorker();

    api.awaitEnd(id, "COMPLETED");
    orders.assertCopied();
  }

  @Test
  void noMovedKeyIsMissedWhenTheSnapshotsHolderIsAskedToEnd() throws Exception {
    ServerProcess worker = fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(6000).intoKeylessSink();
    String id = api.submit(orders.slowJob().put("jobs", 1));
    api.awaitChunks(id, 1);

    worker.signal("TERM");
    patiently().until(() -> !worker.isAlive());
    // Moves rows that were not copied into a range that was.
    orders.source.execute("UPDATE orders SET id = -id WHERE id > 5900");
    fleet.addWorker();

    api.awaitEnd(id, "COMPLETED");
    orders.assertCopied();
  }

  @Test
  void aWorkerThatIsAskedToEndFinishesItsChunksFirst() throws Exception {
    ServerProcess worker = fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(3000).intoKeylessSink();
    String id = api.submit(orders.slowJob().put("jobs", 1).put("bandwidthThrottling", 300));
    patiently().until(() -> api.status(id).path("rows").asLong() > 0);

    worker.signal("TERM");
    patiently().until(() -> !worker.isAlive());

    List<String> finished = orders.commits();
    assertThat(finished).hasSize(1);
    fleet.addWorker();
    assertEndsEqualKeeping(finished, id, orders);
  }

  @Test
  void aJobWithAFileStaysOnItsHostAndFailsClearlyIfThatNeverReturns(@TempDir Path folder)
      throws Exception {
    fleet.killWorkers();
    ServerProcess worker =
        fleet.addWorker(
            Map.of("ROWFERRY_WORKER_HOST", "island", "ROWFERRY_WORKER_HOSTPATIENCE", "5s"));
    OrdersFixture orders = OrdersFixture.keyed(6000);
    String file = "jdbc:sqlite:" + folder.resolve("copy.db");
    ObjectNode job = orders.slowJob();
    job.putObject("sink").put("connect", file);
    String id = api.submit(job);
    api.awaitChunks(id, 1);

    worker.kill();
    fleet.addWorker();

    assertThat(api.awaitEnd(id, "FAILED").path("cause").asText())
        .contains("no worker is running there");
    assertThat(api.post("/api/replications/" + id + "/retry", "").status()).isEqualTo(202);
    api.awaitEnd(id, "COMPLETED");
    try (Connection copy = DriverManager.getConnection(file);
        ResultSet totals =
            copy.createStatement().executeQuery("SELECT count(*) || ' ' || sum(id) FROM orders")) {
      assertThat(totals.getString(1)).isEqualTo("6000 18003000");
    }
  }

  private void assertEndsEqualKeeping(List<String> finished, String id, OrdersFixture orders)
      throws SQLException {
    api.awaitEnd(id, "COMPLETED");
    orders.assertCopied();
    assertThat(finished)
        .as("the commits from before the fault")
        .isNotEmpty()
        .isSubsetOf(orders.commits());
  }
}
