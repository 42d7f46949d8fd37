package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.ConnectionLimit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A database's cap on connections, across runs and workers. */
@Tag("long")
class ConnectionLimitTest {
  private static final int CAP = 10;

  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  /**
   * PostgreSQL enforces the limit for the test, by refusing any further connection of this account.
   */
  @Test
  void runsShareACapAndATerminatedOneGivesItsPartBack() throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(12_000);
    String account = "capped_" + orders.source.name();
    orders.source.execute(
        "CREATE ROLE " + account + " LOGIN PASSWORD 'capped' CONNECTION LIMIT " + CAP,
        "GRANT SELECT ON orders TO " + account);
    api.post(
            "/api/connections",
            ApiClient.json(
                "name",
                "capped",
                "connect",
                orders.source.url(),
                "user",
                account,
                "password",
                "capped",
                "maxConnections",
                CAP))
        .expect(201);

    String doomed = api.submit(job(orders, "doomed").put("bandwidthThrottling", 20));
    Fleet.patiently()
        .until(
            () ->
                api.status(doomed).at("/chunks/running").asInt() > ConnectionLimit.RESERVED_CHUNKS);
    fleet.temporal("workflow", "terminate", "--workflow-id", doomed);
    List<String> runs =
        Stream.of("a", "b", "c")
            .map(table -> api.submit(job(orders, table).put("verify", true)))
            .toList();

    Fleet.patiently().until(() -> api.status(runs.get(2)).path("phase").asText().equals("WAITING"));
    runs.forEach(
        id ->
            assertThat(api.awaitEnd(id, "COMPLETED").at("/result/verification/equal").asBoolean())
                .isTrue());
    assertThat(TestTables.checksum(orders.sink, "c"))
        .isEqualTo(TestTables.checksum(orders.source, "orders"));
    assertThat(fleet.logs()).doesNotContain("too many connections");
    assertThat(
            TestTables.column(
                orders.source,
                "SELECT pid FROM pg_stat_activity WHERE usename = '" + account + "'"))
        .isEmpty();
  }

  private static ObjectNode job(OrdersFixture orders, String table) {
    return ApiClient.json(
        "source",
        ApiClient.json("connection", "capped", "table", "orders"),
        "sink",
        StreamRequests.endpoint(orders.sink).put("table", table),
        "jobs",
        12,
        "chunkRows",
        500,
        "bandwidthThrottling",
        2000,
        "fetchSize",
        100);
  }
}
