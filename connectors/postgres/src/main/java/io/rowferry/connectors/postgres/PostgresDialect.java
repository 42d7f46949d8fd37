package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

final class PostgresDialect implements SqlDialect {
  static final String DENIED = "42501";
  private static final Pattern COPY_COLUMN =
      Pattern.compile("COPY .*?, line \\d+, column (.+?)(?:: |$)");
  private static final Pattern KEY_COLUMNS = Pattern.compile("^Key \\((.+?)\\)=");

  /** Silenced because the driver logs a URL that it cannot parse, including the password. */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  static {
    DRIVER_LOG.setLevel(Level.SEVERE);
  }

  private final SessionSettings settings = new SessionSettings();

  @Override
  public String engine() {
    return "postgresql";
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    Properties properties =
        SqlDialect.properties(
            address,
            Map.of(
                "ApplicationName",
                "rowferry",
                "connectTimeout",
                "4",
                "loginTimeout",
                "8",
                "tcpKeepAlive",
                "true"));
    Connection connection = SqlDialect.setUp(new Driver().connect(address.url(), properties));
    try {
      PostgresVersion.requireSupported(connection);
      settings.setUp(connection, writes, address.parameters().get(WriteFence.PASS));
      PostgresFence.pass(connection, address);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public void beforeStatement(Connection connection) throws SQLException {
    settings.begin(connection);
  }

  @Override
  public boolean isBehindPooler() {
    return settings.isPooled();
  }

  @Override
  public boolean locksOnlyMatchingRows() {
    return true;
  }

  @Override
  public void executeDdl(SqlConnection connection, String statement) {
    new PostgresLockWaits(connection).execute(statement);
  }

  @Override
  public StoreException classify(SQLException failure) {
    String state = requireNonNullElse(failure.getSQLState(), "");
    ServerErrorMessage server =
        failure instanceof PSQLException own ? own.getServerErrorMessage() : null;
    String message = String.valueOf(failure.getMessage());
    String column = null;
    if (server != null) {
      message = server.getMessage() + (server.getDetail() == null ? "" : ". " + server.getDetail());
      column =
          server.getColumn() != null ? server.getColumn() : find(COPY_COLUMN, server.getWhere());
      column = column != null ? column : find(KEY_COLUMNS, server.getDetail());
    } else if (failure.getCause() instanceof IOException cause) {
      message = SqlDialect.withCause(message, cause);
    }
    return new StoreException(kind(state, message), message, column, failure);
  }

  @Override
  public void interrupt(Connection connection, StoreAddress address) throws SQLException {
    connection.unwrap(PGConnection.class).cancelQuery();
  }

  private static StoreException.Kind kind(String state, String message) {
    // 08004 means that authentication was refused. The driver reports 55000 when it loses the
    // connection during a COPY.
    if (state.matches("08(?!004).*|40.*|53[23]00|57(014|P0[1235])|55P03|25P03")
        || (state.equals("55000") && message.matches("(?i).*\\bcopy\\b.*"))) {
      return StoreException.Kind.TRANSIENT;
    }
    if (state.matches("2[23].*|54000|P0001")) {
      return StoreException.Kind.BAD_ROW;
    }
    return state.equals(DENIED) ? StoreException.Kind.DENIED : StoreException.Kind.PERMANENT;
  }

  private static @Nullable String find(Pattern pattern, @Nullable String text) {
    Matcher matcher = pattern.matcher(requireNonNullElse(text, ""));
    return matcher.find() ? matcher.group(1) : null;
  }
}
