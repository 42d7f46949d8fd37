package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;

final class DuckDbTables extends SqlTables {

  private final DuckDbCatalog catalog;

  DuckDbTables(SqlConnection connection, DuckDbCatalog catalog) {
    super(connection);
    this.catalog = catalog;
  }

  @Override
  public boolean exists(TableName table) {
    return catalog.exists(table);
  }

  @Override
  public void deleteRows(TableName table) {
    new DuckDbDeletes(catalog, table).all();
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }

  @Override
  public void advanceSequences(TableName table) {
    new DuckDbSequences(catalog).advance(table);
  }
}
