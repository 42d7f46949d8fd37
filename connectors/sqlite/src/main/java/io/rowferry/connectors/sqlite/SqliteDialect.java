package io.rowferry.connectors.sqlite;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.JDBC;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

final class SqliteDialect implements SqlDialect {
  private static final Pattern COLUMN =
      Pattern.compile(
          "(?:NULL|UNIQUE) constraint failed: [^.]+\\.(.+)|in \\w+ column [^.]+\\.(.+)");

  /** The address of an empty in-memory database. No job can specify it. */
  static final StoreAddress BLANK = new StoreAddress("blank", null, null, Map.of());

  @Override
  public String engine() {
    return "sqlite";
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    if (address.url().matches("jdbc:sqlite:(:memory:.*|file::memory:.*|.*mode=memory.*)?")) {
      throw new SQLException("The URL must name a file, as in jdbc:sqlite:shop.db.");
    }
    SQLiteConfig config = new SQLiteConfig(SqlDialect.properties(address, Map.of()));
    config.setBusyTimeout(60_000);
    config.setGetGeneratedKeys(false);
    if (!writes) {
      config.resetOpenMode(SQLiteOpenMode.CREATE);
    }
    // Spill the cache late, because spilling locks out readers and the source may be the same file.
    return SqlDialect.setUp(
        JDBC.createConnection(
            address.equals(BLANK) ? "jdbc:sqlite::memory:" : address.url(), config.toProperties()),
        "PRAGMA foreign_keys = OFF",
        writes ? "PRAGMA cache_spill = 32768" : "PRAGMA query_only = ON");
  }

  @Override
  public StoreException classify(SQLException failure) {
    SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(failure.getErrorCode() & 0xff);
    String message =
        String.valueOf(failure.getMessage())
            .replaceFirst("(?s)^\\[SQLITE_\\w+] .*?(?:\\([^()]*\\) )?\\((.*)\\)$", "$1");
    Matcher named = COLUMN.matcher(message);
    String column = named.find() ? requireNonNullElse(named.group(1), named.group(2)) : null;
    StoreException.Kind kind =
        switch (code) {
          case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_INTERRUPT -> StoreException.Kind.TRANSIENT;
          case SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG -> StoreException.Kind.BAD_ROW;
          default -> StoreException.Kind.PERMANENT;
        };
    return new StoreException(
        kind,
        code == SQLiteErrorCode.SQLITE_CANTOPEN
            ? "The file cannot be opened: it or its folder is missing, or permission is denied."
            : message,
        column,
        failure);
  }

  @Override
  public void interrupt(Connection connection, StoreAddress address) throws SQLException {
    connection.unwrap(SQLiteConnection.class).getDatabase().interrupt();
  }

  @Override
  public boolean isFile() {
    return true;
  }

  /** Uses backticks, because SQLite treats an unknown double-quoted name as a string. */
  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }
}
