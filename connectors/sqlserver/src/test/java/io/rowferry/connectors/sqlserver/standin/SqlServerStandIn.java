package io.rowferry.connectors.sqlserver.standin;

import io.rowferry.connectors.table.TableName;
import io.rowferry.servers.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for SQL Server. It listens on a loopback port until the JVM exits. */
public final class SqlServerStandIn {
  /**
   * This account may do anything. Other accounts can neither alter a table nor see other sessions.
   */
  static final String OWNER = "sa";

  static final String PASSWORD = "stand-in;secret";
  static final AtomicInteger IDS = new AtomicInteger(1000);
  private static final Map<String, StandInCatalog> DATABASES = new ConcurrentHashMap<>();
  private static final int PORT = listen();

  private SqlServerStandIn() {}

  public static Database createDatabase() {
    String name = "test" + IDS.incrementAndGet();
    DATABASES.put(name, new StandInCatalog(name));
    return new Database(
        name,
        "jdbc:sqlserver://127.0.0.1:" + PORT + ";encrypt=false;databaseName=" + name,
        OWNER,
        PASSWORD);
  }

  /** Returns the distinct batches that Rowferry has sent to the database, in order. */
  public static List<String> receivedBatches(Database database) {
    return List.copyOf(DATABASES.get(database.name()).receivedBatches);
  }

  /**
   * Simulates a security policy. The table claims to have this many rows, but shows only its real
   * ones.
   */
  public static void filter(Database database, String table, long rows) {
    DATABASES.get(database.name()).get(new TableName("dbo", table)).unfilteredRows = rows;
  }

  public static void mask(Database database, String table, String column) {
    DATABASES.get(database.name()).get(new TableName("dbo", table)).masked.add(column);
  }

  public static void joinInAvailabilityGroup(Database one, Database other) {
    DATABASES.get(one.name()).availabilityId = one.name();
    DATABASES.get(other.name()).availabilityId = one.name();
  }

  static List<String> receivedBatches() {
    return DATABASES.values().stream()
        .flatMap(contents -> List.copyOf(contents.receivedBatches).stream())
        .toList();
  }

  private static int listen() {
    try {
      ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
      start(
          () -> {
            while (true) {
              try {
                start(new TdsConnection(server.accept(), DATABASES));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            }
          });
      return server.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(work, "sql-server-stand-in");
    thread.setDaemon(true);
    thread.start();
  }
}
