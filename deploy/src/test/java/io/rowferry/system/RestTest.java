package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Ports;
import io.rowferry.servers.TestServers;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestTest {
  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  @BeforeEach
  void startWorker() {
    fleet.oneWorker();
  }

  @Test
  void aSubmittedJobEndsInAnEqualCopyAndItsPasswordShowsNowhere() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(5000);
    String password = TestServers.postgres().password();
    ObjectNode job = orders.job(1000);
    job.withObjectProperty("source").put("password", password);
    job.withObjectProperty("sink")
        .put("connect", orders.sink.url() + "?password=" + password)
        .remove("password");

    String id = api.submit(job);
    JsonNode status = api.awaitEnd(id, "COMPLETED");

    orders.assertCopied();
    assertThat(status.path("rows").asLong()).isEqualTo(5000);
    assertThat(status.at("/result/tables/0/rows").asLong()).isEqualTo(5000);
    assertThat(status.at("/chunks/done").asInt())
        .isGreaterThan(1)
        .isEqualTo(status.at("/chunks/total").asInt());
    String list =
        Fleet.patiently()
            .until(() -> api.get("/api/replications").body().toString(), all -> all.contains(id));
    String history = historyOf(id);
    assertThat(history).contains(orders.sink.url() + "?${sealed:v1:");
    assertThat(history + status + list + fleet.logs())
        .doesNotContain(password, Fleet.ADMIN_PASSWORD);
    assertThat(api.post("/api/replications/" + id + "/retry", "").status()).isEqualTo(409);
    assertThat(api.post("/api/replications/" + id + "/cancel", "").status()).isEqualTo(409);
  }

  @Test
  void aJobThatCannotWorkFailsWithItsCauseAndLeavesTheSinkAlone() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10);
    Map<String, Consumer<ObjectNode>> faults =
        Map.of(
            "password", job -> job.withObjectProperty("source").put("password", "planted-wrong"),
            "nowhere", job -> job.withObjectProperty("source").put("table", "nowhere"),
            "NOT_SET", job -> job.withObjectProperty("sink").put("password", "${NOT_SET}"),
            "refused",
                job ->
                    job.withObjectProperty("sink")
                        .put(
                            "connect",
                            "jdbc:postgresql://" + Ports.HOST + ":" + Ports.free() + "/shop"));

    for (var fault : faults.entrySet()) {
      ObjectNode job = orders.job(1000);
      fault.getValue().accept(job);
      String id = api.submit(job);

      assertThat(api.awaitEnd(id, "FAILED").path("cause").asText())
          .contains(fault.getKey())
          .doesNotContain("Exception");
      assertThat(historyOf(id) + fleet.logs()).doesNotContain("planted-wrong");
    }
    assertThat(
            TestTables.column(
                orders.sink, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
        .isEmpty();
  }

  @Test
  void aRetryStartsAnAppendOverOnlyIfItAddedNoRows() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10).intoKeylessSink();
    orders.sink.execute(
        "INSERT INTO orders VALUES (0, 0, 'old')",
        "ALTER TABLE orders ADD CONSTRAINT obstacle CHECK (id <> 5)");
    String id = api.submit(orders.job(1000).put("mode", "append"));
    api.awaitEnd(id, "FAILED");
    orders.sink.execute("ALTER TABLE orders DROP CONSTRAINT obstacle");
    api.post("/api/replications/" + id + "/retry", "").expect(202);
    api.awaitEnd(id, "COMPLETED");

    String again = api.submit(orders.job(1000).put("mode", "append").put("resume", true));
    api.awaitEnd(again, "FAILED");
    api.post("/api/replications/" + again + "/retry", "").expect(202);

    assertThat(api.awaitEnd(again, "FAILED").path("cause").asText()).contains("no unfinished run");
    assertThat(TestTables.column(orders.sink, "SELECT count(*) FROM orders")).containsExactly("11");
  }

  @Test
  void aRetryGoesOnWithoutCopyingFinishedChunksAgain() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(6000).intoKeylessSink();
    orders.sink.execute("ALTER TABLE orders ADD CONSTRAINT obstacle CHECK (id <> 4500)");
    String id = api.submit(orders.job(1000).put("jobs", 1));
    assertThat(api.awaitEnd(id, "FAILED").path("cause").asText()).contains("obstacle");
    List<String> finished = orders.commits();
    orders.sink.execute("ALTER TABLE orders DROP CONSTRAINT obstacle");

    assertThat(api.post("/api/replications/" + id + "/retry", "").status()).isEqualTo(202);

    assertThat(api.awaitEnd(id, "COMPLETED").path("rows").asLong()).isEqualTo(6000);
    orders.assertCopied();
    assertThat(finished).isNotEmpty().isSubsetOf(orders.commits());
  }

  @Test
  void theStatusCountsRowsInFlightAndACancelledRunLeavesNothing() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000);
    String id =
        api.submit(
            orders.job(10_000).put("bandwidthThrottling", 200).put("mode", "complete-atomic"));

    JsonNode status =
        Fleet.patiently().until(() -> api.status(id), now -> now.path("rows").asLong() > 0);
    assertThat(api.post("/api/replications/" + id + "/cancel", "").status()).isEqualTo(202);

    assertThat(status.at("/chunks/done").asInt()).isZero();
    assertThat(status.path("bytes").asLong()).isPositive();
    assertThat(api.awaitEnd(id, "CANCELED").at("/sink/tables/0/holds").asText())
        .isEqualTo("NO_TABLE");
    orders.assertNothingLeft();
  }

  @Test
  void aBadRequestGetsAProblemThatNamesTheField() {
    ApiClient.Reply unknown =
        api.post("/api/replications", "{\"source\": {\"connect\": \"a\", \"tabel\": \"t\"}}");

    unknown.expectProblem(400, "the settings there are");
    assertThat(unknown.body().path("field").asText()).isEqualTo("source.tabel");
    api.post("/api/replications", "{\"source\": ").expectProblem(400, "not valid JSON");
    api.post("/api/replications", "").expectProblem(400, "JSON object");
    api.post("/api/replications", " ".repeat((1 << 20) + 1)).expectProblem(413, "1 MiB");
    api.post("/auth/signin", "{\"username\": \"admin\"}").expectProblem(400, "password is missing");
    api.get("/api/replications?limit=0").expectProblem(400, "limit");
    api.get("/api/replications/unknown").expectProblem(404, "No replication");
    api.get("/api/replications?status=done").expectProblem(400, "status must be one of");
    api.get("/api/replications?since=yesterday").expectProblem(400, "since must be a date");
    api.post("/api/jobs", "[".repeat(33) + "]".repeat(33)).expectProblem(400, "32 levels");
    api.post("/api/jobs", "name: a", "Content-Type", "application/yaml")
        .expectProblem(415, "application/json");
  }

  private String historyOf(String id) throws Exception {
    return fleet.temporal("workflow", "show", "--workflow-id", id, "--detailed");
  }
}
