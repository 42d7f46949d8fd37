package io.rowferry.connectors.oracle;

import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;

/**
 * Stands in for an Oracle server. Each statement must pass {@link OracleGrammar}, and then runs on
 * H2 in its Oracle mode. This shows that the steps work under the rules in Oracle's manual. It
 * cannot show that a real server follows those rules.
 */
public final class StandInDriver implements Driver {
  static final String PREFIX = "jdbc:stand-in-oracle:";

  /**
   * A user with no grants outside the schema, who can neither use flashback nor see other sessions.
   */
  public static final String PLAIN_USER = "plain";

  private static final Map<String, StandInDatabase> DATABASES = new ConcurrentHashMap<>();
  private static final AtomicInteger MADE = new AtomicInteger();

  public static Database createDatabase() {
    try {
      int number = MADE.incrementAndGet();
      if (!DriverManager.drivers().anyMatch(StandInDriver.class::isInstance)) {
        DriverManager.registerDriver(new StandInDriver());
      }
      String name = "TEST_" + number;
      DATABASES.put(PREFIX + name, new StandInDatabase(name));
      return new Database(name, PREFIX + name, name, "unused");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes every snapshot that has been taken too old to read. */
  public static void overwriteUndo(Database database) {
    DATABASES.get(database.url()).overwriteUndo();
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return acceptsURL(url)
        ? new StandInSession(DATABASES.get(url), !PLAIN_USER.equals(properties.get("user")))
            .connection()
        : null;
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException();
  }
}
