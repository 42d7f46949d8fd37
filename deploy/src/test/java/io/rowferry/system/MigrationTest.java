package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A migration as its users reach it: by the packaged command line and the API. */
class MigrationTest {
  private static final String ROUTE = "/api/migrations";

  @TempDir Path folder;

  @Test
  void theCommandLineAssessesMigratesAndWritesTheReport() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(3000);
    orders.source.execute("CREATE VIEW large AS SELECT id FROM orders WHERE id > 2998");
    orders.sink.execute("CREATE TABLE large (id int)");
    ObjectNode document = whole(orders.job(1000));

    Product.Outcome assessed = rowferry(document, "assess");
    assertThat(assessed.exitCode()).as(assessed.err()).isEqualTo(3);
    assertThat(assessed.out()).contains("The target already has", "public.large");
    assertThat(assessed.err()).contains("checking its values");
    Path reports = folder.resolve("report");
    Product.Outcome refused = rowferry(document, "migrate", "--report-dir", reports.toString());
    assertThat(refused.exitCode()).isOne();
    assertThat(refused.err()).doesNotContain("checking its values");
    assertThat(reports.resolve("report.json"))
        .content()
        .contains("\"FAILED\"", "public.large")
        .doesNotContain(orders.source.password());
    assertThat(reports.resolve("report.html")).content().contains("did not finish", "public.large");
    assertThat(reports.resolve("manual.sql")).content().contains("not known yet");

    orders.sink.execute("DROP TABLE large");
    Product.Outcome migrated =
        rowferry(document, "migrate", "--json", "--report-dir", reports.toString());

    assertThat(migrated.exitCode()).as(migrated.out() + migrated.err()).isZero();
    JsonNode report = ApiClient.JSON.readTree(migrated.out());
    assertThat(report.at("/summary/verification/found/sourceRows").asInt()).isEqualTo(3000);
    assertThat(ApiClient.JSON.readTree(reports.resolve("report.json").toFile())).isEqualTo(report);
    assertThat(reports.resolve("report.html"))
        .content()
        .contains("The migration is complete.", "public.large");
    assertThat(reports.resolve("manual.sql")).content().contains("No object needs manual work.");
    assertThat(TestTables.column(orders.sink, "SELECT id FROM large ORDER BY id"))
        .containsExactly("2999", "3000");
  }

  @Test
  @Tag("long")
  void aKilledMigrationKeepsItsFinishedChunks() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000);
    Path log = folder.resolve("log");
    Process killed =
        JobRequests.command(folder, whole(orders.slowJob()), "migrate", "-v")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Fleet.patiently().until(() -> !killed.isAlive() || Fleet.read(log).contains("Copied "));
      assertThat(killed.isAlive()).as(Fleet.read(log)).isTrue();
    } finally {
      killed.destroyForcibly().waitFor();
    }
    List<String> finished = orders.commits();

    Product.Outcome continued = rowferry(whole(orders.job(1000)), "migrate");

    assertThat(continued.exitCode()).as(continued.err()).isZero();
    assertThat(continued.err()).contains("Continuing the unfinished migration", "Resuming after");
    assertThat(finished).isNotEmpty().isSubsetOf(orders.commits());
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
  }

  @Test
  void theApiAssessesAndMigratesWithAReportThatIsLargerThanAPayload() throws Exception {
    Fleet fleet = Fleet.shared();
    fleet.oneWorker();
    ApiClient user = fleet.api.newUser("migrator");
    OrdersFixture orders = OrdersFixture.keyed(3000);
    String noise =
        TestTables.column(
                orders.source,
                "SELECT string_agg(md5(n::text), '') FROM generate_series(1, 8000) n")
            .get(0);
    orders.source.execute(
        "CREATE FUNCTION noise() RETURNS text LANGUAGE sql AS $$SELECT '" + noise + "'$$");
    ObjectNode document =
        whole(orders.jobByName(fleet.api, "migrated", "migrator")).put("chunkRows", 1000);

    String assessment = start(user, ROUTE + "/assess", document);
    assertThat(awaitEnd(user, assessment, "COMPLETED").path("assessment").asBoolean()).isTrue();
    assertThat(TestTables.names(orders.sink)).isEmpty();

    String id = start(user, ROUTE, document, "Idempotency-Key", "once");
    assertThat(start(user, ROUTE, document, "Idempotency-Key", "once")).isEqualTo(id);
    JsonNode status = awaitEnd(user, id, "COMPLETED");

    assertThat(status.path("verdict").asText()).isEqualTo("OK");
    assertThat(status.path("rows").asInt()).isEqualTo(3000);
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
    assertThat(
            user.get(ROUTE + "/" + id + "/report.json")
                .expect(200)
                .at("/summary/load/rows")
                .asInt())
        .isEqualTo(3000);
    ApiClient.Reply page = user.get(ROUTE + "/" + assessment + "/report.html");
    assertThat(page.contentType()).startsWith("text/html");
    assertThat(page.text()).contains(noise);
    assertThat(user.get(ROUTE + "/" + id + "/manual.sql").text())
        .contains("No object needs manual work.");
    fleet.api.newUser("bystander").get(ROUTE + "/" + id + "/report.json").expect(403);
    Fleet.patiently()
        .untilAsserted(
            () ->
                assertThat(user.get(ROUTE).expect(200).findValuesAsText("id"))
                    .contains(id, assessment));
    user.get(ROUTE + "?page=*").expect(400);
    user.post(ROUTE, whole(orders.job(1000))).expect(403);
    assertThat(fleet.api.get("/api/audit").text()).contains("migration.start", "migration.assess");
    assertThat(fleet.temporal("workflow", "show", "--workflow-id", id, "--detailed"))
        .doesNotContain(orders.source.password());
  }

  @Test
  @Tag("long")
  void aCancelledMigrationIsContinuedByItsDocument() throws Exception {
    Fleet fleet = Fleet.shared();
    fleet.oneWorker();
    ApiClient api = fleet.api;
    OrdersFixture orders = OrdersFixture.keyed(20_000);
    String id = start(api, ROUTE, whole(orders.slowJob()));
    Fleet.patiently()
        .until(
            () -> api.get(ROUTE + "/" + id).body(),
            now -> now.path("rows").asInt() > 3000 || ApiClient.hasEnded(now));

    api.post(ROUTE + "/" + id + "/cancel", "").expect(202);
    awaitEnd(api, id, "CANCELED");
    api.get(ROUTE + "/" + id + "/report.json").expect(409);
    List<String> finished = orders.commits();
    awaitEnd(api, start(api, ROUTE, whole(orders.job(1000))), "COMPLETED");

    assertThat(finished).isNotEmpty().isSubsetOf(orders.commits());
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
  }

  @Test
  @Tag("long")
  void twoWorkersShareAMigrationWhoseChunksNeedAChildWorkflow() throws Exception {
    Fleet fleet = Fleet.shared();
    fleet.oneWorker();
    fleet.addWorker(Map.of());
    OrdersFixture orders = OrdersFixture.keyed(3000);
    orders.source.execute("CREATE VIEW large AS SELECT id FROM orders WHERE id > 2999");

    String id = start(fleet.api, ROUTE, whole(orders.job(6)));

    JsonNode status = awaitEnd(fleet.api, id, "COMPLETED");
    assertThat(status.path("verdict").asText()).isEqualTo("OK");
    assertThat(status.at("/result/verification/found/snapshotLost").asBoolean(true)).isFalse();
    assertThat(fleet.temporal("workflow", "show", "--workflow-id", id))
        .contains("ChildWorkflowExecutionCompleted");
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
    assertThat(TestTables.column(orders.sink, "TABLE large")).containsExactly("3000");
  }

  private static ObjectNode whole(ObjectNode job) {
    job.withObjectProperty("source").remove("table");
    return job;
  }

  private static String start(ApiClient api, String route, JsonNode document, String... headers) {
    return api.post(route, document, headers).expect(202).path("id").asText();
  }

  private static JsonNode awaitEnd(ApiClient api, String id, String expected) {
    JsonNode status =
        Fleet.patiently().until(() -> api.get(ROUTE + "/" + id).body(), ApiClient::hasEnded);
    assertThat(status.path("status").asText()).as(status.toString()).isEqualTo(expected);
    return status;
  }

  private Product.Outcome rowferry(ObjectNode document, String... arguments) throws Exception {
    return Product.run(JobRequests.command(folder, document, arguments));
  }
}
