package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;

final class SqliteConstraints extends SqlConstraints {
  SqliteConstraints(SqlConnection connection) {
    super(connection);
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    SqliteCatalog catalog = new SqliteCatalog(connection);
    return connection
        .texts("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%REFERENCES%'")
        .stream()
        .flatMap(table -> catalog.foreignKeys(new TableName("", table)).stream())
        .toList();
  }

  @Override
  public List<SchemaObject> secondaryIndexes(Table table) {
    SqliteDdlGenerator generator = new SqliteDdlGenerator(dialect);
    return table.indexes().stream()
        .filter(index -> !index.unique())
        .map(index -> generator.index(table.name(), index))
        .toList();
  }

  @Override
  public Triggers triggers(TableName table) {
    return new Triggers(
        connection.query(
            "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE ORDER BY rowid",
            row ->
                new SchemaObject(
                    SchemaObject.Type.TRIGGER,
                    table,
                    row.getString(1),
                    row.getString(2),
                    "DROP TRIGGER " + dialect.quote(row.getString(1))),
            table.name()),
        List.of());
  }

  @Override
  protected boolean exists(SchemaObject object) {
    return connection
        .text(
            "SELECT 1 FROM sqlite_schema WHERE name = ? AND tbl_name = ? COLLATE NOCASE AND type IN ('index', 'trigger')",
            object.name(),
            object.table().name())
        .isPresent();
  }
}
