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
 * A collection as {@code listCollections} describes it.
 *
 * @param type {@code collection}, {@code view} or {@code timeseries}
 */
record CollectionInfo(String name, String type, BsonDocument options, @Nullable BsonValue uuid) {
  /** Estimates, from the server's counters. */
  record Statistics(long documents, long bytes, boolean sharded) {}

  static Optional<CollectionInfo> find(MongoClientSession session, String name) {
    return list(session, CommandDocuments.of("name", name)).stream().findFirst();
  }

  static CollectionInfo require(MongoClientSession session, String name) {
    return find(session, name)
        .orElseThrow(() -> StoreException.permanent("There is no collection " + name + "."));
  }

  static List<CollectionInfo> list(MongoClientSession session, BsonDocument filter) {
    return session
        .call(
            () ->
                session
                    .database()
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

  Statistics statistics(MongoClientSession session) {
    if (isView()) {
      return new Statistics(0, 0, false);
    }
    BsonDocument reply = session.run(CommandDocuments.of("collStats", name));
    BsonInt32 none = new BsonInt32(0);
    return new Statistics(
        reply.getNumber("count", none).longValue(),
        reply.getNumber("size", none).longValue(),
        reply.getBoolean("sharded", BsonBoolean.FALSE).getValue());
  }

  /** Returns all indexes except the one on {@code _id}. */
  List<BsonDocument> indexes(MongoClientSession session) {
    return !isKeyed()
        ? List.of()
        : session
            .call(
                () ->
                    session
                        .collection(name)
                        .listIndexes(BsonDocument.class)
                        .into(new ArrayList<>()))
            .stream()
            .filter(
                index ->
                    !index.getString("name").getValue().equals("_id_")
                        && !index.containsKey("clustered"))
            .map(this::withCollation)
            .toList();
  }

  /**
   * Makes the simple collation explicit. {@code listIndexes} omits it, and an index created without
   * a collation would inherit the collection's.
   */
  private BsonDocument withCollation(BsonDocument index) {
    if (options.containsKey("collation")) {
      index.putIfAbsent("collation", CommandDocuments.of("locale", "simple"));
    }
    return index;
  }
}
