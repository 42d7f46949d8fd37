package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/** For a store that has no index, trigger or foreign key. */
final class NoConstraints implements Constraints {
  @Override
  public List<ForeignKey> foreignKeys() {
    return List.of();
  }

  @Override
  public Optional<String> orphan(ForeignKey key, TableName rows) {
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
  public void drop(SchemaObject object) {
    throw new IllegalArgumentException("This store has no " + object);
  }

  @Override
  public void create(SchemaObject object) {
    throw new IllegalArgumentException("This store has no " + object);
  }
}
