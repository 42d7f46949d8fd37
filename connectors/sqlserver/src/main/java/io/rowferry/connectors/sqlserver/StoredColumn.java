package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column as {@code sys.columns} describes it.
 *
 * @param type the system type behind any alias, or empty for a user-defined CLR type
 * @param bytes the maximum size, or -1 for {@code max}
 * @param ansiPadded false if the column was created with ANSI_PADDING OFF, and so drops trailing
 *     spaces and zero bytes
 * @param identity the identity's seed and increment
 * @param expression the expression of a computed column or default; null if there is none or the
 *     account may not see it
 * @param period whether it is a period column of a temporal table
 */
record StoredColumn(
    String name,
    String type,
    boolean userType,
    int bytes,
    int precision,
    int scale,
    @Nullable String collation,
    int codePage,
    boolean nullable,
    boolean ansiPadded,
    @Nullable String identity,
    boolean computed,
    boolean persisted,
    boolean hasDefault,
    @Nullable String expression,
    boolean period,
    boolean hidden,
    boolean encrypted,
    boolean masked) {

  private static final String QUERY =
      """
      SELECT c.name, TYPE_NAME(CASE WHEN c.user_type_id < 256 THEN c.user_type_id ELSE c.system_type_id END), c.user_type_id,
             c.max_length, c.precision, c.scale, c.collation_name, CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int),
             c.is_nullable, c.is_ansi_padded, CAST(i.seed_value AS varchar(40)), CAST(i.increment_value AS varchar(40)),
             c.is_computed, e.is_persisted, c.default_object_id, COALESCE(e.definition, d.definition),
             c.generated_always_type, c.is_hidden, c.encryption_type, c.is_masked
      FROM sys.columns c
      LEFT JOIN sys.identity_columns i ON i.object_id = c.object_id AND i.column_id = c.column_id
      LEFT JOIN sys.computed_columns e ON e.object_id = c.object_id AND e.column_id = c.column_id
      LEFT JOIN sys.default_constraints d ON d.object_id = c.default_object_id
      WHERE c.object_id = OBJECT_ID(?) AND c.is_column_set = 0 ORDER BY c.column_id
      """;
  private static final int LAST_SYSTEM_TYPE = 256;

  /** Omits a column set, which only repeats the sparse columns. */
  static List<StoredColumn> of(SqlConnection connection, TableName table) {
    return connection.query(
        QUERY,
        row ->
            new StoredColumn(
                row.getString(1),
                requireNonNullElse(row.getString(2), ""),
                row.getInt(3) > LAST_SYSTEM_TYPE,
                row.getInt(4),
                row.getInt(5),
                row.getInt(6),
                row.getString(7),
                row.getInt(8),
                row.getBoolean(9),
                row.getBoolean(10),
                row.getString(11) == null ? null : row.getString(11) + "," + row.getString(12),
                row.getBoolean(13),
                row.getBoolean(14),
                row.getInt(15) != 0,
                row.getString(16),
                row.getInt(17) != 0,
                row.getBoolean(18),
                row.getInt(19) != 0,
                row.getBoolean(20)),
        connection.dialect().qualified(table));
  }

  /**
   * Whether the expression works in another database, meaning that it uses no user-defined function
   * and no sequence.
   */
  static boolean isPortable(@Nullable String expression) {
    return expression != null
        && !expression.contains("].[")
        && !SqlText.mentions(expression, "NEXT VALUE FOR");
  }

  boolean isRowVersion() {
    return type.equals("timestamp");
  }

  /** Returns a type that holds the column's values and can be written to, unlike rowversion. */
  String nativeType() {
    String sized =
        switch (type) {
          case "char", "varchar", "binary", "varbinary" ->
              type + "(" + (bytes < 0 ? "max" : bytes) + ")";
          case "nchar", "nvarchar" -> type + "(" + (bytes < 0 ? "max" : bytes / 2) + ")";
          case "decimal", "numeric" -> type + "(" + precision + "," + scale + ")";
          case "time", "datetime2", "datetimeoffset" -> type + "(" + scale + ")";
          case "timestamp" -> "binary(8)";
          case "" -> "varbinary(max)";
          default -> type;
        };
    return (encrypted ? "encrypted " : "")
        + sized
        + (collation == null || type.equals("json") ? "" : " COLLATE " + collation);
  }

  Column column() {
    return new Column(
        name,
        nativeType(),
        SqlServerTypes.parse(nativeType()),
        nullable,
        computed || period || isRowVersion(),
        null,
        definition(),
        false);
  }

  /** Lists the properties of the column that are not copied, even to another SQL Server. */
  Stream<String> notCopied() {
    return Stream.of(
            userType ? "the user-defined type of " : "",
            masked ? "the mask of " : "",
            hasDefault && !isPortable(expression) ? "the default of " : "",
            computed && !isPortable(expression) ? "the expression of " : "")
        .filter(part -> !part.isEmpty())
        .map(part -> part + name);
  }

  /** Returns null for a generated column whose values must be copied instead of generated. */
  private @Nullable String definition() {
    if (computed) {
      return isPortable(expression)
          ? "AS " + expression + (persisted ? " PERSISTED" + (nullable ? "" : " NOT NULL") : "")
          : null;
    }
    if (period) {
      return null;
    }
    return (isRowVersion() ? "rowversion" : nativeType())
        + (identity == null ? "" : " IDENTITY(" + identity + ")")
        + (nullable ? "" : " NOT NULL")
        + (isPortable(expression) ? " DEFAULT " + expression : "");
  }
}
