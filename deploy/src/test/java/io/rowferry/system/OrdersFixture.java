package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.TestServers;
import java.sql.SQLException;
import java.util.List;

/** A table of orders in one new database, and another new database to copy it to. */
final class OrdersFixture {
  /**
   * Each row is about a kilobyte, so a limit in kilobytes per second is also a limit in rows per
   * second.
   */
  private static final String COLUMNS = "id bigint NOT NULL, amount numeric(12, 2), note text";

  final Database source = TestServers.postgres().createDatabase();
  final Database sink;

  private OrdersFixture(DatabaseServer sinkServer, int rows) throws SQLException {
    sink = sinkServer.createDatabase();
    source.execute(
        "CREATE TABLE orders (" + COLUMNS + ")",
        "INSERT INTO orders SELECT n, n * 1.25, repeat(md5(n::text), 31) FROM generate_series(1, "
            + rows
            + ") n",
        "ANALYZE orders");
  }

  static OrdersFixture keyless(int rows) throws SQLException {
    return new OrdersFixture(TestServers.postgres(), rows);
  }

  static OrdersFixture keyed(int rows) throws SQLException {
    return keyed(rows, TestServers.postgres());
  }

  static OrdersFixture keyed(int rows, DatabaseServer sinkServer) throws SQLException {
    OrdersFixture orders = new OrdersFixture(sinkServer, rows);
    orders.source.execute("ALTER TABLE orders ADD PRIMARY KEY (id)");
    return orders;
  }

  /** The sink has no key, so a chunk that was written twice would show as extra rows. */
  OrdersFixture intoKeylessSink() throws SQLException {
    sink.execute("CREATE TABLE orders (" + COLUMNS + ")");
    return this;
  }

  ObjectNode job(int chunkRows) {
    return JobRequests.ofTable("orders", source, sink).put("chunkRows", chunkRows);
  }

  /**
   * Saves both databases as connections, granted to these users, and returns a job that names them.
   */
  ObjectNode jobByName(ApiClient api, String stem, String... users) {
    api.connect(stem + "-source", source, users);
    api.connect(stem + "-sink", sink, users);
    return ApiClient.json(
        "source",
        ApiClient.json("connection", stem + "-source", "table", "orders"),
        "sink",
        ApiClient.json("connection", stem + "-sink"));
  }

  /** Two chunks at a time, each of 1,000 rows and about two seconds. */
  ObjectNode slowJob() {
    return job(1000).put("jobs", 2).put("bandwidthThrottling", 500).put("fetchSize", 100);
  }

  void assertCopied() throws SQLException {
    assertThat(TestTables.checksum(sink, "orders"))
        .isEqualTo(TestTables.checksum(source, "orders"));
    assertNothingLeft();
  }

  void assertNothingLeft() throws SQLException {
    TestTables.assertNothingLeft(sink);
  }

  /** For each transaction that wrote to the sink: its id, and which rows it wrote. */
  List<String> commits() throws SQLException {
    return TestTables.column(
        sink,
        "SELECT concat_ws(' ', xmin::text, min(id), max(id), count(*)) FROM orders GROUP BY xmin::text");
  }
}
