package io.rowferry.system;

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
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job in each mode runs while workers are killed and the sink crashes at seeded moments. */
class ChaosTest {
  private static final List<String> MODES =
      List.of("complete", "complete-atomic", "incremental", "append");
  private static final Map<String, String> SLOT_FOR_EVERY_CHUNK =
      Map.of("ROWFERRY_WORKER_CHUNKSLOTS", "8");

  private final Fleet fleet = Fleet.shared();

  @Test
  void everyModeSurvivesAKillAndACrash() throws Exception {
    survive(1, 2, 10_000);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {2, 3})
  void everyModeSurvivesManyKillsAndCrashes(long seed) throws Exception {
    survive(seed, 8, 30_000);
  }

  private void survive(long seed, int faults, int rows) throws Exception {
    Random random = new Random(seed);
    fleet.killWorkers();
    ServerProcess worker = fleet.addWorker(SLOT_FOR_EVERY_CHUNK);
    try (PostgresServer sinkServer = TestServers.orSkip(() -> PostgresServer.start("fsync=off"))) {
      Map<String, Orders> byMode = new LinkedHashMap<>();
      for (String mode : MODES) {
        byMode.put(mode, withOldRows(Orders.keyed(rows, sinkServer).intoKeylessSink(), mode));
      }
      Map<String, Orders> runs = new LinkedHashMap<>();
      byMode.forEach(
          (mode, orders) -> runs.put(fleet.api.submit(orders.slowJob().put("mode", mode)), orders));
      runs.keySet().forEach(id -> fleet.api.awaitChunks(id, 0));

      List<Boolean> kills =
          new ArrayList<>(IntStream.range(0, faults).mapToObj(fault -> fault % 2 == 0).toList());
      Collections.shuffle(kills, random);
      for (boolean kill : kills) {
        awaitProgress(runs.keySet());
        Thread.sleep(random.nextInt(2500));
        if (kill) {
          worker.kill();
          worker = fleet.addWorker(SLOT_FOR_EVERY_CHUNK);
        } else {
          sinkServer.crashAndRestart();
        }
      }

      for (var run : runs.entrySet()) {
        fleet.api.awaitEnd(run.getKey(), "COMPLETED", Duration.ofMinutes(10));
        run.getValue().assertCopied();
      }
    }
  }

  /** Rows that the mode must replace. Appending starts from an empty table. */
  private static Orders withOldRows(Orders orders, String mode) throws SQLException {
    if (mode.equals("incremental")) {
      orders.sink.execute("ALTER TABLE orders ADD PRIMARY KEY (id)");
    }
    if (!mode.equals("append")) {
      orders.sink.execute(
          "INSERT INTO orders SELECT n, 0, 'old' FROM generate_series(1, 5000, 7) n");
    }
    return orders;
  }

  /** Spaces the faults, so that each meets work in flight rather than the last one's time-outs. */
  private void awaitProgress(Set<String> ids) {
    List<String> before = chunksDone(ids);
    Fleet.patiently()
        .until(
            () ->
                !chunksDone(ids).equals(before)
                    || ids.stream().map(fleet.api::status).allMatch(Api::hasEnded));
  }

  private List<String> chunksDone(Set<String> ids) {
    return ids.stream().map(id -> fleet.api.status(id).at("/chunks/done").asText()).toList();
  }
}
