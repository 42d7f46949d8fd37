package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A table of orders in one new database, and another new database to copy it to. */
final class Orders {
  /** Rows take about a kilobyte, so that a cap in kilobytes a second is one in rows a second. */
  private static final String COLUMNS = "id bigint NOT NULL, amount numeric(12, 2), note text";

  final Database source = TestServers.postgres().createDatabase();
  final Database sink;

  private Orders(PostgresServer sinkServer, int rows) throws SQLException {
    sink = sinkServer.createDatabase();
    source.execute(
        "CREATE TABLE orders (" + COLUMNS + ")",
        "INSERT INTO orders SELECT n, n * 1.25, repeat(md5(n::text), 31) FROM generate_series(1, "
            + rows
            + ") n",
        "ANALYZE orders");
  }

  static Orders keyless(int rows) throws SQLException {
    return new Orders(TestServers.postgres(), rows);
  }

  static Orders keyed(int rows) throws SQLException {
    return keyed(rows, TestServers.postgres());
  }

  static Orders keyed(int rows, PostgresServer sinkServer) throws SQLException {
    Orders orders = new Orders(sinkServer, rows);
    orders.source.execute("ALTER TABLE orders ADD PRIMARY KEY (id)");
    return orders;
  }

  /** With no key in the sink, a chunk that landed twice would show as rows. */
  Orders intoKeylessSink() throws SQLException {
    sink.execute("CREATE TABLE orders (" + COLUMNS + ")");
    return this;
  }

  ObjectNode job(int chunkRows) {
    ObjectNode job = Api.JSON.createObjectNode().put("chunkRows", chunkRows);
    job.set("source", endpoint(source).put("table", "orders"));
    job.set("sink", endpoint(sink));
    return job;
  }

  /** Two chunks at a time, each of 1,000 rows and about two seconds. */
  ObjectNode slowJob() {
    return job(1000).put("jobs", 2).put("bandwidthThrottling", 500).put("fetchSize", 100);
  }

  private static ObjectNode endpoint(Database database) {
    boolean shared = database.password().equals(TestServers.postgres().password());
    return Api.JSON
        .createObjectNode()
        .put("connect", database.url())
        .put("user", database.user())
        .put("password", shared ? Fleet.PASSWORD_REFERENCE : database.password());
  }

  void assertCopied() throws SQLException {
    assertThat(checksum(sink, "orders")).isEqualTo(checksum(source, "orders"));
    assertNothingLeft();
  }

  /** No staging table, and no row in the ledger. */
  void assertNothingLeft() throws SQLException {
    List<String> own =
        column(
            sink, "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname LIKE 'rowferry%'");
    assertThat(own).noneMatch(table -> table.startsWith("rowferry_stage_"));
    for (String table : own) {
      assertThat(column(sink, "SELECT t::text FROM " + table + " t")).as(table).isEmpty();
    }
  }

  /** For each transaction that wrote to the sink: its id, and which rows it wrote. */
  List<String> commits() throws SQLException {
    return column(
        sink,
        "SELECT concat_ws(' ', xmin::text, min(id), max(id), count(*)) FROM orders GROUP BY xmin::text");
  }

  static String checksum(Database database, String relation) throws SQLException {
    return column(
            database,
            "SELECT concat(count(*), ' ', md5(string_agg(md5(t::text), '' ORDER BY t.id))) FROM "
                + relation
                + " t")
        .get(0);
  }

  static List<String> column(Database database, String query) throws SQLException {
    try (Connection connection = database.connect();
        ResultSet rows = connection.createStatement().executeQuery(query)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }
}
