package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dialect of one session. */
record DuckDbDialect(DuckDbSettings settings, DuckDbLink link) implements SqlDialect {
  static final String ENGINE = "duckdb";

  private static final Pattern BAD_ROW =
      Pattern.compile(
          "(?s).*(Constraint Error|Conversion Error|Out of Range Error|constraint (failed|violat)"
              + "|Duplicate key|contains duplicates|Violates foreign key).*");
  private static final Pattern TRANSIENT =
      Pattern.compile(
          "(?s)(INTERRUPT Error|TransactionContext Error: .*[Cc]onflict|FATAL Error: .*invalidated).*");
  private static final Pattern COLUMN =
      Pattern.compile("NOT NULL constraint failed: [^.]+\\.([^\\n\"]+)");

  DuckDbDialect forAnotherReader() {
    return new DuckDbDialect(settings, new DuckDbLink(link.file(), settings, false, false));
  }

  @Override
  public String engine() {
    return ENGINE;
  }

  @Override
  public Connection connect(StoreAddress address, boolean writes) throws SQLException {
    return link.open();
  }

  @Override
  public void beforeWrite() {
    try {
      if (link.writes()) {
        link.beginWrite();
      }
    } catch (SQLException e) {
      throw classify(e);
    }
  }

  @Override
  public void executeDdl(SqlConnection connection, String statement) {
    connection.execute(statement);
    if (statement.startsWith("ALTER ")) {
      link.checkpointAfterCommit();
    }
  }

  @Override
  public StoreException classify(SQLException failure) {
    StoreException earlier = link.lastFailure();
    if (earlier != null
        && String.valueOf(failure.getMessage()).contains("transaction is aborted")) {
      // The earlier failure has undone other rows too, so it must not pass for one bad row.
      return earlier.kind() == StoreException.Kind.BAD_ROW
          ? StoreException.permanent(earlier.reason())
          : earlier;
    }
    StoreException classified = byMessage(failure);
    link.failed(classified);
    return classified;
  }

  private StoreException byMessage(SQLException failure) {
    String message =
        String.valueOf(failure.getMessage())
            .replaceFirst("(?s)^.*closed pending query result\\s+Error: ", "")
            .replaceFirst("(?s)^Appender error, .*?, message: (Failed to append: )?", "")
            .replaceFirst("(?s)\\s+LINE \\d+:.*", "");
    if (message.contains("Out of Memory Error") || message.contains("failed to pin block")) {
      return new StoreException(
          StoreException.Kind.PERMANENT,
          "DuckDB needs more memory than %s, for indexes, large values or an update of many rows. Raise the parameter %s."
              .formatted(settings.memoryLimit(), DuckDbSettings.MEMORY_LIMIT),
          null,
          failure);
    }
    StoreException.Kind kind =
        BAD_ROW.matcher(message).matches()
            ? StoreException.Kind.BAD_ROW
            : TRANSIENT.matcher(message).matches()
                ? StoreException.Kind.TRANSIENT
                : StoreException.Kind.PERMANENT;
    Matcher column = COLUMN.matcher(message);
    return new StoreException(kind, message, column.find() ? column.group(1) : null, failure);
  }

  @Override
  public void interrupt(Connection connection, StoreAddress address) {
    link.abort();
  }

  @Override
  public boolean isFile() {
    return true;
  }

  @Override
  public String qualified(TableName table) {
    return settings.qualified(table);
  }

  /** SQL text ends at a NUL, so that character is written as a call. */
  @Override
  public String literal(String text) {
    String quoted = SqlDialect.super.literal(text);
    return text.indexOf(0) < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }
}
