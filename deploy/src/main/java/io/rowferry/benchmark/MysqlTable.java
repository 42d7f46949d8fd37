package io.rowferry.benchmark;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.MariadbServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.Programs;
import java.util.List;

/** The orders in a MySQL or MariaDB server of their own. {@code client} names its command. */
record MysqlTable(DatabaseServer server, String client, Database database)
    implements ScenarioEndpoint {
  private static final String CHECKSUM =
      """
      SELECT concat(count(*), ' ', sum(CAST(conv(left(sha2(concat_ws('|', id, customer_id, status, amount,
        CAST(coalesce(weight * 16, -1) AS SIGNED), paid, ordered_on, updated_at, reference, coalesce(note, '-')), 256), 8), 16, 10) AS UNSIGNED)))
      FROM orders""";

  /** With the server's default durability, its binary log included. */
  static MysqlTable inMysql(BenchmarkServers servers) {
    return create(
        servers,
        MysqlServer.start("innodb-buffer-pool-size=2G", "innodb-redo-log-capacity=1G"),
        "mysql");
  }

  static MysqlTable inMariadb(BenchmarkServers servers) {
    return create(
        servers,
        MariadbServer.start("innodb-buffer-pool-size=1G", "innodb-log-file-size=1G"),
        "mariadb");
  }

  private static MysqlTable create(BenchmarkServers servers, DatabaseServer server, String client) {
    servers.closeLater(server::close);
    MysqlTable table = new MysqlTable(server, client, server.createDatabase());
    table.run(OrdersDataset.CREATE.replace("timestamp(6)", "datetime(6)") + " CHARSET utf8mb4");
    return table;
  }

  /** The client, in this database. */
  ProcessBuilder command(String... arguments) {
    ProcessBuilder command =
        server.client(client, "--default-character-set=utf8mb4", "--database=" + database.name());
    command.command().addAll(List.of(arguments));
    return command;
  }

  @Override
  public String checksum() {
    return run(CHECKSUM);
  }

  @Override
  public void reset() {
    run("TRUNCATE orders");
  }

  @CanIgnoreReturnValue
  String run(String sql) {
    return Programs.run(command("-NB", "-e", sql)).strip();
  }
}
