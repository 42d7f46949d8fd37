package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedJobTest {
  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  @BeforeEach
  void startWorker() {
    fleet.oneWorker();
  }

  @Test
  void aJobThatWasReadCanBeSentBackAndKeepsItsSecretOnlyForTheSameAddress() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20);
    ObjectNode replication = orders.job(1000);
    replication.withObjectProperty("source").put("password", orders.source.password());
    api.post(
            "/api/jobs",
            json(
                "name",
                "edited",
                "replication",
                replication,
                "schedule",
                json("cron", "0 0 1 1 *")))
        .expect(201);
    api.post("/api/jobs", json("name", "Edited", "replication", replication))
        .expectProblem(409, "already a job named 'edited'");

    ObjectNode read = (ObjectNode) api.get("/api/jobs/edited").expect(200);
    assertThat(read.at("/replication/source/password").asText()).isEqualTo("***");
    read.withObject("/replication/source").put("where", "id <= 7");
    api.put("/api/jobs/edited", read).expect(200);
    assertThat(api.get("/api/audit?subject=edited&limit=1").body().at("/entries/0/detail").asText())
        .isEqualTo("replication.source.where");
    assertThat(
            api.post("/api/jobs/edited/plan", "")
                .expect(200)
                .at("/tables/0/columns/1/sink")
                .asText())
        .isEqualTo("amount");
    assertThat(TestTables.names(orders.sink)).isEmpty();

    String id =
        api.post("/api/jobs/edited/run", "", "Idempotency-Key", "today")
            .expect(202)
            .path("id")
            .asText();
    api.awaitEnd(id, "COMPLETED");
    assertThat(
            api.post("/api/jobs/edited/run", "", "Idempotency-Key", "today")
                .expect(202)
                .path("id")
                .asText())
        .isEqualTo(id);
    assertThat(api.get("/api/jobs/edited/history").body().findValuesAsText("id"))
        .containsExactly(id);
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "(SELECT * FROM orders WHERE id <= 7)"));

    api.post("/api/plans?job=edited", read.get("replication")).expect(200);
    read.withObject("/replication/source").put("connect", orders.sink.url());
    api.put("/api/jobs/edited", read).expectProblem(400, "Send the secret itself");
    api.delete("/api/jobs/edited").expect(204);
  }

  @Test
  void aRetryTakesAConnectionAsItIsNowAndNoChangeOfOneBreaksASavedJob(@TempDir Path folder)
      throws Exception {
    Database sink = TestServers.postgres().createDatabase();
    ObjectNode connection =
        json(
            "name",
            "corrected",
            "connect",
            sink.url(),
            "user",
            sink.user(),
            "password",
            sink.password());
    api.post(
            "/api/connections",
            connection.deepCopy().set("parameters", json("options", "-c unknown=1")))
        .expect(201);
    api.post(
            "/api/connections",
            json(
                "name",
                "file",
                "connect",
                "file:" + Files.writeString(folder.resolve("ids.csv"), "id\n7\n")))
        .expect(201);
    api.post(
            "/api/jobs",
            json(
                "name",
                "from-file",
                "replication",
                json(
                    "source", json("connection", "file"), "sink", json("connection", "corrected"))))
        .expect(201);
    String id = api.post("/api/jobs/from-file/run", "").expect(202).path("id").asText();
    String first = api.awaitEnd(id, "FAILED").path("execution").asText();

    api.put("/api/connections/corrected", connection).expect(200);
    api.put("/api/connections/file", json("connect", sink.url()))
        .expectProblem(409, "'from-file' would no longer work");
    api.post("/api/replications/" + id + "/retry?execution=" + first, "").expect(202);

    api.awaitEnd(id, "COMPLETED");
    assertThat(TestTables.column(sink, "SELECT id FROM ids")).containsExactly("7");
    api.post("/api/replications/" + id + "/retry?execution=" + first, "")
        .expectProblem(409, "later run");
  }

  @Test
  void jobsArePagedAndFilteredAndABadOneNamesItsField() throws Exception {
    ObjectNode replication = OrdersFixture.keyed(1).jobByName(api, "paged");
    Stream.of("paged-c", "paged-a", "paged-b")
        .forEach(
            name ->
                api.post("/api/jobs", json("name", name, "replication", replication)).expect(201));

    JsonNode first = api.get("/api/jobs?search=PAGED&limit=2").body();
    JsonNode second =
        api.get("/api/jobs?connection=paged-sink&limit=2&page=" + first.path("next").asText())
            .body();
    assertThat(first.findValuesAsText("name")).containsExactly("paged-a", "paged-b");
    assertThat(second.findValuesAsText("name")).containsExactly("paged-c");
    assertThat(second.has("next")).isFalse();

    Map.of(
            "schedule.cron",
            json(
                "name",
                "bad",
                "replication",
                replication,
                "schedule",
                json("cron", "0 0 12 L * ?")),
            "schedule.timeZone",
            json(
                "name",
                "bad",
                "replication",
                replication,
                "schedule",
                json("cron", "@daily", "timeZone", "+02:00")),
            "replication.sink.connection",
            json(
                "name",
                "bad",
                "replication",
                replication.deepCopy().set("sink", json("connection", "unsaved"))),
            "replication",
            json("name", "bad"),
            "name",
            json("name", "../bad", "replication", replication))
        .forEach(
            (field, job) ->
                assertThat(api.post("/api/jobs", job).expect(400).path("field").asText())
                    .isEqualTo(field));
    api.get("/api/jobs/bad").expect(404);
  }

  @Test
  void submitRunsFlagsOnTheWorkersOnceForAKeyAndReportsAFailure(@TempDir Path folder)
      throws Exception {
    Database sink = TestServers.postgres().createDatabase();
    api.connect("submitted", sink);
    Files.writeString(folder.resolve("codes.csv"), "id,code\n1,007\n2,x\n");
    String[] flags = {
      "--source-connect=file:codes.csv",
      "--sink-connection=submitted",
      "--mode=append",
      "--idempotency-key=codes"
    };

    for (int repeat = 0; repeat < 2; repeat++) {
      Product.Outcome outcome = submit(folder, flags);
      assertThat(outcome.out()).as(outcome.err()).startsWith("Copied 2 rows");
    }
    assertThat(TestTables.column(sink, "SELECT code FROM codes ORDER BY id"))
        .containsExactly("007", "x");

    Product.Outcome failed =
        submit(folder, "--source-connect=file:absent.csv", "--sink-connection=submitted");
    assertThat(failed.exitCode()).isOne();
    assertThat(failed.err()).contains("absent.csv");
  }

  @Test
  void theCommandLineTellsAWebhookToo(@TempDir Path folder) throws Exception {
    try (WebhookReceiver receiver = new WebhookReceiver()) {
      ObjectNode job =
          OrdersFixture.keyed(3).job(1000).set("webhook", json("onSuccess", receiver.url("/good")));
      assertThat(Product.run(JobRequests.command(folder, job)).exitCode()).isZero();
      assertThat(receiver.calls)
          .extracting(call -> call.body().at("/result/rows").asInt())
          .containsExactly(3, 3);
    }
  }

  private Product.Outcome submit(Path folder, String... flags) throws Exception {
    ProcessBuilder command =
        Product.command(folder, "submit", "--api=" + api.base).directory(folder.toFile());
    command.command().addAll(List.of(flags));
    command.environment().put("ROWFERRY_API_PASSWORD", Fleet.ADMIN_PASSWORD);
    return Product.run(command);
  }
}
