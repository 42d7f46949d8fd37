package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Copies of busy PostgreSQL, MySQL and SQLite sources run on two workers, while connections are cut
 * and workers are killed at seeded moments. Each equals a state that its source really had, or
 * fails and leaves the old rows.
 */
class ConsistentSnapshotChaosTest {
  private static final int NO_SUCH_SESSION = 1094;
  private static final Map<String, String> MANY_SLOTS = Map.of("ROWFERRY_WORKER_CHUNKSLOTS", "32");

  private record Run(String id, BankWorkload source, Database sink) {}

  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;
  private final PostgresServer postgres = TestServers.postgres();
  private final MysqlServer mysql = TestServers.mysql();
  private final List<ServerProcess> workers = new ArrayList<>();
  private final Map<BankWorkload, List<Integer>> copiedStates = new LinkedHashMap<>();

  @Test
  void aFewCopiesOfEachSourceAreOfOneInstant() throws Exception {
    survive(new Random(1), 1, 2);
  }

  @Test
  @Tag("long")
  void aHundredCopiesOfEachSourceAreOfOneInstant() throws Exception {
    survive(new Random(2), 7, 15);
  }

  private void survive(Random random, int rounds, int copiesEach) throws Exception {
    fleet.killWorkers();
    Database file =
        new Database(
            "", "jdbc:sqlite:" + Files.createTempFile(fleet.folder, "bank", ".db"), "", "");
    file.execute("PRAGMA journal_mode = WAL");
    try (BankWorkload inPostgres = new BankWorkload(postgres.createDatabase(), random.nextLong());
        BankWorkload inMysql = new BankWorkload(mysql.createDatabase(), random.nextLong());
        BankWorkload inSqlite = new BankWorkload(file, random.nextLong())) {
      for (int round = 0; round < rounds; round++) {
        while (workers.size() < 2) {
          workers.add(fleet.addWorker(MANY_SLOTS));
        }
        List<Run> runs = new ArrayList<>();
        for (int copy = 0; copy < copiesEach; copy++) {
          runs.add(start(inPostgres, postgres, random));
          runs.add(start(inMysql, mysql, random));
          runs.add(start(inSqlite, copy % 2 == 0 ? postgres : mysql, random));
        }
        disturb(runs, random, inPostgres, inMysql);
        for (Run run : runs) {
          check(run);
        }
      }
    } finally {
      fleet.killWorkers();
    }
    assertThat(copiedStates).hasSize(3);
    copiedStates.forEach(
        (source, states) -> {
          System.out.printf(
              "%s: %d of %d copies completed%n",
              source.database.url().split(":", 3)[1], states.size(), rounds * copiesEach);
          assertThat(states.size())
              .as("most copies survive")
              .isGreaterThan(rounds * copiesEach / 2);
          assertThat(states)
              .as("the writer wrote meanwhile")
              .allMatch(transactions -> transactions > 0);
        });
  }

  private Run start(BankWorkload source, DatabaseServer server, Random random) throws SQLException {
    Database sink = BankWorkload.withOldRows(server.createDatabase());
    ObjectNode job =
        JobRequests.between(source.database, sink)
            .put("chunkRows", 100)
            .put("jobs", 1 + random.nextInt(2))
            .put("bandwidthThrottling", 1);
    BankWorkload.TABLES.forEach(job.withObjectProperty("source").withArrayProperty("tables")::add);
    return new Run(api.submit(job), source, sink);
  }

  private void disturb(List<Run> runs, Random random, BankWorkload inPostgres, BankWorkload inMysql)
      throws Exception {
    // A database that is out of reach at the very start fails a run by design.
    Fleet.patiently()
        .until(
            () ->
                runs.stream()
                    .map(run -> api.status(run.id()))
                    .allMatch(
                        status ->
                            ApiClient.hasEnded(status) || status.at("/chunks/done").asLong() > 0));
    Thread.sleep(random.nextInt(1000));
    inPostgres.database.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name LIKE 'rowferry%' AND (datname = current_database() OR pid % 3 = "
            + random.nextInt(3)
            + ")");
    for (String session :
        BankWorkload.column(
            inMysql.database,
            "SELECT id FROM information_schema.processlist WHERE db = database() AND id NOT IN (connection_id(), "
                + inMysql.writerSession()
                + ")")) {
      cut(inMysql.database, session);
    }
    Thread.sleep(random.nextInt(3000));
    workers.remove(random.nextInt(workers.size())).kill();
  }

  private static void cut(Database database, String session) throws SQLException {
    try {
      database.execute("KILL " + session);
    } catch (SQLException e) {
      if (e.getErrorCode() != NO_SUCH_SESSION) {
        throw e;
      }
    }
  }

  private void check(Run run) throws SQLException {
    Fleet.patiently()
        .atMost(Duration.ofMinutes(6))
        .until(() -> ApiClient.hasEnded(api.status(run.id())));
    JsonNode status = api.status(run.id());
    if (status.path("status").asText().equals("COMPLETED")) {
      copiedStates
          .computeIfAbsent(run.source(), first -> new ArrayList<>())
          .add(run.source().assertIsAState(run.sink()));
    } else {
      System.out.println("A copy failed: " + status.path("cause"));
      BankWorkload.assertHasOldRows(run.sink());
    }
  }
}
