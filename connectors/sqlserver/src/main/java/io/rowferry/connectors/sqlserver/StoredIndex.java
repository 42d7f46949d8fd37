package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index as {@code sys.indexes} describes it.
 *
 * @param kind such as {@code CLUSTERED}, {@code NONCLUSTERED} or {@code XML}
 * @param filter the index's predicate; null if there is none or the account may not see it
 */
record StoredIndex(
    String name,
    String kind,
    boolean unique,
    boolean primary,
    boolean disabled,
    boolean filtered,
    @Nullable String filter,
    String compression,
    List<Part> parts) {
  private static final String QUERY =
      """
      SELECT i.name, i.type_desc, i.is_unique, i.is_primary_key, i.is_disabled, i.has_filter, i.filter_definition, p.data_compression_desc,
             COL_NAME(c.object_id, c.column_id), c.key_ordinal, c.is_descending_key, c.is_included_column
      FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
      LEFT JOIN sys.partitions p ON p.object_id = i.object_id AND p.index_id = i.index_id AND p.partition_number = 1
      WHERE i.object_id = OBJECT_ID(?) AND i.index_id > 0 AND i.is_hypothetical = 0 ORDER BY i.index_id, c.key_ordinal, c.index_column_id
      """;

  /**
   * A partitioning column is listed too, although it is neither a key column nor an included one.
   */
  record Part(String column, boolean key, boolean descending, boolean included) {}

  /** Returns the table's indexes, with the clustered one first. */
  static List<StoredIndex> of(SqlConnection connection, TableName table) {
    Map<String, StoredIndex> indexes = new LinkedHashMap<>();
    connection
        .query(
            QUERY,
            row ->
                new StoredIndex(
                    row.getString(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5),
                    row.getBoolean(6),
                    row.getString(7),
                    requireNonNullElse(row.getString(8), "NONE"),
                    List.of(
                        new Part(
                            requireNonNullElse(row.getString(9), ""),
                            row.getInt(10) > 0,
                            row.getBoolean(11),
                            row.getBoolean(12)))),
            connection.dialect().qualified(table))
        .forEach(part -> indexes.merge(part.name(), part, StoredIndex::plus));
    return List.copyOf(indexes.values());
  }

  /**
   * Returns a filter that excludes NULLs from a unique index. Unlike other engines, SQL Server
   * would treat two NULLs as duplicates.
   */
  static String withoutNulls(SqlDialect dialect, List<String> columns) {
    return columns.stream()
        .map(column -> dialect.quote(column) + " IS NOT NULL")
        .collect(joining(" AND ", "(", ")"));
  }

  boolean isUsable() {
    return kind.matches("(NON)?CLUSTERED") && !disabled && (!filtered || filter != null);
  }

  List<String> columns() {
    return parts.stream().filter(Part::key).map(Part::column).toList();
  }

  /**
   * The definition omits the index and table names, which the caller inserts after the word INDEX.
   */
  Index index(SqlDialect dialect) {
    List<String> included = parts.stream().filter(Part::included).map(Part::column).toList();
    boolean whole = !filtered || withoutNulls(dialect, columns()).equals(filter);
    return new Index(
        name,
        whole ? columns() : List.of(),
        unique,
        (unique ? "UNIQUE " : "")
            + kind
            + " INDEX "
            + key(dialect)
            + (included.isEmpty() ? "" : " INCLUDE (" + dialect.list(included) + ")")
            + (filtered ? " WHERE " + filter : "")
            + options());
  }

  String primaryKey(SqlDialect dialect) {
    return "PRIMARY KEY " + kind + " " + key(dialect) + options();
  }

  String options() {
    return compression.equals("NONE") ? "" : " WITH (DATA_COMPRESSION = " + compression + ")";
  }

  private String key(SqlDialect dialect) {
    return parts.stream()
        .filter(Part::key)
        .map(part -> dialect.quote(part.column()) + (part.descending() ? " DESC" : ""))
        .collect(joining(", ", "(", ")"));
  }

  private StoredIndex plus(StoredIndex more) {
    return new StoredIndex(
        name,
        kind,
        unique,
        primary,
        disabled,
        filtered,
        filter,
        compression,
        Stream.concat(parts.stream(), more.parts.stream()).toList());
  }
}
