package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests verification through the packaged command line and the API. */
class VerifyTest {
  private static final String ROUTE = "/api/verifications";

  @TempDir Path folder;

  @Test
  void theCommandLineNamesTheDifferencesExitsWithTwoAndRepairs() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(3000);
    Product.Outcome copied = rowferry("copy", orders, "--verify");
    assertThat(copied.exitCode()).as(copied.err()).isZero();
    assertThat(copied.out())
        .contains("Copied 3,000 rows", "Compared 3,000 rows of 1 table: no difference.");
    damage(orders);

    Product.Outcome found = rowferry("verify", orders);
    assertThat(found.exitCode()).as(found.err()).isEqualTo(2);
    assertThat(found.out().lines())
        .containsExactly(
            "public.orders -> public.orders: 1 missing, 1 extra, 1 changed; 3,000 rows in the source, 3,000 in the sink",
            "  missing  id=20",
            "  extra    id=-1",
            "  changed  id=10: amount",
            "Compared 3,000 rows of 1 table: 1 table differs (1 missing, 1 extra, 1 changed).");

    Product.Outcome repaired = rowferry("verify", orders, "--repair", "--json");
    assertThat(repaired.exitCode()).as(repaired.err()).isZero();
    assertRepaired(ApiClient.JSON.readTree(repaired.out()), orders);
  }

  @Test
  void rowsThatAModeLeavesInTheSinkAreMentioned() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10);
    rowferry("copy", orders);
    orders.source.execute("DELETE FROM orders WHERE id = 4");

    Product.Outcome outcome = rowferry("verify", orders, "--mode=incremental");

    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    assertThat(outcome.out()).contains("no difference", "The sink has 1 row more");
  }

  @Test
  void aCopyThatRejectsARowDoesNotPassItsVerification() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10).intoKeylessSink();
    orders.sink.execute("ALTER TABLE orders ADD CHECK (id <> 4)");

    Product.Outcome outcome = rowferry("copy", orders, "--verify", "--max-rejects=1");

    assertThat(outcome.exitCode()).as(outcome.err()).isEqualTo(2);
    assertThat(outcome.out()).contains("missing  id=4");
  }

  @Test
  @Tag("long")
  void theApiVerifiesAfterACopyAndOnItsOwnAndNoValueEntersTheHistory() throws Exception {
    Fleet fleet = Fleet.shared();
    ApiClient api = fleet.api;
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(3000);
    String copy = api.submit(orders.job(1000).put("verify", true));
    assertThat(api.awaitEnd(copy, "COMPLETED").at("/result/verification/equal").asBoolean())
        .isTrue();
    damage(orders);

    String id = submit(api, orders.job(1000).put("repair", true));
    JsonNode status = awaitEnd(api, id, "COMPLETED");

    assertThat(status.path("rows").asLong()).isEqualTo(3000);
    assertRepaired(status.path("result"), orders);
    assertThat(fleet.temporal("workflow", "show", "--workflow-id", id, "--detailed"))
        .contains("id=20")
        .doesNotContain("planted-value");
    assertThat(api.post(ROUTE + "/" + id + "/cancel", "").status()).isEqualTo(409);
    assertThat(api.get(ROUTE + "/" + copy).status()).isEqualTo(404);
    assertThat(api.send("POST", ROUTE, "{}", null).status()).isEqualTo(401);
    assertThat(api.post(ROUTE, "{}").status()).isEqualTo(400);
  }

  @Test
  @Tag("long")
  void aVerificationShowsItsRowsInFlightAndCanBeCancelled() throws Exception {
    Fleet fleet = Fleet.shared();
    ApiClient api = fleet.api;
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(20_000).intoKeylessSink();

    String id = submit(api, orders.job(10_000).put("bandwidthThrottling", 200).put("repair", true));
    JsonNode status =
        Fleet.patiently()
            .until(
                () -> api.get(ROUTE + "/" + id).body(),
                now -> now.path("rows").asLong() > 0 || ApiClient.hasEnded(now));

    assertThat(status.path("phase").asText()).as(status.toString()).isEqualTo("VERIFYING");
    Fleet.patiently()
        .until(
            () ->
                api.get("/actuator/prometheus")
                    .text()
                    .lines()
                    .anyMatch(line -> line.matches("rowferry_chunks_running\\S* [1-9].*")));
    assertThat(api.post(ROUTE + "/" + id + "/cancel", "").status()).isEqualTo(202);
    awaitEnd(api, id, "CANCELED");
    assertThat(TestTables.column(orders.sink, "SELECT count(*) FROM orders")).containsExactly("0");
  }

  @Test
  @Tag("long")
  void cleanupClearsAwayARepairThatWasKilled() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(1000).intoKeylessSink();
    Process repair = command("verify", orders, "--repair", "--bandwidth-throttling=700").start();
    try {
      Fleet.patiently()
          .until(
              () ->
                  !TestTables.column(
                          orders.sink,
                          "SELECT tablename FROM pg_tables WHERE tablename LIKE 'rowferry_stage%'")
                      .isEmpty());
    } finally {
      repair.destroyForcibly().waitFor();
    }

    Product.Outcome cleanup = rowferry("cleanup", orders);

    assertThat(cleanup.out()).as(cleanup.err()).contains("Dropped the staging table");
    assertThat(TestTables.column(orders.sink, "SELECT count(*) FROM orders")).containsExactly("0");
    orders.assertNothingLeft();
  }

  private static void damage(OrdersFixture orders) throws SQLException {
    orders.sink.execute(
        "UPDATE orders SET amount = 0 WHERE id = 10",
        "DELETE FROM orders WHERE id = 20",
        "INSERT INTO orders VALUES (-1, 0, 'planted-value')");
  }

  private static void assertRepaired(JsonNode result, OrdersFixture orders) throws SQLException {
    assertThat(result.path("equal").asBoolean()).as(result.toString()).isTrue();
    assertThat(result.at("/found/differing/0/listed").findValuesAsText("key"))
        .containsExactly("id=20", "id=-1", "id=10");
    assertThat(
            Stream.of("inserted", "updated", "deleted")
                .map(field -> result.path("repair").path(field).asLong()))
        .containsExactly(1L, 1L, 1L);
    orders.assertCopied();
  }

  private static String submit(ApiClient api, JsonNode job) {
    ApiClient.Reply reply = api.post(ROUTE, job.toString());
    assertThat(reply.status()).as(reply.toString()).isEqualTo(202);
    return reply.body().path("id").asText();
  }

  private static JsonNode awaitEnd(ApiClient api, String id, String expected) {
    JsonNode status =
        Fleet.patiently().until(() -> api.get(ROUTE + "/" + id).body(), ApiClient::hasEnded);
    assertThat(status.path("status").asText()).as(status.toString()).isEqualTo(expected);
    return status;
  }

  private Product.Outcome rowferry(String name, OrdersFixture orders, String... flags)
      throws IOException, InterruptedException {
    return Product.run(command(name, orders, flags));
  }

  private ProcessBuilder command(String name, OrdersFixture orders, String... flags)
      throws IOException {
    Path job = Files.writeString(folder.resolve("job.json"), orders.job(1000).toString());
    ProcessBuilder command = Product.command(folder, name, "--job-file", job.toString());
    command.command().addAll(List.of(flags));
    command.environment().put("DATABASE_PASSWORD", TestServers.postgres().password());
    return command;
  }
}
