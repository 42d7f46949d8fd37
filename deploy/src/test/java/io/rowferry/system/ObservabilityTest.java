package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static io.rowferry.system.Fleet.patiently;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.Jars;
import io.rowferry.servers.Ports;
import io.rowferry.servers.ServerProcess;
import io.rowferry.workflows.job.JsonDocuments;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An API and a worker of its own, which log JSON and report to a real Zipkin. */
class ObservabilityTest {
  private static final String PLANTED = "planted-Secret-4711";
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

  private static Fleet fleet;
  private static ServerProcess zipkinServer;
  private static ApiClient zipkin;
  private static Fleet.Replica replica;
  private static ServerProcess worker;
  private static ApiClient workerPort;

  @BeforeAll
  static void start() {
    fleet = Fleet.shared();
    int port = Ports.free();
    zipkinServer =
        new ServerProcess(
            "Zipkin",
            new Jars("target/zipkin.jar")
                .java(
                    "-XX:TieredStopAtLevel=1",
                    "-jar",
                    "target/zipkin.jar",
                    "--armeria.ports[0].ip=" + Ports.HOST,
                    "--armeria.ports[0].port=" + port,
                    "--armeria.ports[0].protocols[0]=http"),
            Path.of("target/zipkin.log"),
            "KILL",
            null);
    zipkin = new ApiClient(port);
    Map<String, String> settings =
        new HashMap<>(
            Map.of("ZIPKIN_URL", zipkin.base, "LOGGING_STRUCTURED_FORMAT_CONSOLE", "logstash"));
    replica = fleet.addApi(settings);
    fleet.killWorkers();
    int probes = Ports.free();
    settings.put("SERVER_PORT", "" + probes);
    worker = fleet.addWorker(settings);
    workerPort = new ApiClient(probes);
    zipkinServer.awaitReady(() -> Ports.answers(port));
  }

  @AfterAll
  static void stop() {
    Stream.of(zipkinServer, worker).filter(Objects::nonNull).forEach(ServerProcess::kill);
    Optional.ofNullable(replica).ifPresent(Fleet.Replica::close);
  }

  @Test
  void oneTraceLeadsFromTheRequestToEachChunksSqlAndTheLogsCarryItsId() throws Exception {
    ApiClient api = replica.api();
    OrdersFixture orders = OrdersFixture.keyed(3000);
    String id =
        api.post(
                "/api/replications",
                orders.job(1000),
                "traceparent",
                "00-" + TRACE + "-00f067aa0ba902b7-01")
            .expect(202)
            .path("id")
            .asText();
    JsonNode status = api.awaitEnd(id, "COMPLETED");
    int chunks = status.at("/chunks/total").asInt();

    patiently()
        .untilAsserted(
            () -> {
              Map<String, JsonNode> spans = new HashMap<>();
              zipkin
                  .send("GET", "/api/v2/trace/" + TRACE, "", null)
                  .expect(200)
                  .forEach(span -> spans.put(span.path("id").asText(), span));
              assertThat(spans.values())
                  .extracting(span -> span.path("name").asText())
                  .contains(
                      "runactivity:analyse",
                      "runactivity:prepare",
                      "runactivity:publish",
                      "runactivity:finish");
              assertThat(spans.values())
                  .filteredOn(span -> span.path("name").asText().endsWith(" chunk"))
                  .hasSize(2 * chunks)
                  .allSatisfy(
                      span -> {
                        assertThat(span.at("/tags/db.query.text").asText())
                            .matches("(SELECT|COPY) .*orders.*");
                        assertThat(
                                Stream.iterate(
                                        span,
                                        Objects::nonNull,
                                        child -> spans.get(child.path("parentId").asText()))
                                    .skip(1)
                                    .map(
                                        ancestor ->
                                            ancestor.at("/localEndpoint/serviceName").asText()
                                                + " "
                                                + ancestor.path("name").asText()))
                            .containsExactly(
                                "rowferry-worker runactivity:copychunk",
                                "rowferry-worker startactivity:copychunk",
                                "rowferry-worker runworkflow:replicationworkflow",
                                "rowferry-api startworkflow:replicationworkflow",
                                "rowferry-api http post /api/replications");
                      });
            });
    for (ServerProcess role : List.of(replica.process(), worker)) {
      assertThat(Fleet.read(role.log()).lines().map(JsonDocuments::tree))
          .anySatisfy(
              line ->
                  assertThat(
                          Stream.of("traceId", "WorkflowId", "RunId")
                              .map(field -> line.path(field).asText()))
                      .containsExactly(TRACE, id, status.path("execution").asText()));
    }
    assertThat(workerPort.send("GET", "/actuator/prometheus", "", null).text())
        .contains("rowferry_rows_total", "rowferry_chunks_seconds_count", "temporal_");
    assertThat(api.get("/actuator/prometheus").text())
        .containsPattern("rowferry_runs\\{status=\"COMPLETED\"} [1-9]");
    workerPort.send("GET", "/actuator/health/readiness", "", null).expect(200);
    assertThat(api.get("/api/workers").body().findValuesAsText("identity"))
        .anyMatch(identity -> identity.startsWith(worker.pid() + "@"));
  }

  @Test
  @Tag("long")
  void recordsGoToTheWorkersOwnFileByDefault() throws Exception {
    assertThat(replica.api().post("/api/etl/process", "[{\"id\": 1, \"amount\": 1.005}]").text())
        .isEqualTo("Processed: 1\n");
    assertThat(
            TestTables.column(
                new Database("", "jdbc:sqlite:" + fleet.folder.resolve("processed.sqlite"), "", ""),
                "SELECT data FROM processed_data WHERE id = '1'"))
        .containsExactly("{\"id\":1,\"amount\":1.01}");
  }

  @Test
  void aPlantedPasswordIsInNoHistoryLogTraceReplyOrStoredFile() throws Exception {
    ApiClient api = replica.api();
    OrdersFixture orders = OrdersFixture.keyed(10);
    orders.source.execute("CREATE ROLE planted SUPERUSER LOGIN PASSWORD '" + PLANTED + "'");
    List<ApiClient.Reply> replies = new ArrayList<>();
    replies.add(api.post("/auth/signup", json("username", "planter", "password", PLANTED)));
    replies.add(
        api.send(
            "POST",
            "/auth/signin",
            json("username", PLANTED, "password", PLANTED).toString(),
            null));
    replies.add(
        api.post("/api/connections", "{\"name\": \"broken\", \"password\": " + PLANTED + "}"));
    Map.of(
            "in-field",
            json("connect", orders.source.url(), "password", PLANTED),
            "in-url",
            json("connect", orders.sink.url() + "?password=" + PLANTED),
            "in-parameter",
            json("connect", orders.sink.url(), "parameters", json("password", PLANTED + "-wrong")))
        .forEach(
            (name, connection) -> {
              replies.add(
                  api.post(
                      "/api/connections", connection.put("name", name).put("user", "planted")));
              ApiClient.Reply tested = api.post("/api/connections/" + name + "/test", "");
              assertThat(tested.expect(200).path("ok").asBoolean())
                  .isEqualTo(!name.equals("in-parameter"));
              replies.addAll(List.of(tested, api.get("/api/connections/" + name + "/tables")));
            });
    try (WebhookReceiver receiver = new WebhookReceiver()) {
      ObjectNode job =
          json(
              "source",
              json("connection", "in-field", "table", "orders"),
              "sink",
              json("connection", "in-url"),
              "hashKey",
              PLANTED,
              "webhook",
              json("onSuccess", receiver.url("/" + PLANTED).replace("//", "//" + PLANTED + "@")));
      replies.add(
          api.post(
              "/api/jobs",
              json("name", "planted", "replication", job, "schedule", json("cron", "@yearly"))));
      replies.add(api.post("/api/jobs/planted/plan", ""));
      String good = api.post("/api/jobs/planted/run", "").expect(202).path("id").asText();
      api.awaitEnd(good, "COMPLETED");
      assertThat(receiver.calls).extracting(WebhookReceiver.Call::path).containsOnly("/" + PLANTED);
      job.set(
          "sink",
          json("connect", orders.sink.url(), "user", "planted", "password", PLANTED + "-wrong"));
      String bad =
          api.post("/api/replications", job, "Idempotency-Key", "planted")
              .expect(202)
              .path("id")
              .asText();
      api.awaitEnd(bad, "FAILED");
      Stream.of(
              "replications",
              "replications/" + good,
              "replications/" + bad,
              "jobs",
              "connections",
              "users",
              "audit?limit=500")
          .forEach(route -> replies.add(api.get("/api/" + route)));
      replies.add(api.get("/actuator/prometheus"));
      replies.add(
          patiently()
              .until(
                  () -> zipkin.send("GET", "/api/v2/traces?limit=1000", "", null),
                  traces ->
                      traces.text().contains(bad)
                          && traces.text().contains("runactivity:abandon")));
      assertThat(
              fleet.temporal("workflow", "show", "--workflow-id", good, "--detailed")
                  + fleet.temporal("schedule", "describe", "--schedule-id", "rowferry-planted"))
          .contains("${sealed:v1:")
          .doesNotContain(PLANTED);
    }
    api.delete("/api/jobs/planted").expect(204);

    assertThat(replies + fleet.logs()).doesNotContain(PLANTED, Fleet.ADMIN_PASSWORD);
    // Temporal's own file holds every history, the connection tests' among them.
    for (Path folder : List.of(fleet.folder, fleet.temporal.process().log().getParent())) {
      try (Stream<Path> files = Files.walk(folder)) {
        String stored = files.filter(Files::isRegularFile).map(Fleet::read).collect(joining());
        assertThat(
                List.of(
                    stored.contains("in-parameter"),
                    stored.contains(PLANTED),
                    stored.contains(Fleet.ADMIN_PASSWORD)))
            .as(folder.toString())
            .containsExactly(true, false, false);
      }
    }
  }
}
