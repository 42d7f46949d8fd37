package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;

final class DuckDbConstraints extends SqlConstraints {
  private final DuckDbCatalog catalog;

  DuckDbConstraints(DuckDbCatalog catalog) {
    super(catalog.connection());
    this.catalog = catalog;
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return catalog.foreignKeys();
  }

  @Override
  public boolean enforcesKeys() {
    return true;
  }

  /** DuckDB cannot commit a transaction that has changed a table's rows and then altered it. */
  @Override
  public boolean changesInTransaction() {
    return false;
  }

  @Override
  public List<SchemaObject> secondaryIndexes(Table table) {
    DuckDbDdlGenerator generator = new DuckDbDdlGenerator(catalog.dialect());
    return catalog.indexes(table).stream()
        .filter(index -> !index.unique())
        .map(index -> generator.index(table.name(), index))
        .toList();
  }

  @Override
  public Triggers triggers(TableName table) {
    return new Triggers(List.of(), List.of());
  }

  @Override
  protected boolean exists(SchemaObject object) {
    Table table = catalog.describe(object.table());
    return object.type() == SchemaObject.Type.PRIMARY_KEY
        ? !table.primaryKey().isEmpty()
        : catalog.indexes(table).stream()
            .anyMatch(index -> index.name().equalsIgnoreCase(object.name()));
  }
}
