package io.rowferry.connectors.mongo;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Tables;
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
record MongoTables(Link link, Runnable guard, MongoStaging staging) implements Tables {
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
    return link.count(table.name(), Documents.of());
  }

  @Override
  public boolean isEmpty(TableName table) {
    return link.first(
            link.find(table.name(), Documents.of()).projection(Documents.of(Documents.ID, 1)))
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
      Bulk.delete(link, guard, collection, Documents.of());
    } else {
      staging.output(
          collection,
          List.of(Documents.of("$limit", 1), Documents.of("$match", Documents.of("$expr", false))),
          table);
    }
  }

  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    BsonDocument filter = Documents.of();
    texts.forEach((field, text) -> filter.put(field, new BsonString(text)));
    Bulk.delete(link, guard, CollectionInfo.require(link, table.name()), filter);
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
