package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Never drops an index or key for the load, because JDBC metadata is not detailed enough to
 * recreate it exactly.
 */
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

  /**
   * Refuses a key with an ON DELETE action. Any other key changes no data, and at worst makes the
   * load fail.
   */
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
              + " are deleted, and it cannot be disabled through generic JDBC. Drop it for the load, or use a mode that deletes nothing.");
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
      // Do not report a bad row. The caller would roll back to a savepoint, which the DDL's
      // implicit commit may have removed.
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
