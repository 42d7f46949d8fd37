package io.rowferry.connectors.oracle;

import java.sql.SQLException;
import org.h2.api.ErrorCode;

/** Gives H2's errors the numbers that Oracle has for them. */
final class StandInErrors {
  private StandInErrors() {}

  static SQLException of(int code, String message) {
    return new SQLException("ORA-%05d: %s".formatted(code, message), "", code);
  }

  static SQLException fromH2(SQLException failure) {
    String message = String.valueOf(failure.getMessage());
    if (message.startsWith("ORA-")) {
      return failure;
    }
    int code =
        switch (failure.getErrorCode()) {
          case ErrorCode.DUPLICATE_KEY_1 -> 1;
          case ErrorCode.LOCK_TIMEOUT_1 -> 54;
          case ErrorCode.DEADLOCK_1 -> 60;
          case ErrorCode.COLUMN_NOT_FOUND_1 -> 904;
          case ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
              ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
              ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1 ->
              942;
          case ErrorCode.STATEMENT_WAS_CANCELED -> 1013;
          case ErrorCode.NULL_NOT_ALLOWED -> 1400;
          case ErrorCode.CANNOT_TRUNCATE_1 -> 2266;
          case ErrorCode.CHECK_CONSTRAINT_VIOLATED_1 -> 2290;
          case ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_PARENT_MISSING_1 -> 2291;
          case ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_CHILD_EXISTS_1 -> 2292;
          case ErrorCode.VALUE_TOO_LONG_2 -> 12899;
          case ErrorCode.OBJECT_CLOSED,
              ErrorCode.DATABASE_CALLED_AT_SHUTDOWN,
              ErrorCode.CONNECTION_BROKEN_1 ->
              17008;
          default -> 600;
        };
    return of(code, code == 600 ? message : message.replaceFirst("(?s); SQL statement:.*", ""));
  }
}
