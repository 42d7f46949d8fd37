package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * What the server lists of a collection.
 *
 * @param type {@code collection}, {@code view} or {@code timeseries}
 */
record CollectionInfo(String name, String type, BsonDocument options, @Nullable BsonValue uuid) {
  /** Estimates, from the server's counters. */
  record Statistics(long documents, long bytes, boolean sharded) {}

  static Optional<CollectionInfo> find(MongoClientSession link, String name) {
    return list(link, CommandDocuments.of("name", name)).stream().findFirst();
  }

  static CollectionInfo require(MongoClientSession link, String name) {
    return find(link, name)
        .orElseThrow(() -> StoreException.permanent("There is no collection " + name + "."));
  }

  static List<CollectionInfo> list(MongoClientSession link, BsonDocument filter) {
    return link
        .call(
            () ->
                link.database()
                    .listCollections(BsonDocument.class)
                    .filter(filter)
                    .into(new ArrayList<>()))
        .stream()
        .map(
            listed ->
                new CollectionInfo(
                    listed.getString("name").getValue(),
                    listed.getString("type").getValue(),
                    listed.getDocument("options", CommandDocuments.of()),
                    listed.getDocument("info", CommandDocuments.of()).get("uuid")))
        .toList();
  }

  boolean isView() {
    return type.equals("view");
  }

  /** Whether {@code _id} is unique and has an index. */
  boolean isKeyed() {
    return type.equals("collection");
  }

  Statistics statistics(MongoClientSession link) {
    if (isView()) {
      return new Statistics(0, 0, false);
    }
    BsonDocument reply = link.run(CommandDocuments.of("collStats", name));
    BsonInt32 none = new BsonInt32(0);
    return new Statistics(
        reply.getNumber("count", none).longValue(),
        reply.getNumber("size", none).longValue(),
        reply.getBoolean("sharded", BsonBoolean.FALSE).getValue());
  }

  /** All but that of {@code _id}. */
  List<BsonDocument> indexes(MongoClientSession link) {
    return !isKeyed()
        ? List.of()
        : link
            .call(
                () -> link.collection(name).listIndexes(BsonDocument.class).into(new ArrayList<>()))
            .stream()
            .filter(
                index ->
                    !index.getString("name").getValue().equals("_id_")
                        && !index.containsKey("clustered"))
            .map(this::withCollation)
            .toList();
  }

  /**
   * The list leaves the simple collation out, and an index that is made with none gets the
   * collection's.
   */
  private BsonDocument withCollation(BsonDocument index) {
    if (options.containsKey("collation")) {
      index.putIfAbsent("collation", CommandDocuments.of("locale", "simple"));
    }
    return index;
  }
}
