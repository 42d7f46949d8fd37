package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.RowDeletion;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;

/**
 * Operations on whole collections. Each write looks up the collection first and runs the guard
 * second, so it cannot affect a newer collection with the same name.
 */
record MongoTables(MongoClientSession session, Runnable guard, MongoStaging staging)
    implements SinkTables, RowDeletion {
  @Override
  public Optional<String> id(TableName table) {
    return CollectionInfo.find(session, table.name())
        .map(CollectionInfo::uuid)
        .map(uuid -> uuid.asBinary().asUuid().toString());
  }

  @Override
  public boolean exists(TableName table) {
    return CollectionInfo.find(session, table.name()).isPresent();
  }

  @Override
  public long count(TableName table) {
    return session.count(table.name(), CommandDocuments.of());
  }

  @Override
  public boolean isEmpty(TableName table) {
    return session
        .first(
            session
                .find(table.name(), CommandDocuments.of())
                .projection(CommandDocuments.of(CommandDocuments.ID, 1)))
        .isEmpty();
  }

  @Override
  public void truncate(List<TableName> tables) {
    tables.forEach(this::deleteRows);
  }

  @Override
  public void deleteRows(TableName table) {
    staging.undoAppend(table);
    CollectionInfo collection = CollectionInfo.require(session, table.name());
    if (collection.statistics(session).sharded()) {
      BulkWriter.delete(session, guard, collection, CommandDocuments.of());
    } else {
      staging.output(
          collection,
          List.of(
              CommandDocuments.of("$limit", 1),
              CommandDocuments.of("$match", CommandDocuments.of("$expr", false))),
          table);
    }
  }

  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    BsonDocument filter = CommandDocuments.of();
    texts.forEach((field, text) -> filter.put(field, new BsonString(text)));
    BulkWriter.delete(session, guard, CollectionInfo.require(session, table.name()), filter);
  }

  @Override
  public void drop(TableName table) {
    staging.drop(table);
  }

  @Override
  public void analyze(TableName table) {
    // MongoDB's planner tries out candidate plans, and keeps no statistics.
  }

  @Override
  public void checkWritable(TableName table) {
    CollectionInfo collection = CollectionInfo.require(session, table.name());
    if (!collection.isKeyed()) {
      throw StoreException.permanent(
          "It is a time series collection, which cannot be a sink. It has no unique _id, so a retry could not find the documents that were already written.");
    }
    if (collection.options().getBoolean("capped", BsonBoolean.FALSE).getValue()) {
      throw StoreException.permanent(
          "It is capped, so MongoDB could silently drop documents. Use a collection that is not capped.");
    }
  }
}
