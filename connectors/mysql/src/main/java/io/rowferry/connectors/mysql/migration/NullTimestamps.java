package io.rowferry.connectors.mysql.migration;

import io.rowferry.connectors.sql.SqlConnection;
import java.util.Collection;
import java.util.Optional;

/** What a server does when a statement gives NULL to a {@code timestamp NOT NULL} column. */
public final class NullTimestamps {
  private NullTimestamps() {}

  /** Whether the server stores the current time. Otherwise it refuses the statement. */
  public static boolean becomeNow(SqlConnection server) {
    return server.dialect().engine().equals("mariadb")
        || server.number("SELECT @@GLOBAL.explicit_defaults_for_timestamp") == 0;
  }

  /** A sentence for the report, if the databases have such a column and the servers differ. */
  static Optional<String> difference(
      SqlConnection source, SqlConnection target, Collection<String> databases) {
    boolean before = becomeNow(source);
    if (before == becomeNow(target)
        || databases.stream().noneMatch(database -> hasColumn(source, database))) {
      return Optional.empty();
    }
    return Optional.of(
        before
            ? "The source stores the current time when a statement gives NULL to a NOT NULL timestamp. The target refuses that statement, unless its session has explicit_defaults_for_timestamp = OFF."
            : "The source refuses a statement that gives NULL to a NOT NULL timestamp. The target stores the current time instead.");
  }

  private static boolean hasColumn(SqlConnection source, String database) {
    return source
        .text(
            "SELECT 1 FROM information_schema.columns WHERE table_schema = ? AND data_type = 'timestamp' AND is_nullable = 'NO' LIMIT 1",
            database)
        .isPresent();
  }
}
