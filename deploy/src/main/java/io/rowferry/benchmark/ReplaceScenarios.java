package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Replacing the rows of a filled table, compared with loading the same table when it is empty. */
final class ReplaceScenarios {
  private static final List<String> DEPENDENTS =
      List.of(
          "CREATE VIEW open_orders AS SELECT id, amount FROM orders WHERE status = 'open'",
          "CREATE TABLE refunds (id bigint PRIMARY KEY, order_id bigint NOT NULL, FOREIGN KEY (order_id) REFERENCES orders (id))");

  private ReplaceScenarios() {}

  static Scenario postgres(BenchmarkServers servers, boolean dependents) {
    PostgresTable sink = servers.sinkOrders();
    return scenario(
        servers,
        "PostgreSQL",
        OrdersDataset.portable(sink),
        dependents,
        sink::run,
        List.of("TRUNCATE orders CASCADE", "CHECKPOINT"),
        List.of("VACUUM ANALYZE", "CHECKPOINT"));
  }

  static Scenario mysql(BenchmarkServers servers, boolean dependents) {
    MysqlTable sink = MysqlTable.inMysql(servers);
    return scenario(
        servers,
        "MySQL",
        sink,
        dependents,
        sink::run,
        List.of(
            "SET foreign_key_checks = 0; TRUNCATE orders"
                + (dependents ? "; TRUNCATE refunds" : "")),
        List.of("ANALYZE TABLE orders"));
  }

  /**
   * The old rows are loaded outside the timing. One of them is then changed, so that the checksum
   * would show a run that left them in place.
   *
   * @param maintenance what the server would have done since the old rows were loaded
   */
  private static Scenario scenario(
      BenchmarkServers servers,
      String engine,
      ScenarioEndpoint table,
      boolean dependents,
      Consumer<String> sql,
      List<String> emptying,
      List<String> maintenance) {
    if (dependents) {
      DEPENDENTS.forEach(sql);
    }
    ScenarioEndpoint source = OrdersDataset.portable(servers.sourceOrders());
    ScenarioEndpoint sink =
        new EndpointVariant(table.database(), table::checksum, () -> emptying.forEach(sql));
    Path job = servers.ordersJob(source, sink);
    Contender copy = servers.commandLine(job);
    Contender replacing =
        new Contender(
            "replacing a filled table",
            false,
            () -> {
              servers.copy(job);
              sql.accept("UPDATE orders SET status = 'old' WHERE id = 1");
              if (dependents) {
                sql.accept("INSERT INTO refunds SELECT id, id FROM orders WHERE id % 100 = 0");
              }
              maintenance.forEach(sql);
              return copy.copy().get();
            });
    return new Scenario(
        "PostgreSQL to %s, %s: %s, %d at once"
            .formatted(
                engine,
                dependents
                    ? "with a view and a foreign key on the table"
                    : "with nothing that depends on the table",
                NumberFormats.count(servers.rows(), "row"),
                servers.jobs()),
        source,
        sink,
        List.of(new Contender("loading an empty table", false, copy.copy()), replacing));
  }
}
