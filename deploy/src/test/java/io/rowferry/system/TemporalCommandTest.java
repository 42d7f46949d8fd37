package io.rowferry.system;

import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TemporalCommandTest {
  private final Fleet fleet = Fleet.shared();

  @BeforeEach
  void startWorker() {
    fleet.oneWorker();
  }

  @Test
  void oneDocumentServesRestTheCommandLineAndTemporalWhereItCanBeSearchedFor(@TempDir Path folder)
      throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(5000);
    ObjectNode job = orders.job(1000);

    fleet.api.awaitEnd(fleet.api.submit(job), "COMPLETED");
    orders.assertCopied();
    orders.sink.execute("DROP TABLE orders");

    assertThat(Product.run(JobRequests.command(folder, job)).out()).contains("5,000 rows");
    orders.assertCopied();
    orders.sink.execute("DROP TABLE orders");

    String id = fleet.startWithTemporal(job);

    JsonNode result =
        ApiClient.JSON.readTree(
            fleet.temporal("workflow", "result", "--workflow-id", id, "--output", "json"));
    assertThat(result.at("/result/rows").asLong()).isEqualTo(5000);
    orders.assertCopied();
    String query =
        "RowferryTable = 'orders' AND RowferrySink = '"
            + orders.sink.url().replace("jdbc:", "")
            + "'";
    patiently()
        .untilAsserted(
            () -> assertThat(fleet.temporal("workflow", "list", "--query", query)).contains(id));
  }

  @Test
  void aRunCanBeDescribedAndQueriedAndCancellingItStopsItsStatement() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(3000);
    orders.source.execute(
        "CREATE FUNCTION stuck(id bigint) RETURNS bigint LANGUAGE sql AS 'SELECT id FROM pg_sleep(CASE id WHEN 2900 THEN 3600 ELSE 0 END)'");
    ObjectNode job = orders.job(1000).put("jobs", 1);
    job.withObjectProperty("source").put("columns", "id, stuck(id) AS id_again");
    String sleepers =
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND query ILIKE '%stuck(%' AND state = 'active' AND pid <> pg_backend_pid()";
    String id = fleet.startWithTemporal(job);
    fleet.api.awaitChunks(id, 2);
    patiently()
        .until(
            () ->
                !TestTables.column(orders.source, sleepers + " AND wait_event = 'PgSleep'")
                    .isEmpty());

    assertThat(fleet.temporal("workflow", "describe", "--workflow-id", id))
        .contains("CopyChunk", "Hold");
    JsonNode progress =
        ApiClient.JSON
            .readTree(
                fleet.temporal(
                    "workflow",
                    "query",
                    "--workflow-id",
                    id,
                    "--name",
                    "progress",
                    "--output",
                    "json"))
            .at("/queryResult/0");
    assertThat(progress.path("phase").asText()).isEqualTo("COPYING");
    assertThat(progress.at("/done/rows").asLong()).isBetween(1L, 2899L);
    fleet.temporal("workflow", "cancel", "--workflow-id", id);

    fleet.api.awaitEnd(id, "CANCELED");
    patiently()
        .untilAsserted(() -> assertThat(TestTables.column(orders.source, sleepers)).isEmpty());
    orders.assertNothingLeft();
  }

  @Test
  @Tag("long")
  void tenThousandChunksCompleteInABoundedHistory() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(102_000).intoKeylessSink();

    String id = fleet.startWithTemporal(orders.job(10).put("jobs", 8));

    JsonNode status = fleet.api.awaitEnd(id, "COMPLETED", Duration.ofMinutes(30));
    assertThat(status.at("/chunks/done").asInt()).isGreaterThanOrEqualTo(10_000);
    orders.assertCopied();
    JsonNode described =
        ApiClient.JSON.readTree(
            fleet.temporal("workflow", "describe", "--workflow-id", id, "--output", "json"));
    assertThat(described.at("/workflowExecutionInfo/historyLength").asInt()).isBetween(1, 4000);
  }

  @Test
  @Tag("long")
  void aCronJobThatContinuesAsNewCopiesInFullAtEachFiring() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(9000).intoKeylessSink();

    String id =
        fleet.startWithTemporal(
            orders.job(10).put("jobs", 8).put("mode", "append"), "--cron", "@every 10s");

    patiently()
        .pollInterval(Duration.ofSeconds(2))
        .atMost(Duration.ofMinutes(10))
        .until(() -> count("WorkflowId = '" + id + "' AND ExecutionStatus = 'Completed'") == 2);
    fleet.temporal("workflow", "cancel", "--workflow-id", id);
    fleet.api.awaitEnd(id, "CANCELED");
    assertThat(
            count(
                "WorkflowId STARTS_WITH '"
                    + id
                    + "-chunks' AND ExecutionStatus = 'ContinuedAsNew'"))
        .isGreaterThanOrEqualTo(2);
    assertThat(TestTables.checksum(orders.sink, "orders"))
        .isEqualTo(TestTables.checksum(orders.source, "(TABLE orders UNION ALL TABLE orders)"));
  }

  private int count(String query) throws Exception {
    return ApiClient.JSON
        .readTree(fleet.temporal("workflow", "count", "--query", query, "--output", "json"))
        .path("count")
        .asInt();
  }
}
