package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;

/** A collection has indexes and a validator, and neither triggers nor foreign keys. */
record MongoConstraints(MongoClientSession link, Runnable guard) implements Constraints {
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
    return CollectionInfo.require(link, table.name().name()).indexes(link).stream()
        .filter(index -> !MongoIndexes.isUnique(index))
        .map(
            index ->
                MongoIndexes.object(
                    table.name(),
                    index.getString("name").getValue(),
                    MongoIndexes.definition(index)))
        .toList();
  }

  @Override
  public Triggers triggers(TableName table) {
    return new Triggers(List.of(), List.of());
  }

  @Override
  public void drop(SchemaObject object) {
    guard.run();
    link.write(BsonDocument.parse(object.drop()), MongoErrors.INDEX_NOT_FOUND);
  }

  @Override
  public void create(SchemaObject object) {
    guard.run();
    link.write(BsonDocument.parse(object.create()), MongoErrors.NAMESPACE_EXISTS);
  }
}
