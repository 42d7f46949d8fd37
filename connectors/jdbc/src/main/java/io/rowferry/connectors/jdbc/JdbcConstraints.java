package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** Sets nothing aside: the metadata says too little to make an index or a key again as it was. */
final class JdbcConstraints extends SqlConstraints {
  private final JdbcCatalog catalog;

  JdbcConstraints(JdbcCatalog catalog) {
    super(catalog.connection());
    this.catalog = catalog;
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return catalog.entries().stream()
        .filter(entry -> !entry.view())
        .flatMap(entry -> catalog.foreignKeys(entry.name()).stream())
        .toList();
  }

  @Override
  public boolean enforcesKeys() {
    return true;
  }

  /** Any other key can only make the load fail. */
  @Override
  public Optional<SchemaObject> obstacle(ForeignKey key) {
    if (key.actions().contains("ON DELETE")) {
      throw StoreException.permanent(
          "Foreign key "
              + key.name()
              + " would change "
              + key.table()
              + " when rows of "
              + key.parent()
              + " are deleted, and it cannot be set aside through JDBC alone. Drop it for the load, or use a mode that deletes nothing.");
    }
    return Optional.empty();
  }

  @Override
  public List<SchemaObject> secondaryIndexes(Table table) {
    return List.of();
  }

  @Override
  public Triggers triggers(TableName table) {
    return new Triggers(List.of(), List.of());
  }

  @Override
  public void create(SchemaObject object) {
    try {
      super.create(object);
    } catch (StoreException e) {
      // Not a bad row to be undone: the statement may have committed the savepoint away.
      throw e.kind() == StoreException.Kind.BAD_ROW ? StoreException.permanent(e.reason()) : e;
    }
  }

  @Override
  protected boolean exists(SchemaObject object) {
    return object.type() == SchemaObject.Type.PRIMARY_KEY
        ? !catalog.primaryKey(object.table()).isEmpty()
        : catalog.indexes(object.table()).stream()
            .anyMatch(index -> index.name().equals(object.name()));
  }
}
