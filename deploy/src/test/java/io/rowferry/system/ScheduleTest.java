package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.Ports;
import io.rowferry.servers.TestServers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  @BeforeEach
  void startWorker() {
    fleet.oneWorker();
  }

  @Test
  void anIncrementalJobFiresOnWhileTheApiIsDownAndItsRunsOutliveTemporals() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(300);
    ObjectNode replication = orders.jobByName(api, "nightly").put("mode", "incremental");
    replication.set("incremental", json("watermarkColumn", "id", "lookback", 0));
    api.post(
            "/api/jobs",
            json(
                "name",
                "nightly",
                "replication",
                replication,
                "schedule",
                json("cron", "0/4 * * * * ?", "timeZone", "Asia/Tokyo")))
        .expect(201);
    patiently().until(() -> completed("nightly"), runs -> !runs.isEmpty());

    fleet.killApi();
    try {
      orders.source.execute(
          "INSERT INTO orders SELECT n, 0.5, 'later' FROM generate_series(301, 307) n");
      patiently().until(() -> TestTables.checksum(orders.sink, "orders").startsWith("307 rows"));
    } finally {
      fleet.startApi();
    }
    api.post("/api/jobs/nightly/pause", "").expect(200);

    // A busy Temporal may turn the first attempt away.
    patiently()
        .until(
            () ->
                api.get("/api/jobs/nightly")
                    .body()
                    .at("/schedule/pending")
                    .asText()
                    .equals("false"));
    assertThat(described("nightly").at("/schedule/state/paused").asBoolean()).isTrue();
    // Each later run also reads the row at the watermark again.
    List<JsonNode> runs =
        patiently()
            .until(
                () -> completed("nightly"),
                all -> all.stream().anyMatch(run -> run.path("rows").asLong() == 8));
    assertThat(runs)
        .filteredOn(run -> run.path("rows").asLong() > 1)
        .extracting(run -> run.path("rows").asLong(), run -> run.path("startedBy").asText())
        .containsOnly(tuple(8L, "schedule"), tuple(300L, "schedule"));
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));

    api.delete("/api/connections/nightly-source").expectProblem(409, "nightly");
    api.delete("/api/jobs/nightly").expect(204);
    assertThat(api.get("/api/audit?subject=nightly").body().path("entries"))
        .extracting(
            entry ->
                entry.path("user").asText()
                    + " "
                    + entry.path("action").asText()
                    + " "
                    + entry.path("subject").asText())
        .containsExactly(
            "admin job.delete nightly",
            "admin job.pause nightly",
            "admin job.create nightly",
            "admin connection.create nightly-sink",
            "admin connection.create nightly-source");
    assertThat(exists("nightly")).isFalse();

    String first = runs.get(runs.size() - 1).path("id").asText();
    fleet.temporal("workflow", "delete", "--workflow-id", first);
    patiently()
        .until(
            () ->
                Product.run(fleet.temporal.client("workflow", "describe", "--workflow-id", first))
                        .exitCode()
                    != 0);
    assertThat(api.status(first).at("/result/tables/0/rows").asLong()).isEqualTo(300);
    assertThat(completed("nightly")).extracting(run -> run.path("id").asText()).contains(first);
  }

  @Test
  @Tag("long")
  void aChangeMadeWithoutTemporalArrivesThroughAnotherReplicaAndDriftIsRepaired() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10);
    ObjectNode job =
        json(
            "name",
            "yearly",
            "replication",
            orders.jobByName(api, "yearly"),
            "schedule",
            json("cron", "@yearly"));
    try (Fleet.Replica cutOff =
        fleet.addApi(Map.of("TEMPORAL_ADDRESS", Ports.HOST + ":" + Ports.free()))) {

      cutOff.api().get("/actuator/health/readiness").expect(200);
      cutOff.api().send("POST", "/api/jobs", job.toString(), api.token()).expect(201);
    }
    patiently().until(() -> exists("yearly"));
    JsonNode wanted = described("yearly").at("/schedule/spec");

    fleet.temporal("schedule", "toggle", "--schedule-id", "rowferry-yearly", "--pause");
    patiently().until(() -> api.get("/api/jobs/yearly").body().at("/schedule/paused").asBoolean());
    fleet.temporal("schedule", "delete", "--schedule-id", "rowferry-yearly");
    patiently().until(() -> exists("yearly"));
    assertThat(described("yearly").at("/schedule/spec")).isEqualTo(wanted);
    assertThat(described("yearly").at("/schedule/state/paused").asBoolean()).isTrue();

    Database other = TestServers.postgres().createDatabase();
    api.put(
            "/api/connections/yearly-sink",
            json("connect", other.url(), "user", other.user(), "password", other.password()))
        .expect(200);
    assertThat(api.post("/api/jobs/yearly/resume", "").expect(200).at("/schedule/next/0").asText())
        .endsWith("-01-01T00:00:00Z");
    api.post("/api/jobs/yearly/trigger", "", "Idempotency-Key", "fire").expect(202);
    patiently().until(() -> completed("yearly").size() == 1);
    api.post("/api/jobs/yearly/trigger", "", "Idempotency-Key", "fire").expect(202);
    assertThat(described("yearly").at("/info/actionCount").asInt()).isOne();
    assertThat(TestTables.checksum(other, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
    api.delete("/api/jobs/yearly").expect(204);
  }

  @Test
  @Tag("long")
  void aCronWorkflowOfTheTemporalCommandUsesConnectionsTellsItsWebhookAndIsInTheHistory()
      throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(10);
    try (WebhookReceiver receiver = new WebhookReceiver()) {
      ObjectNode job = orders.jobByName(api, "by-cron");
      job.set(
          "webhook", json("onSuccess", receiver.url("/good"), "onFailure", receiver.url("/bad")));
      String id = fleet.startWithTemporal(job, "--cron", "@every 2s");
      patiently().until(() -> !receiver.calls.isEmpty());
      orders.assertCopied();
      orders.source.execute("DROP TABLE orders");
      JsonNode failed =
          patiently()
              .until(
                  () ->
                      api.get("/api/replications?status=failed&user=temporal&search=" + id)
                          .body()
                          .at("/replications/0"),
                  JsonNode::isObject);
      fleet.temporal("workflow", "terminate", "--workflow-id", id);

      assertThat(failed.path("cause").asText()).contains("orders");
      String execution =
          api.get("/api/replications?status=completed&search=" + id)
              .body()
              .at("/replications/0/execution")
              .asText();
      assertThat(api.status(id + "?execution=" + execution).at("/result/rows").asInt())
          .isEqualTo(10);
      assertThat(receiver.calls.get(1)).isEqualTo(receiver.calls.get(0));
      assertThat(receiver.calls)
          .extracting(call -> call.path() + " " + call.body().path("status").asText())
          .containsOnly("/good COMPLETED", "/bad FAILED");
    }
  }

  private List<JsonNode> completed(String job) {
    return api.get("/api/jobs/" + job + "/history?status=COMPLETED")
        .expect(200)
        .path("replications")
        .valueStream()
        .toList();
  }

  private boolean exists(String job) throws Exception {
    return Product.run(
                fleet.temporal.client("schedule", "describe", "--schedule-id", "rowferry-" + job))
            .exitCode()
        == 0;
  }

  private JsonNode described(String job) throws Exception {
    return ApiClient.JSON.readTree(
        fleet.temporal(
            "schedule", "describe", "--schedule-id", "rowferry-" + job, "--output", "json"));
  }
}
