package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;

final class SqliteTables extends SqlTables {
  SqliteTables(SqlConnection connection) {
    super(connection);
  }

  @Override
  public boolean exists(TableName table) {
    return connection.text("SELECT 1 FROM pragma_table_list(?)", table.name()).isPresent();
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }
}
