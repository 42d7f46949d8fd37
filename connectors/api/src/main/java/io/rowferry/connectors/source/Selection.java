package io.rowferry.connectors.source;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to read. The query, the projection and the filter are the user's own text.
 *
 * @param table the table; with a query, only a name for messages
 * @param ownRowsOnly whether to leave out the rows of child tables
 * @param columns the columns to read, in this order
 * @param seen every column that analysis saw, whether it is read or not. A store whose rows may
 *     have further columns must not drop those silently. Empty if only {@code columns} matter.
 */
public record Selection(
    TableName table,
    boolean ownRowsOnly,
    @Nullable String query,
    @Nullable String projection,
    @Nullable String filter,
    @Nullable Since since,
    List<Column> columns,
    List<String> seen) {
  public Selection(
      TableName table,
      boolean ownRowsOnly,
      @Nullable String query,
      @Nullable String projection,
      @Nullable String filter,
      @Nullable Since since,
      List<Column> columns) {
    this(table, ownRowsOnly, query, projection, filter, since, columns, List.of());
  }

  /**
   * Limits a read to the rows above a watermark.
   *
   * @param inclusive whether rows that equal the value, and rows with NULL, are read too
   */
  public record Since(Column column, String value, boolean inclusive) {}

  /** Selects all of a table's rows. The columns are not chosen yet. */
  public static Selection of(TableName table) {
    return new Selection(table, false, null, null, null, null, List.of());
  }

  public Selection withColumns(List<Column> wanted) {
    return new Selection(table, ownRowsOnly, query, projection, filter, since, wanted);
  }

  public Selection withSeen(List<String> names) {
    return new Selection(table, ownRowsOnly, query, projection, filter, since, columns, names);
  }

  public Selection withSince(@Nullable Since start) {
    return new Selection(table, ownRowsOnly, query, projection, filter, start, columns, seen);
  }

  public boolean isFiltered() {
    return filter != null || since != null;
  }
}
