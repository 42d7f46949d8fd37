package io.rowferry.connectors.sqlserver.standin;

import java.io.Serial;
import java.sql.SQLException;

/** An error with the number that SQL Server gives it. */
final class TdsError extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;
  static final int CONVERSION = 245;

  final int number;

  TdsError(int number, String message) {
    super(message);
    this.number = number;
  }

  static TdsError of(SQLException failure) {
    if (failure.getCause() instanceof TdsError own) {
      return own;
    }
    String said = failure.getMessage().replaceFirst("(?s); SQL statement:.*", "");
    return switch (failure.getErrorCode()) {
      case 23505 -> new TdsError(2627, "Cannot insert duplicate key. " + said);
      case 23502 ->
          new TdsError(
              515,
              said.replaceFirst(
                  ".*\"(.*)\".*",
                  "Cannot insert the value NULL into column '$1', which does not allow nulls."));
      case 23513 -> new TdsError(547, "The statement conflicted with a CHECK constraint.");
      case 22001 -> new TdsError(2628, said);
      case 22003, 22004 -> new TdsError(8115, said);
      case 22012 -> new TdsError(8134, said);
      case 22007, 22018 -> new TdsError(CONVERSION, said);
      case 50200 -> new TdsError(1222, said);
      case 40001 -> new TdsError(1205, said);
      default -> new TdsError(102, failure.getMessage());
    };
  }
}
