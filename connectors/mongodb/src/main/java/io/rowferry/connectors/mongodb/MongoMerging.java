package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Merges staged documents into a collection, and deletes documents by key, in batches. Every
 * operation is idempotent.
 */
record MongoMerging(MongoClientSession session, Runnable guard) implements Merging {
  private static final int KEY_BATCH_SIZE = 500;
  private static final String FOUND = "rowferry_found";

  /**
   * A document from a collection replaces the one with the same key. A row from a table sets only
   * its own fields.
   */
  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    boolean whole = columns.contains(Column.REST.name());
    withKeyIndex(
        target,
        key,
        collection -> {
          try (BulkWriter updates =
              new BulkWriter(session, guard, collection, BulkWriter.Operation.UPDATE)) {
            session.forEach(
                new MongoQuery(session, staging).take(0, false),
                document -> {
                  Set<String> absent = new HashSet<>(whole ? List.of() : columns);
                  for (BsonCursor field = BsonCursor.of(document); field.next(); ) {
                    absent.remove(field.name());
                    if (DocumentLoader.isEmptyTimestamp(field)) {
                      updates.keepEmptyTimestamps();
                    }
                  }
                  updates.add(
                      DocumentLoader.upsert(
                          sameKey(document, key), merged(document, whole, absent, key)));
                });
            return updates.finish();
          }
        });
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    List<BsonDocument> absent =
        List.of(
            CommandDocuments.of("$match", UserJson.filter(filter)),
            CommandDocuments.of("$project", CommandDocuments.ascending(key)),
            CommandDocuments.of("$lookup", lookUp(keys, key)),
            CommandDocuments.of(
                "$match", CommandDocuments.of(FOUND, CommandDocuments.of("$size", 0))),
            CommandDocuments.of("$project", CommandDocuments.of(CommandDocuments.ID, 1)));
    CollectionInfo collection = CollectionInfo.require(session, target.name());
    return withKeyIndex(
        keys,
        key,
        indexed ->
            delete(
                collection,
                session.aggregate(target.name(), absent),
                List.of(CommandDocuments.ID),
                null));
  }

  @Override
  public long deleteStaged(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    return withKeyIndex(
        target, key, collection -> delete(collection, keysOf(keys, key), key, filter));
  }

  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    return BulkWriter.delete(
        session, guard, CollectionInfo.require(session, target.name()), UserJson.filter(filter));
  }

  @Override
  public long countStaged(TableName target, TableName staging, List<String> key) {
    return withKeyIndex(
        target,
        key,
        collection -> {
          long count = 0;
          List<BsonDocument> some = new ArrayList<>();
          try (MongoClientSession.Cursor keys = session.open(keysOf(staging, key))) {
            for (RawBsonDocument document = keys.next(); document != null; document = keys.next()) {
              some.add(sameKey(document, key));
              if (some.size() == KEY_BATCH_SIZE) {
                count += countAny(target, some);
                some.clear();
              }
            }
          }
          return count + countAny(target, some);
        });
  }

  @Override
  public Optional<String> repeatedKey(TableName staging, List<String> key) {
    if (key.contains(CommandDocuments.ID)) {
      return Optional.empty();
    }
    List<BsonDocument> repeated =
        List.of(
            CommandDocuments.of(
                "$group",
                CommandDocuments.of(
                    CommandDocuments.ID,
                    key.stream().map(name -> "$" + plain(name)).toList(),
                    "copies",
                    CommandDocuments.of("$sum", 1))),
            CommandDocuments.of(
                "$match", CommandDocuments.of("copies", CommandDocuments.of("$gt", 1))),
            CommandDocuments.of("$limit", 1));
    return session
        .first(session.aggregate(staging.name(), repeated))
        .map(
            group ->
                group.getArray(CommandDocuments.ID).stream()
                    .map(part -> new String(new BsonToJson().format(BsonCursor.at(part)), UTF_8))
                    .collect(joining(", ")));
  }

  @Override
  public void checkFilter(TableName target, String filter) {
    session.first(
        session.aggregate(
            target.name(),
            List.of(
                CommandDocuments.of("$match", UserJson.filter(filter)),
                CommandDocuments.of("$limit", 1))));
  }

  static BsonDocument merged(
      RawBsonDocument staged, boolean whole, Set<String> absent, List<String> key) {
    BsonDocument literal = CommandDocuments.of("$literal", staged);
    if (whole && key.contains(CommandDocuments.ID)) {
      return literal;
    }
    BsonValue kept = whole ? CommandDocuments.of() : new BsonString("$$ROOT");
    for (String name : absent) {
      kept =
          CommandDocuments.of(
              "$unsetField",
              CommandDocuments.of("field", CommandDocuments.of("$literal", name), "input", kept));
    }
    // Keep the existing _id, because an update may not change it.
    return CommandDocuments.of(
        "$mergeObjects", List.of(kept, literal, CommandDocuments.of(CommandDocuments.ID, "$_id")));
  }

  private static BsonDocument lookUp(TableName keys, List<String> key) {
    BsonDocument lookUp = CommandDocuments.of("from", keys.name(), "as", FOUND);
    if (key.size() == 1) {
      // The server runs this form many times faster.
      lookUp.putAll(CommandDocuments.of("localField", key.get(0), "foreignField", key.get(0)));
      return lookUp;
    }
    BsonDocument variables = CommandDocuments.of();
    List<BsonDocument> equal = new ArrayList<>();
    for (String name : key) {
      String variable = "part" + variables.size();
      variables.put(variable, new BsonString("$" + name));
      equal.add(CommandDocuments.of("$eq", List.of("$" + name, "$$" + variable)));
    }
    lookUp.putAll(
        CommandDocuments.of(
            "let",
            variables,
            "pipeline",
            List.of(
                CommandDocuments.of(
                    "$match", CommandDocuments.of("$expr", CommandDocuments.of("$and", equal))),
                CommandDocuments.of("$limit", 1))));
    return lookUp;
  }

  private long countAny(TableName target, List<BsonDocument> filters) {
    return filters.isEmpty()
        ? 0
        : session.count(target.name(), CommandDocuments.of("$or", filters));
  }

  private long delete(
      CollectionInfo target,
      MongoIterable<RawBsonDocument> keys,
      List<String> key,
      @Nullable String filter) {
    BsonDocument within = UserJson.filter(filter);
    try (BulkWriter deletes = new BulkWriter(session, guard, target, BulkWriter.Operation.DELETE)) {
      session.forEach(
          keys,
          document ->
              deletes.add(
                  BulkWriter.deletion(
                      CommandDocuments.allOf(List.of(sameKey(document, key), within)))));
      return deletes.finish();
    }
  }

  private MongoIterable<RawBsonDocument> keysOf(TableName staging, List<String> key) {
    return session.aggregate(
        staging.name(), List.of(CommandDocuments.of("$project", CommandDocuments.ascending(key))));
  }

  static BsonDocument sameKey(RawBsonDocument document, List<String> key) {
    BsonDocument filter = CommandDocuments.of();
    key.forEach(
        name ->
            filter.put(
                name,
                CommandDocuments.of(
                    "$eq", requireNonNullElse(document.get(name), BsonNull.VALUE))));
    return filter;
  }

  /**
   * Runs the work with an index on the key, creating a temporary one if needed. Otherwise each key
   * would cost a collection scan.
   */
  private long withKeyIndex(
      TableName table, List<String> key, Function<CollectionInfo, Long> work) {
    key.forEach(MongoMerging::plain);
    CollectionInfo collection = CollectionInfo.require(session, table.name());
    if (key.contains(CommandDocuments.ID)
        || collection.indexes(session).stream().anyMatch(index -> coversKey(index, key))) {
      return work.apply(collection);
    }
    SchemaObject index =
        MongoIndexes.object(
            table,
            MongoIndexes.TEMPORARY,
            CommandDocuments.of("key", CommandDocuments.ascending(key)));
    MongoConstraints indexes = new MongoConstraints(session, guard);
    // A failed attempt may have left a temporary index on a different key.
    indexes.drop(index);
    indexes.create(index);
    long result = work.apply(collection);
    indexes.drop(index);
    return result;
  }

  private static boolean coversKey(BsonDocument index, List<String> key) {
    List<String> fields = List.copyOf(index.getDocument("key").keySet());
    // A hidden or partial index counts too. It may not help, but MongoDB refuses a second index on
    // the same keys.
    return !index.getString("name").getValue().equals(MongoIndexes.TEMPORARY)
        && key.containsAll(fields.subList(0, Math.min(fields.size(), key.size())));
  }

  private static String plain(String name) {
    return CommandDocuments.plain(name, "part of a key");
  }
}
