package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import org.jspecify.annotations.Nullable;

/**
 * Finds out which letters the database changes the case of. One with the C locale knows only A to
 * Z. The server is asked once, and only if an expression needs the answer.
 */
final class PostgresCaseFolding {
  private static final String QUERY =
      """
      SELECT CASE WHEN lower(U&'\\00C9') = U&'\\00E9' THEN 'default' ELSE coalesce((
        SELECT min(collname) FROM pg_collation
        WHERE collnamespace = 'pg_catalog'::regnamespace AND collname IN ('C.UTF-8', 'C.utf8', 'pg_c_utf8', 'und-x-icu')), 'C') END
      """;

  private final SqlConnection connection;
  private @Nullable String collation;

  PostgresCaseFolding(SqlConnection connection) {
    this.connection = connection;
  }

  /** Whether the database's own collation knows the case of all letters. */
  boolean isDefault() {
    return collation().equals("default");
  }

  /** A collation that knows the case of all letters, or C if the server has none. */
  String collation() {
    if (collation == null) {
      collation = connection.text(QUERY).orElseThrow();
    }
    return collation;
  }
}
