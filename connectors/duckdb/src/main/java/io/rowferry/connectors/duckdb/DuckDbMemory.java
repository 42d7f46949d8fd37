package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/**
 * The memory limit of one open file.
 *
 * <p>DuckDB stores rows in vectors. Once a vector has a deleted row, DuckDB keeps a version number
 * for each of its rows in memory, and cannot move those to disk. They are loaded again whenever the
 * table is read. The limit is raised by their size, so that such a table stays usable.
 */
final class DuckDbMemory {
  static final int VECTOR_ROWS = 2048;
  static final int GROUP_ROWS = 60 * VECTOR_ROWS;

  private static final long BYTES_PER_VERSION = 10;

  /** Each row group keeps its versions in blocks of its own, so one deleted row takes a block. */
  private static final long VERSIONS_PER_BLOCK = (256 << 10) / BYTES_PER_VERSION;

  private static final long BYTES_PER_JOINED_KEY = 192;

  /** A writer keeps a block for each column's values, and another for its NULLs. */
  private static final long BYTES_PER_COLUMN = 600_000;

  private static final int USUAL_COLUMNS = 50;

  private final DuckDbSettings settings;
  private final Map<TableName, Long> versions = new HashMap<>();
  private int columns = USUAL_COLUMNS;
  private long limit;

  /** Limits the database, with room for the deletes that its large tables already have. */
  DuckDbMemory(DuckDbSettings settings, Connection connection) throws SQLException {
    this.settings = settings;
    try (Statement statement = connection.createStatement()) {
      Map<TableName, Long> stored = new HashMap<>();
      try (ResultSet row =
          statement.executeQuery(
              "SELECT schema_name, table_name, estimated_size FROM duckdb_tables()"
                  + " WHERE estimated_size > "
                  + smallRows())) {
        while (row.next()) {
          stored.put(new TableName(row.getString(1), row.getString(2)), row.getLong(3));
        }
      }
      versions.putAll(stored);
      statement.execute(limitTo(needed()));
      for (Map.Entry<TableName, Long> table : stored.entrySet()) {
        try (ResultSet row =
            statement.executeQuery("SELECT count(*) FROM " + settings.qualified(table.getKey()))) {
          row.next();
          long deleted = table.getValue() - row.getLong(1);
          versions.put(table.getKey(), Math.min(table.getValue(), versionsOf(deleted, deleted)));
        }
      }
      if (!stored.isEmpty()) {
        // Counting has loaded every version, so no table has more than fit in what is in use.
        try (ResultSet row =
            statement.executeQuery("SELECT sum(memory_usage_bytes) FROM duckdb_memory()")) {
          row.next();
          long loaded = row.getLong(1) / BYTES_PER_VERSION;
          versions.replaceAll((table, estimate) -> Math.min(estimate, loaded));
        }
      }
      limit = needed();
      statement.execute(limitTo(limit));
    }
  }

  /** The most versions that deletes from this many vectors and row groups take room for. */
  static long versionsOf(long vectors, long groups) {
    return vectors * VECTOR_ROWS + groups * VERSIONS_PER_BLOCK;
  }

  /** How many keys one join or grouping can hold. */
  long keysAtOnce() {
    return settings.memoryBytes() / BYTES_PER_JOINED_KEY;
  }

  /** Whether the versions stay small if the table gets this many more. */
  synchronized boolean hasRoomToDelete(TableName table, long rows, long added) {
    long own = versionsAfter(table, rows, added);
    return own <= smallRows()
        || own + totalVersions() - versions.getOrDefault(table, 0L) <= usualVersions();
  }

  /** Raises the limit for this many more versions in a table that has {@code rows}. */
  synchronized void allowDeletes(SqlConnection connection, TableName table, long rows, long added) {
    versions.put(table, versionsAfter(table, rows, added));
    raise(connection);
  }

  /** Raises the limit for reading or writing this many columns. */
  synchronized void allowColumns(SqlConnection connection, int count) {
    columns = Math.max(columns, count);
    raise(connection);
  }

  /** Notes that a table without deleted rows has taken this one's place. */
  synchronized void replaced(TableName table) {
    versions.remove(table);
  }

  private void raise(SqlConnection connection) {
    long wanted = needed();
    if (wanted > limit) {
      connection.call(
          jdbc -> {
            try (Statement statement = jdbc.createStatement()) {
              return statement.execute(limitTo(wanted));
            }
          });
      limit = wanted;
    }
  }

  private long needed() {
    return settings.memoryBytes()
        + BYTES_PER_VERSION * totalVersions()
        + BYTES_PER_COLUMN * (columns - USUAL_COLUMNS) * settings.threads();
  }

  private long versionsAfter(TableName table, long rows, long added) {
    long known = versions.getOrDefault(table, 0L);
    return Math.max(known, Math.min(rows, known + added));
  }

  private long totalVersions() {
    return versions.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The versions that may be added to the limit before tables are rewritten instead. */
  private long usualVersions() {
    return settings.memoryBytes() / 4 / BYTES_PER_VERSION;
  }

  private long smallRows() {
    return usualVersions() / 20;
  }

  private static String limitTo(long bytes) {
    return "SET memory_limit = '" + bytes + " bytes'";
  }
}
