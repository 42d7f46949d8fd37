package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;

/**
 * Whole collections. Each write first looks the collection up and then asks the guard, so that it
 * cannot hit a later one of that name.
 */
record MongoTables(MongoClientSession link, Runnable guard, MongoStaging staging)
    implements SinkTables {
  @Override
  public Optional<String> id(TableName table) {
    return CollectionInfo.find(link, table.name())
        .map(CollectionInfo::uuid)
        .map(uuid -> uuid.asBinary().asUuid().toString());
  }

  @Override
  public boolean exists(TableName table) {
    return CollectionInfo.find(link, table.name()).isPresent();
  }

  @Override
  public long count(TableName table) {
    return link.count(table.name(), CommandDocuments.of());
  }

  @Override
  public boolean isEmpty(TableName table) {
    return link.first(
            link.find(table.name(), CommandDocuments.of())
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
    CollectionInfo collection = CollectionInfo.require(link, table.name());
    if (collection.statistics(link).sharded()) {
      BulkWriter.delete(link, guard, collection, CommandDocuments.of());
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
    BulkWriter.delete(link, guard, CollectionInfo.require(link, table.name()), filter);
  }

  @Override
  public void drop(TableName table) {
    staging.drop(table);
  }

  @Override
  public void analyze(TableName table) {
    // MongoDB's planner tries its plans out, and keeps no statistics.
  }

  @Override
  public void checkWritable(TableName table) {
    CollectionInfo collection = CollectionInfo.require(link, table.name());
    if (!collection.isKeyed()) {
      throw StoreException.permanent(
          "It is a time series, which has no unique _id by which a retry could find its documents.");
    }
    if (collection.options().getBoolean("capped", BsonBoolean.FALSE).getValue()) {
      throw StoreException.permanent("It is capped, so it could drop documents without a word.");
    }
  }
}
