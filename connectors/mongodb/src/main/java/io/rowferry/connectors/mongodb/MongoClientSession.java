package io.rowferry.connectors.mongodb;

import static java.util.Objects.requireNonNull;

import com.mongodb.ClientSessionOptions;
import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.MongoIterable;
import com.mongodb.client.model.CountOptions;
import io.rowferry.connectors.StoreException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * One session's access to the shared client. Its requests carry a unique comment, so that {@link
 * #abort} can find and kill them.
 */
final class MongoClientSession implements AutoCloseable {
  private static final int WIRE_VERSION_OF_5_0 = 13;
  private static final int WIRE_VERSION_OF_6_0 = 17;
  private static final int DEFAULT_BATCH_SIZE = 1000;

  private final MongoClient client;
  private final MongoDatabase database;
  private final BsonDocument hello;
  private final Executor background;
  private final String comment =
      "rowferry " + Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final Set<Cursor> cursors = new HashSet<>();
  private volatile boolean aborted;
  private @Nullable ClientSession snapshot;

  MongoClientSession(MongoClient client, String database, BsonDocument hello, Executor background) {
    this.client = client;
    this.database = client.getDatabase(database);
    this.hello = hello;
    this.background = background;
  }

  MongoDatabase database() {
    return database;
  }

  MongoDatabase admin() {
    return client.getDatabase("admin");
  }

  Executor background() {
    return background;
  }

  <T> T call(Supplier<T> work) {
    if (aborted) {
      throw StoreException.retryable("Stopped.");
    }
    return MongoErrors.call(work);
  }

  BsonDocument run(BsonDocument command) {
    BsonDocument reply =
        call(() -> database.runCommand(command, database.getReadPreference(), BsonDocument.class));
    if (reply.containsKey("writeConcernError")) {
      throw StoreException.retryable(
          "A write was not acknowledged: " + reply.getDocument("writeConcernError").toJson());
    }
    return reply;
  }

  /** Runs a write command. Returns false if it failed with the {@code harmless} error code. */
  boolean write(BsonDocument command, int harmless) {
    command.putAll(writeOptions());
    try {
      run(command);
      return true;
    } catch (StoreException e) {
      if (!MongoErrors.has(e, harmless)) {
        throw e;
      }
      return false;
    }
  }

  BsonDocument writeOptions() {
    return CommandDocuments.of(
        "writeConcern", database.getWriteConcern().asDocument(), "comment", comment);
  }

  /**
   * Returns the options that make a command fail if the collection has been dropped or replaced
   * since it was looked up.
   */
  BsonDocument fence(CollectionInfo collection) {
    BsonValue uuid = collection.uuid();
    return uuid != null && hello.getNumber("maxWireVersion").intValue() >= WIRE_VERSION_OF_6_0
        ? CommandDocuments.of("collectionUUID", uuid)
        : CommandDocuments.of();
  }

  /** A standalone server has no cluster times. */
  boolean hasClusterTimes() {
    return hello.containsKey("operationTime")
        && hello.getNumber("maxWireVersion").intValue() >= WIRE_VERSION_OF_5_0;
  }

  /** Makes every later find and aggregate read the data as of this cluster time. */
  void readAt(BsonTimestamp time) {
    snapshot =
        call(() -> client.startSession(ClientSessionOptions.builder().snapshot(true).build()));
    snapshot.setSnapshotTimestamp(time);
  }

  MongoCollection<RawBsonDocument> collection(String name) {
    return database.getCollection(name, RawBsonDocument.class);
  }

  FindIterable<RawBsonDocument> find(String collection, BsonDocument filter) {
    return (snapshot == null
            ? collection(collection).find(filter)
            : collection(collection).find(snapshot, filter))
        .comment(comment);
  }

  MongoIterable<RawBsonDocument> aggregate(String collection, List<BsonDocument> stages) {
    return (snapshot == null
            ? collection(collection).aggregate(stages)
            : collection(collection).aggregate(snapshot, stages))
        .allowDiskUse(true)
        .batchSize(DEFAULT_BATCH_SIZE)
        .comment(comment);
  }

  long count(String collection, BsonDocument filter) {
    return call(
        () -> collection(collection).countDocuments(filter, new CountOptions().comment(comment)));
  }

  Optional<RawBsonDocument> first(MongoIterable<RawBsonDocument> query) {
    return call(() -> Optional.ofNullable(query.first()));
  }

  Cursor open(MongoIterable<RawBsonDocument> query) {
    Cursor cursor = new Cursor(call(query::cursor));
    cursors.add(cursor);
    return cursor;
  }

  void forEach(MongoIterable<RawBsonDocument> query, Consumer<RawBsonDocument> work) {
    try (Cursor cursor = open(query)) {
      for (RawBsonDocument document = cursor.next(); document != null; document = cursor.next()) {
        work.accept(document);
      }
    }
  }

  void abort() {
    aborted = true;
    background.execute(this::killRequests);
  }

  @Override
  public void close() {
    List.copyOf(cursors).forEach(Cursor::close);
    if (snapshot != null) {
      snapshot.close();
    }
  }

  private void killRequests() {
    MongoDatabase admin = admin();
    try {
      for (BsonDocument operation :
          admin.aggregate(
              List.of(
                  CommandDocuments.of("$currentOp", CommandDocuments.of("localOps", true)),
                  CommandDocuments.of("$match", CommandDocuments.of("command.comment", comment)),
                  CommandDocuments.of("$project", CommandDocuments.of("opid", 1))),
              BsonDocument.class)) {
        admin.runCommand(
            CommandDocuments.of("killOp", 1, "op", requireNonNull(operation.get("opid"))));
      }
    } catch (MongoException | IllegalStateException unreachable) {
      // The session then stops at its next request.
    }
  }

  /** Iterates over a query's documents. Closing the session closes it too. */
  final class Cursor implements AutoCloseable {
    private final MongoCursor<RawBsonDocument> documents;
    private boolean ended;

    private Cursor(MongoCursor<RawBsonDocument> documents) {
      this.documents = documents;
    }

    @Nullable RawBsonDocument next() {
      if (!ended && (documents.available() > 0 || call(documents::hasNext))) {
        return documents.next();
      }
      close();
      return null;
    }

    @Override
    public void close() {
      ended = true;
      cursors.remove(this);
      documents.close();
    }
  }
}
