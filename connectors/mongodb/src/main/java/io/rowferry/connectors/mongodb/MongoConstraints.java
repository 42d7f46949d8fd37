package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;

/** Manages a collection's indexes and validator. MongoDB has no triggers or foreign keys. */
record MongoConstraints(MongoClientSession session, Runnable guard) implements Constraints {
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
    return CollectionInfo.require(session, table.name().name()).indexes(session).stream()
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
    session.write(BsonDocument.parse(object.drop()), MongoErrors.INDEX_NOT_FOUND);
  }

  @Override
  public void create(SchemaObject object) {
    guard.run();
    session.write(BsonDocument.parse(object.create()), MongoErrors.NAMESPACE_EXISTS);
  }
}
