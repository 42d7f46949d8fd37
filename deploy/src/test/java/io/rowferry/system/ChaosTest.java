package io.rowferry.system;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A job in each mode runs into each of two sinks, while workers are killed and the sinks crash at
 * seeded moments.
 */
class ChaosTest {
  private static final List<String> MODES =
      List.of("complete", "complete-atomic", "incremental", "append");
  private static final Map<String, String> SLOT_FOR_EVERY_CHUNK =
      Map.of("ROWFERRY_WORKER_CHUNKSLOTS", "16");

  private enum Fault {
    KILL_WORKER,
    CRASH_POSTGRES,
    CRASH_MYSQL
  }

  private record Run(String id, OrdersFixture orders) {}

  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  /** The latest run of each mode into each sink. */
  private final Map<String, Run> runs = new LinkedHashMap<>();

  @Test
  void everyModeSurvivesAKillAndACrashOfEachSink() throws Exception {
    survive(new Random(1), 1);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {2, 3})
  void everyModeSurvivesManyKillsAndCrashes(long seed) throws Exception {
    survive(new Random(seed), 4);
  }

  private void survive(Random random, int faultsOfEachKind) throws Exception {
    List<Fault> faults = new ArrayList<>();
    Stream.of(Fault.values())
        .forEach(fault -> faults.addAll(Collections.nCopies(faultsOfEachKind, fault)));
    Collections.shuffle(faults, random);
    fleet.killWorkers();
    ServerProcess worker = fleet.addWorker(SLOT_FOR_EVERY_CHUNK);
    try (PostgresServer postgres = TestServers.orSkip(() -> PostgresServer.start("fsync=off"));
        MysqlServer mysql =
            TestServers.orSkip(
                () -> MysqlServer.start("innodb-flush-log-at-trx-commit=2", "sync-binlog=0"))) {
      for (Fault fault : faults) {
        keepBusy(List.of(postgres, mysql), random);
        Thread.sleep(random.nextInt(3000));
        switch (fault) {
          case KILL_WORKER -> {
            worker.kill();
            worker = fleet.addWorker(SLOT_FOR_EVERY_CHUNK);
          }
          case CRASH_POSTGRES -> postgres.crashAndRestart();
          case CRASH_MYSQL -> mysql.crashAndRestart();
        }
        awaitProgress();
      }
      for (Run run : runs.values()) {
        assertEndsEqual(run);
      }
    }
  }

  /**
   * Replaces each run that has ended. Their sizes differ, so that a fault meets them in different
   * phases.
   */
  private void keepBusy(List<DatabaseServer> sinks, Random random) throws SQLException {
    Map<String, Supplier<Run>> starts = new LinkedHashMap<>();
    for (DatabaseServer sink : sinks) {
      for (String mode : MODES) {
        String route = mode + " into port " + sink.port();
        int rows = 2000 + random.nextInt(6000);
        Run last = runs.get(route);
        if (last != null) {
          if (!ApiClient.hasEnded(api.status(last.id()))) {
            continue;
          }
          assertEndsEqual(last);
        }
        OrdersFixture orders = withOldRows(OrdersFixture.keyed(rows, sink).intoKeylessSink(), mode);
        starts.put(route, () -> new Run(api.submit(orders.slowJob().put("mode", mode)), orders));
      }
    }
    starts.forEach((route, start) -> runs.put(route, start.get()));
    // By design, a run fails if its sink is down when it starts, as it does for a mistyped host.
    Fleet.patiently()
        .until(
            () ->
                statuses().noneMatch(status -> status.path("phase").asText().equals("ANALYSING")));
  }

  /** Rows that the mode must replace. Appending starts from an empty table. */
  private static OrdersFixture withOldRows(OrdersFixture orders, String mode) throws SQLException {
    if (mode.equals("incremental")) {
      orders.sink.execute("ALTER TABLE orders ADD PRIMARY KEY (id)");
    }
    if (!mode.equals("append")) {
      orders.sink.execute(
          "INSERT INTO orders VALUES (1, 0, 'old'), (1000, 0, 'old'), (1999, 0, NULL)");
    }
    return orders;
  }

  /**
   * Pauses between faults, so that each one interrupts real work and not the timeouts of the
   * previous one.
   */
  private void awaitProgress() {
    List<JsonNode> before = chunksDone();
    Fleet.patiently()
        .until(() -> !chunksDone().equals(before) || statuses().allMatch(ApiClient::hasEnded));
  }

  private List<JsonNode> chunksDone() {
    return statuses().map(status -> status.at("/chunks/done")).toList();
  }

  private Stream<JsonNode> statuses() {
    return runs.values().stream().map(run -> api.status(run.id()));
  }

  private void assertEndsEqual(Run run) throws SQLException {
    api.awaitEnd(run.id(), "COMPLETED", Duration.ofMinutes(10));
    run.orders().assertCopied();
  }
}
