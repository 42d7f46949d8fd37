package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Random writes begin before the first load and go on while the CDC app is killed, a standby takes
 * over, and Kafka and the replica crash. The replica has a server of its own for that.
 */
class StreamChaosTest {
  private static final long SEED = Long.getLong("rowferry.seed", 6);

  private final Fleet fleet = Fleet.shared();
  private final Map<String, ServerProcess> apps = new HashMap<>();

  private boolean direct;

  @AfterEach
  void endApps() {
    apps.values().forEach(ServerProcess::kill);
  }

  @Test
  void postgresToPostgres() throws Exception {
    try (PostgresServer replica = PostgresServer.start("fsync=off")) {
      survive(
          "chaos-pp",
          TestServers.postgres().createDatabase(),
          replica.createDatabase(),
          replica::crashAndRestart,
          false);
    }
  }

  @Test
  @Tag("long")
  void postgresToPostgresOnTheDirectTransport() throws Exception {
    direct = true;
    try (PostgresServer replica = PostgresServer.start("fsync=off")) {
      survive(
          "chaos-direct",
          TestServers.postgres().createDatabase(),
          replica.createDatabase(),
          replica::crashAndRestart,
          true);
    }
  }

  @Test
  @Tag("long")
  void postgresToMySql() throws Exception {
    try (MysqlServer replica = MysqlServer.start()) {
      survive(
          "chaos-pm",
          TestServers.postgres().createDatabase(),
          replica.createDatabase(),
          replica::crashAndRestart,
          true);
    }
  }

  @Test
  @Tag("long")
  void mySqlToPostgres() throws Exception {
    try (MysqlServer source = MysqlServer.start("gtid-mode=ON", "enforce-gtid-consistency=ON");
        PostgresServer replica = PostgresServer.start("fsync=off")) {
      survive(
          "chaos-mp",
          source.createDatabase(),
          replica.createDatabase(),
          replica::crashAndRestart,
          true);
    }
  }

  @Test
  @Tag("long")
  void mongoToMongo() throws Exception {
    try (MongoServer source = MongoServer.startReplicaSet();
        MongoServer replica = MongoServer.start()) {
      survive(
          "chaos-mm",
          source.createDatabase(),
          replica.createDatabase(),
          replica::crashAndRestart,
          true);
    }
  }

  /**
   * {@code thorough} also kills a reader during the load, and freezes one until it has been
   * replaced.
   */
  private void survive(
      String name, Database source, Database replica, Runnable crashReplica, boolean thorough)
      throws Exception {
    fleet.oneWorker();
    StreamRequests stream = new StreamRequests(fleet.api, name);
    addApp();
    try (RandomWrites writes = new RandomWrites(source, SEED)) {
      writes.awaitMore(20);
      ObjectNode document = stream.document(source, replica, "*");
      // Small chunks make the load last long enough to be seen, and killed, on a fast machine.
      document.withObjectProperty("replica").put("chunkRows", thorough ? 20 : 500);
      if (direct) {
        document.put("transport", "direct").withObjectProperty("replica").put("concurrency", 2);
      }
      fleet.api.post("/api/cdc/streams", document).expect(201);
      if (thorough) {
        readerOf(stream.await("LOADING")).kill();
        addApp();
      }
      addApp();
      readerOf(awaitChanges(stream)).kill();
      awaitChanges(stream);
      if (!direct) {
        StreamRequests.broker().crashAndRestart();
        awaitChanges(stream);
      }
      crashReplica.run();
      if (thorough) {
        addApp();
        ServerProcess frozen = readerOf(awaitChanges(stream));
        frozen.signal("STOP");
        stream.await(
            view ->
                view.hasNonNull("progress")
                    && readerOf(view) != frozen
                    && view.at("/progress/applied").asLong() > 0);
        frozen.signal("CONT");
        writes.awaitMore(200);
      }
      awaitChanges(stream);
    }
    stream.assertSafeToSwitch();

    List<String> verify = new ArrayList<>(List.of("verify", "--source-tables", "*"));
    Map.of("--source", source, "--sink", replica)
        .forEach(
            (side, database) ->
                StreamRequests.endpoint(database)
                    .properties()
                    .forEach(
                        field ->
                            verify.addAll(
                                List.of(side + "-" + field.getKey(), field.getValue().asText()))));
    Product.Outcome outcome =
        Product.run(Product.command(fleet.folder, verify.toArray(String[]::new)));
    assertThat(outcome.exitCode()).as(outcome.out() + outcome.err()).isZero();
    assertThat(fleet.api.delete(stream.route()).status()).isEqualTo(204);
  }

  /** Waits until a live reader has applied more than it had. */
  private JsonNode awaitChanges(StreamRequests stream) {
    Map<ServerProcess, Long> first = new HashMap<>();
    return stream.await(
        view ->
            view.path("status").asText().equals("RUNNING")
                && readerOf(view).isAlive()
                && view.at("/progress/applied").asLong()
                    > 100
                        + first.computeIfAbsent(
                            readerOf(view), app -> view.at("/progress/applied").asLong()));
  }

  private void addApp() {
    ServerProcess app = fleet.addCdcApp(direct ? "" : StreamRequests.broker().address());
    apps.put(String.valueOf(app.pid()), app);
  }

  private ServerProcess readerOf(JsonNode view) {
    return apps.get(view.at("/progress/instance").asText().replaceFirst("@.*", ""));
  }
}
