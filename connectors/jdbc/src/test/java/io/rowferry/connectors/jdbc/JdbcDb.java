package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;
import static org.awaitility.Awaitility.await;

import io.rowferry.servers.Ports;
import io.rowferry.testkit.TestStore;
import java.net.InetAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.derby.drda.NetworkServerControl;
import org.h2.tools.Server;

/** An empty database of an engine that has no connector of its own. Its server runs in this JVM. */
public record JdbcDb(String url) implements TestStore {
  private static final AtomicInteger MADE = new AtomicInteger();
  private static final String PASSWORD = "s3cret";

  private static final class H2 {
    static final int PORT = start();

    private static int start() {
      try {
        // The build sets h2.bindAddress.
        return Server.createTcpServer("-tcpPort", "0", "-tcpDaemon", "-ifNotExists")
            .start()
            .getPort();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /**
   * Derby speaks Db2's protocol and much of its SQL. It does not accept {@code java.time} values,
   * and it takes locks to read.
   */
  private static final class Derby {
    static final int PORT = start();

    private static int start() {
      System.setProperty("derby.system.home", "target/derby");
      System.setProperty("derby.locks.deadlockTimeout", "2");
      int port = Ports.free();
      try {
        NetworkServerControl server =
            new NetworkServerControl(InetAddress.getLoopbackAddress(), port);
        server.start(null);
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(server::ping);
        return port;
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  public static JdbcDb h2() {
    return new JdbcDb(
            "jdbc:h2:tcp://"
                + Ports.HOST
                + ":"
                + H2.PORT
                + "/mem:db"
                + MADE.incrementAndGet()
                + ";DB_CLOSE_DELAY=-1")
        .run();
  }

  public static JdbcDb derby() {
    String url =
        "jdbc:derby://" + Ports.HOST + ":" + Derby.PORT + "/memory:db" + MADE.incrementAndGet();
    new JdbcDb(url + ";create=true").run();
    return new JdbcDb(url);
  }

  @Override
  public Map<String, Object> endpoint() {
    return Map.of("connect", url, "user", "APP", "password", PASSWORD);
  }

  public JdbcDb run(String... statements) {
    try (Connection connection = DriverManager.getConnection(url, "APP", PASSWORD);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      return this;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each row's cells with bars between them, sorted. */
  public List<String> rows(String query) {
    try (Connection connection = DriverManager.getConnection(url, "APP", PASSWORD);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> cells = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          cells.add(requireNonNullElse(result.getString(column), "<null>"));
        }
        rows.add(String.join("|", cells));
      }
      return rows.stream().sorted().toList();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public List<String> leftovers() {
    List<String> tables =
        rows(
            url.contains("derby")
                ? "SELECT tablename FROM sys.systables"
                : "SELECT table_name FROM information_schema.tables");
    List<String> left =
        new ArrayList<>(
            tables.stream().filter(table -> table.startsWith("rowferry_stage")).toList());
    if (tables.contains("ROWFERRY_LEDGER")) {
      left.addAll(
          rows(
              "SELECT rowferry_scope, rowferry_kind FROM rowferry_ledger WHERE rowferry_scope <> 'watermarks'"));
    }
    return left;
  }
}
