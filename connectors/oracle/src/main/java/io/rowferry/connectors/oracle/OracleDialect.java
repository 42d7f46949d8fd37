package io.rowferry.connectors.oracle;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlDialect;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import oracle.jdbc.OracleConnection;

final class OracleDialect implements SqlDialect {
  /** The errors for a missing table or view, an invisible PL/SQL name, and a missing function. */
  private static final Set<Integer> NOT_VISIBLE = Set.of(942, 6550, 904);

  private static final Pattern COLUMN = Pattern.compile("\"[^\"]+\"\\.\"[^\"]+\"\\.\"([^\"]+)\"");

  private static final Set<Integer> RETRYABLE =
      Set.of(
          // Lock errors, and statements or sessions that were cancelled or killed.
          28,
          31,
          51,
          54,
          60,
          1012,
          1013,
          2396,
          4020,
          4021,
          8177,
          30006,
          // A snapshot that is too old, or that DDL has invalidated.
          1466,
          1555,
          8103,
          // A server that is full, starting or stopping.
          18,
          20,
          1033,
          1034,
          1089,
          1090,
          1092,
          1109,
          12516,
          12519,
          12520,
          12526,
          12527,
          12528,
          // Network errors.
          3113,
          3114,
          3135,
          12170,
          12537,
          12541,
          12547,
          12570,
          12571,
          17002,
          17008,
          17410,
          17800,
          18730,
          25408);

  private static final Set<Integer> BAD_ROW =
      Set.of(
          1, 1400, 1407, 1426, 1438, 1452, 1461, 1722, 1841, 1867, 1873, 2290, 2291, 2292, 2293,
          2298, 2299, 12899, 14400, 14699, 31011, 40441);

  /** The errors for a missing privilege and for a missing tablespace quota. */
  private static final Set<Integer> DENIED = Set.of(1031, 1950, 41900);

  /**
   * Overrides settings that the driver takes from the JVM's locale and time zone. The sort must be
   * binary, because a linguistic sort would not match how chunk bounds are compared.
   */
  private static final String SETTINGS =
      "ALTER SESSION SET NLS_SORT = BINARY NLS_COMP = BINARY NLS_CALENDAR = 'GREGORIAN'"
          + " NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS'"
          + " NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZR'"
          + " NLS_NCHAR_CONV_EXCP = TRUE DDL_LOCK_TIMEOUT = 60";

  private final Driver driver;

  OracleDialect(Driver driver) {
    this.driver = driver;
  }

  @Override
  public String engine() {
    return "oracle";
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    Properties properties =
        SqlDialect.properties(
            address,
            Map.of(
                "oracle.net.CONNECT_TIMEOUT", "8000",
                "oracle.net.keepAlive", "true",
                "oracle.jdbc.fanEnabled", "false",
                "oracle.jdbc.timezoneAsRegion", "false",
                "oracle.jdbc.implicitStatementCacheSize", "16",
                "v$session.program", "rowferry"));
    properties.remove(OracleTypes.EMPTY_AS_NULL);
    return SqlDialect.setUp(
        driver.connect(address.url(), properties),
        "ALTER SESSION SET TIME_ZONE = '+00:00'",
        SETTINGS);
  }

  @Override
  public StoreException classify(SQLException failure) {
    int code = failure.getErrorCode();
    String message =
        String.valueOf(failure.getMessage())
            .lines()
            .filter(line -> !line.matches("ORA-06512.*|(Help: )?https://.*|\\s*"))
            .collect(joining(" "));
    StoreException.Kind kind = StoreException.Kind.PERMANENT;
    if (RETRYABLE.contains(code)) {
      kind = StoreException.Kind.TRANSIENT;
    } else if (BAD_ROW.contains(code) || (code >= 20_000 && code <= 20_999)) {
      // This range holds application errors, such as those that a trigger raises.
      kind = StoreException.Kind.BAD_ROW;
    } else if (DENIED.contains(code)) {
      kind = StoreException.Kind.DENIED;
    } else if (failure instanceof SQLRecoverableException && code != 12505 && code != 12514) {
      // The two excluded codes mean that the listener does not know the SID or service.
      kind = StoreException.Kind.TRANSIENT;
    }
    Matcher column = COLUMN.matcher(message);
    return new StoreException(kind, message, column.find() ? column.group(1) : null, failure);
  }

  @Override
  public void interrupt(Connection connection, StoreAddress address) throws SQLException {
    connection.unwrap(OracleConnection.class).cancel();
  }

  @Override
  public String firstRow(String query) {
    return query + " FETCH FIRST 1 ROWS ONLY";
  }

  @Override
  public String remainder(String dividend, long divisor) {
    return "MOD(" + dividend + ", " + divisor + ")";
  }

  @Override
  public boolean supportsMultiRowInsert() {
    return false;
  }

  /** Returns the number after {@code ORA-}, or 0 if there is none. */
  static int code(StoreException failure) {
    return failure.getCause() instanceof SQLException cause ? cause.getErrorCode() : 0;
  }

  /**
   * Whether the account was denied access. Oracle reports most inaccessible objects as not
   * existing.
   */
  static boolean isAccessDenied(StoreException failure) {
    return failure.kind() == StoreException.Kind.DENIED || NOT_VISIBLE.contains(code(failure));
  }
}
