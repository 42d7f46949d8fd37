package io.rowferry.connectors.mongodb.log;

import static java.util.Objects.requireNonNull;

import com.mongodb.ClientSessionOptions;
import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.ChangeStreamIterable;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.FullDocument;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.mongodb.ChangedDocuments;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;

/** The source's database, for the requests that its connector does not make. */
final class WatchedDatabase implements AutoCloseable {
  /** The wire version of MongoDB 6.0. */
  private static final int WIRE_VERSION_OF_POST_IMAGES = 17;

  private final MongoClient client;
  private final MongoDatabase database;

  WatchedDatabase(LogContext context) {
    ConnectionString url = ChangedDocuments.url(context.sourceAddress());
    client =
        MongoClients.create(
            MongoClientSettings.builder()
                .applyToClusterSettings(
                    cluster -> cluster.serverSelectionTimeout(3, TimeUnit.SECONDS))
                .applyConnectionString(url)
                .build());
    database = client.getDatabase(requireNonNull(url.getDatabase()));
  }

  String name() {
    return database.getName();
  }

  BsonDocument run(String command) {
    return ChangedDocuments.call(
        () -> database.runCommand(new BsonDocument(command, new BsonInt32(1)), BsonDocument.class));
  }

  /** Every change that has been made is at this time or before it. */
  BsonTimestamp clusterTime() {
    return run("hello").getTimestamp("operationTime");
  }

  /** The collections' drops and renames and, if wanted, the changes of their documents. */
  MongoChangeStreamCursor<ChangeStreamDocument<RawBsonDocument>> watch(
      List<TableName> collections, LogPosition from, boolean documents) {
    List<String> names = collections.stream().map(TableName::name).toList();
    Bson wanted =
        Filters.or(
            Filters.and(
                Filters.in("ns.coll", names),
                Filters.in(
                    "operationType",
                    documents
                        ? List.of("drop", "rename", "insert", "update", "replace", "delete")
                        : List.of("drop", "rename"))),
            Filters.and(Filters.eq("to.db", name()), Filters.in("to.coll", names)),
            Filters.eq("operationType", "invalidate"));
    ChangeStreamIterable<RawBsonDocument> changes =
        database
            .watch(List.of(Aggregates.match(wanted)), RawBsonDocument.class)
            .maxAwaitTime(50, TimeUnit.MILLISECONDS);
    if (run("hello").getNumber("maxWireVersion").intValue() >= WIRE_VERSION_OF_POST_IMAGES) {
      changes.fullDocument(FullDocument.WHEN_AVAILABLE);
    }
    return ResumePositions.resume(changes, from).cursor();
  }

  MongoCursor<RawBsonDocument> documents(TableName collection) {
    return database.getCollection(collection.name(), RawBsonDocument.class).find().cursor();
  }

  /**
   * Ignores letter case, as column matching does. Scans the whole collection if no document has it.
   */
  boolean hasField(TableName collection, String field) {
    BsonDocument names =
        BsonDocument.parse(
            "{$map: {input: {$objectToArray: '$$ROOT'}, in: {$toLower: '$$this.k'}}}");
    BsonDocument wanted =
        new BsonDocument("$toLower", new BsonDocument("$literal", new BsonString(field)));
    Bson filter = Filters.expr(new BsonDocument("$in", new BsonArray(List.of(wanted, names))));
    return ChangedDocuments.call(
        () ->
            database.getCollection(collection.name(), RawBsonDocument.class).find(filter).first()
                != null);
  }

  /** The documents as they were at a cluster time. */
  List<RawBsonDocument> find(String collection, List<BsonValue> ids, BsonTimestamp time) {
    return find(collection, ids, readConcern("snapshot").append("atClusterTime", time));
  }

  /** The documents as they are at some time that is not before the given one. */
  List<RawBsonDocument> findPresent(String collection, List<BsonValue> ids, BsonTimestamp time) {
    return find(collection, ids, readConcern("majority").append("afterClusterTime", time));
  }

  private static BsonDocument readConcern(String level) {
    return new BsonDocument("level", new BsonString(level));
  }

  /** Uses a command, because the driver's read concerns cannot name a cluster time. */
  private List<RawBsonDocument> find(String collection, List<BsonValue> ids, BsonDocument concern) {
    BsonDocument command =
        new BsonDocument("find", new BsonString(collection))
            .append("filter", new BsonDocument("_id", new BsonDocument("$in", new BsonArray(ids))))
            .append("batchSize", new BsonInt32(ids.size() + 1))
            .append("readConcern", concern);
    List<RawBsonDocument> found = new ArrayList<>();
    try (ClientSession session =
        client.startSession(ClientSessionOptions.builder().causallyConsistent(false).build())) {
      for (String batch = "firstBatch"; ; batch = "nextBatch") {
        BsonDocument cursor =
            database.runCommand(session, command, RawBsonDocument.class).getDocument("cursor");
        cursor.getArray(batch).forEach(document -> found.add((RawBsonDocument) document));
        if (cursor.getInt64("id").getValue() == 0) {
          return found;
        }
        command =
            new BsonDocument("getMore", cursor.getInt64("id"))
                .append("collection", new BsonString(collection));
      }
    }
  }

  boolean mayWatch() {
    try {
      return ChangedDocuments.call(
          () -> {
            database.watch().cursor().close();
            return true;
          });
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Each collection's UUID by its name. It changes if the collection is dropped and created again.
   */
  Map<String, String> identities() {
    Map<String, String> identities = new HashMap<>();
    for (BsonDocument listed :
        ChangedDocuments.call(
            () ->
                database.listCollections(BsonDocument.class).into(new ArrayList<BsonDocument>()))) {
      BsonDocument info = listed.getDocument("info");
      identities.put(
          listed.getString("name").getValue(),
          info.containsKey("uuid") ? info.getBinary("uuid").asUuid().toString() : "");
    }
    return identities;
  }

  @Override
  public void close() {
    client.close();
  }
}
