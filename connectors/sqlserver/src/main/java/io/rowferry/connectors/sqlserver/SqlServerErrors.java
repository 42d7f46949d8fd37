package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import com.microsoft.sqlserver.jdbc.SQLServerException;
import io.rowferry.connectors.StoreException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Classifies SQL Server's errors by number, because the driver's SQLSTATEs are too coarse. */
final class SqlServerErrors {
  static final int LOCK_TIMEOUT = 1222;

  /**
   * Lock and memory errors, a killed session, a database that is starting or moving, and Azure's
   * resource limits.
   */
  private static final Set<Integer> RETRYABLE =
      Set.of(
          596,
          601,
          701,
          921,
          922,
          976,
          983,
          1204,
          1205,
          LOCK_TIMEOUT,
          3960,
          3961,
          4221,
          6005,
          8645,
          8651,
          10928,
          10929,
          17142,
          17809,
          18401,
          40143,
          40197,
          40501,
          40540,
          40613,
          49918,
          49919,
          49920);

  private static final Set<Integer> BAD_ROW =
      Set.of(
          220, 232, 241, 242, 244, 245, 248, 295, 511, 515, 547, 1505, 1946, 2601, 2627, 2628, 4815,
          4816, 6522, 8114, 8115, 8134, 8152, 8169, 13609, 50000);
  private static final Set<Integer> DENIED =
      Set.of(229, 230, 262, 297, 300, 371, 1088, 2557, 2760, 4834, 6102, 15247);
  private static final int FATAL_SEVERITY = 20;
  private static final Pattern COLUMN = Pattern.compile("column '(.+?)'(?=[,.])");

  private SqlServerErrors() {}

  static StoreException classify(SQLException failure) {
    // Bulk copy wraps the server's error in one of its own.
    if (failure.getErrorCode() == 0 && failure.getCause() instanceof SQLException cause) {
      return classify(cause);
    }
    String message =
        String.valueOf(failure.getMessage()).replaceFirst(" ?ClientConnectionId:\\S+", "");
    int code = failure.getErrorCode();
    StoreException.Kind kind = StoreException.Kind.PERMANENT;
    if (isUntrusted(failure)) {
      message +=
          " Add the server's certificate to a trustStore, or put ;trustServerCertificate=true in the URL. That turns off the check of the server's identity, so another host could pose as the server.";
    } else if (RETRYABLE.contains(code) || isLost(failure)) {
      kind = StoreException.Kind.TRANSIENT;
    } else if (BAD_ROW.contains(code)) {
      kind = StoreException.Kind.BAD_ROW;
    } else if (DENIED.contains(code)) {
      kind = StoreException.Kind.DENIED;
    }
    Matcher column = COLUMN.matcher(message);
    return new StoreException(kind, message, column.find() ? column.group(1) : null, failure);
  }

  /** For a connection that it has closed, the driver gives only a message and no SQLSTATE. */
  private static boolean isLost(SQLException failure) {
    if (failure instanceof SQLServerException own && own.getSQLServerError() != null) {
      return own.getSQLServerError().getErrorSeverity() >= FATAL_SEVERITY;
    }
    return requireNonNullElse(failure.getSQLState(), "").matches("08.*|HY008")
        || String.valueOf(failure.getMessage()).matches("(?is).*(is closed|is broken).*");
  }

  private static boolean isUntrusted(Throwable failure) {
    return failure instanceof CertificateException
        || (failure.getCause() != null && isUntrusted(failure.getCause()));
  }
}
