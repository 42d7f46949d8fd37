package io.rowferry.connectors.table;

/** The catalog of a store whose tables are files. */
public interface FileCatalog extends Catalog {
  /**
   * Whether the table's files hold neither a row nor the names of columns. An export that failed or
   * has not begun leaves the same, so they do not show that the table has no rows.
   */
  boolean isBlank(TableName name);
}
