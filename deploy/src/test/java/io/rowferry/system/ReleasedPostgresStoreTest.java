package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.Ports;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import io.rowferry.workflows.job.JsonDocuments;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A PostgreSQL metadata store that release 0.1 left. Each of its secrets begins with "planted-",
 * and that release sealed only some of them.
 */
class ReleasedPostgresStoreTest {
  private static final Path STORED = Path.of("src/test/resources/released/0.1");
  private static final String PLANTED = "planted-";

  private final PostgresServer postgres = TestServers.postgres();
  private final int port = Ports.free();

  @TempDir Path folder;

  @Test
  void itOpensWholeShowsNoSecretAndItsJobRuns() throws Exception {
    Database store = postgres.createDatabase();
    store.execute(Files.readString(STORED.resolve("postgres-store.sql")));
    store.execute("CREATE ROLE released SUPERUSER LOGIN PASSWORD 'planted-one'");
    Database shop = named(store, "released_shop");
    Database warehouse = named(store, "released_warehouse");
    shop.execute(
        "CREATE TABLE orders(id int PRIMARY KEY, item text)",
        "INSERT INTO orders VALUES (1, 'rope'), (2, 'oar')");
    try (TemporalServer temporal = TestServers.orSkip(TemporalServer::start)) {
      ServerProcess worker = start("worker", temporal, Map.of());
      ServerProcess server =
          start(
              "api",
              temporal,
              Map.of(
                  "SERVER_PORT", "" + port,
                  "ROWFERRY_SCHEDULE_CHECK", "1s",
                  "ROWFERRY_STORE_URL", store.url(),
                  "ROWFERRY_STORE_USER", store.user(),
                  "ROWFERRY_STORE_PASSWORD", store.password()));
      try {
        server.awaitReady(() -> Ports.answers(port));
        ApiClient api = new ApiClient(port);
        JsonDocuments.tree(Files.readString(STORED.resolve("postgres-answers.json")))
            .forEachEntry((route, then) -> assertAnswers(api, route, then));
        assertThat(api.get("/api/replications?search=planted").body().path("replications"))
            .isEmpty();

        worker.awaitReady(() -> Fleet.read(worker.log()).contains(" polls "));
        JsonNode connection = api.get("/api/connections/shop").expect(200);
        api.put("/api/connections/shop", connection).expect(200);
        assertThat(api.post("/api/connections/shop/test", "").expect(200).path("ok").asBoolean())
            .isTrue();

        String id = api.post("/api/jobs/nightly/run", "").expect(202).path("id").asText();
        api.awaitEnd(id, "COMPLETED");
        assertThat(TestTables.checksum(warehouse, "orders"))
            .isEqualTo(TestTables.checksum(shop, "orders"));
        String history = shown(temporal, "workflow", "show", "--workflow-id", id, "--detailed");
        assertThat(history).contains("released_shop?${sealed:v1:").doesNotContain(PLANTED);
        Fleet.patiently()
            .until(
                () -> shown(temporal, "schedule", "describe", "--schedule-id", "rowferry-nightly"),
                schedule -> schedule.contains("ReplicationWorkflow"));

        JsonNode analyst = json("username", "analyst", "password", "analyst-password");
        String token =
            api.send("POST", "/auth/signin", analyst.toString(), null)
                .body()
                .path("token")
                .asText();
        assertThat(
                api.send("GET", "/api/connections", "", token).expect(200).findValuesAsText("name"))
            .containsExactly("shop", "warehouse");
      } finally {
        server.kill();
        worker.kill();
      }
    }
  }

  private static void assertAnswers(ApiClient api, String route, JsonNode then) {
    JsonNode now = api.get(route).expect(200);
    assertThat(now.toString()).doesNotContain(PLANTED);
    ReleasedStoreTest.assertHolds(now, then, route, value -> value.asText().contains(PLANTED));
  }

  private static String shown(TemporalServer temporal, String... arguments) throws Exception {
    return Product.run(temporal.client(arguments)).out();
  }

  private static Database named(Database other, String name) throws SQLException {
    other.execute("CREATE DATABASE " + name);
    return new Database(
        name, other.url().replaceFirst("\\w+$", name), other.user(), other.password());
  }

  private ServerProcess start(String role, TemporalServer temporal, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("TEMPORAL_ADDRESS", temporal.address());
    all.put("ROWFERRY_SECRET_KEY", "k".repeat(32));
    all.put("DATABASE_PORT", "" + postgres.port());
    all.put("JAVA_OPTS", "-Xmx256m -XX:TieredStopAtLevel=1");
    ProcessBuilder command = Product.command(folder, role);
    command.environment().putAll(all);
    return new ServerProcess(role, command, folder.resolve(role + ".log"), "KILL", folder);
  }
}
