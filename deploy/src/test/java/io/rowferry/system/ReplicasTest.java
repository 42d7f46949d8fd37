package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two APIs on one PostgreSQL store, which was moved there from SQLite. */
@Tag("long")
class ReplicasTest {
  private final Fleet fleet = Fleet.shared();

  @Test
  void aMovedStoreServesTwoReplicasThatActAsOneAndOutliveItsRestart(@TempDir Path folder)
      throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(100);
    Path file = folder.resolve("metadata.sqlite");
    ObjectNode job;
    try (PostgresServer server = PostgresServer.start()) {
      Database database = server.createDatabase();
      Map<String, String> settings =
          Map.of(
              "ROWFERRY_STORE_URL",
              database.url(),
              "ROWFERRY_STORE_USER",
              database.user(),
              "ROWFERRY_STORE_PASSWORD",
              database.password());
      try (Fleet.Replica old = fleet.addApi(Map.of("ROWFERRY_STORE_URL", "jdbc:sqlite:" + file))) {
        job = orders.jobByName(old.api(), "moved").put("mode", "append");
        old.api()
            .post(
                "/api/jobs",
                json("name", "moved", "replication", job, "schedule", json("cron", "@yearly")))
            .expect(201);
        ProcessBuilder move =
            Product.command(fleet.folder, "move-store", "--from", file.toString());
        move.environment().putAll(settings);
        Product.Outcome moved = Product.run(move);
        assertThat(moved.out()).as(moved.err()).startsWith("Moved");
        old.api().delete("/api/jobs/moved").expectProblem(503, "moved to PostgreSQL");
      }
      try (Fleet.Replica one = fleet.addApi(settings);
          Fleet.Replica two = fleet.addApi(settings)) {
        List<ApiClient> apis = List.of(one.api(), two.api());
        String token = one.api().token();
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<ApiClient.Reply>> replies =
            IntStream.range(0, 10)
                .mapToObj(
                    number ->
                        CompletableFuture.supplyAsync(
                            () ->
                                apis.get(number % 2)
                                    .send(
                                        "POST",
                                        "/api/replications",
                                        job.toString(),
                                        token,
                                        "Idempotency-Key",
                                        "one"),
                            threads))
                .toList();
        threads.shutdown();
        List<String> ids =
            replies.stream()
                .map(reply -> reply.join().expect(202).path("id").asText())
                .distinct()
                .toList();
        assertThat(ids).hasSize(1);
        two.api().awaitEnd(ids.get(0), "COMPLETED");
        orders.assertCopied();

        orders.sink.execute("TRUNCATE orders");
        server.crashAndRestart();
        one.close();
        patiently().until(() -> two.api().post("/api/jobs/moved/trigger", "").status() == 202);
        patiently()
            .until(
                () ->
                    two.api()
                            .get(
                                "/api/jobs/moved/history?status=completed&since=2020-01-01&user=Schedule")
                            .body()
                            .path("replications")
                            .size()
                        == 1);
        assertThat(two.api().get("/api/audit?action=run.start").body().findValuesAsText("subject"))
            .isEqualTo(ids);
        two.api().delete("/api/jobs/moved").expect(204);
      }
    }
  }
}
