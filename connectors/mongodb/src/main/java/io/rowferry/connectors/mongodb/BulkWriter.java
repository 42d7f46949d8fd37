package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Sends inserts, updates or deletes to a collection in unordered commands of about a megabyte. One
 * command is in flight while the next is filled. The commands are encoded here, because the
 * driver's bulk writes cannot specify the collection's UUID.
 */
final class BulkWriter implements AutoCloseable {
  private static final int MAX_BATCH_BYTES = 1_000_000;
  private static final int MAX_ITEMS = 50_000;

  /** A write command, and the name of the field that lists its items. */
  enum Operation {
    INSERT("insert", "documents"),
    UPDATE("update", "updates"),
    DELETE("delete", "deletes");

    private final String command;
    private final String items;

    Operation(String command, String items) {
      this.command = command;
      this.items = items;
    }
  }

  private final MongoClientSession session;
  private final Runnable guard;
  private final CollectionInfo target;
  private final Operation operation;
  private final BitSet written = new BitSet();
  private BasicOutputBuffer filling = new BasicOutputBuffer();
  private BasicOutputBuffer spare = new BasicOutputBuffer();
  private int list;
  private int items;
  private boolean emptyTimestamps;
  private @Nullable CompletableFuture<BsonDocument> reply;
  private int itemsInFlight;
  private int itemsAcknowledged;
  private long affected;

  /** {@code guard} runs before each command, and throws if the session may no longer write. */
  BulkWriter(
      MongoClientSession session, Runnable guard, CollectionInfo target, Operation operation) {
    this.session = session;
    this.guard = guard;
    this.target = target;
    this.operation = operation;
  }

  /** Deletes the documents that match the filter, and returns their number. */
  static long delete(
      MongoClientSession session, Runnable guard, CollectionInfo target, BsonDocument filter) {
    try (BulkWriter deletes = new BulkWriter(session, guard, target, Operation.DELETE)) {
      deletes.add(deletion(filter));
      return deletes.finish();
    }
  }

  static BsonDocument deletion(BsonDocument filter) {
    return CommandDocuments.of("q", filter, "limit", 0);
  }

  void add(BsonDocument statement) {
    add(BsonCursor.of(CommandDocuments.raw(statement)));
  }

  void add(BsonCursor item) {
    int length = item.documentLength();
    if (items > 0 && (filling.getSize() + length > MAX_BATCH_BYTES || items == MAX_ITEMS)) {
      send();
    }
    if (items == 0) {
      filling.truncateToPosition(0);
      filling.writeInt32(0);
      BsonCursor.at(new BsonString(target.name()))
          .copy(filling, operation.command.getBytes(US_ASCII));
      BsonCursor.begin(filling, BsonType.ARRAY, operation.items.getBytes(US_ASCII));
      list = filling.getSize();
      filling.writeInt32(0);
    }
    filling.writeByte(BsonType.DOCUMENT.getValue());
    filling.writeCString(Integer.toString(items++));
    filling.writeBytes(item.data, item.origin, length);
  }

  /**
   * Call this before adding a document with a top-level timestamp of 0. Otherwise the server
   * replaces that value with the current time.
   */
  void keepEmptyTimestamps() {
    emptyTimestamps = true;
  }

  /** Sends the remaining items. Returns the number of documents inserted, matched or deleted. */
  long finish() {
    if (items > 0) {
      send();
    }
    receive();
    return affected;
  }

  /** Whether the server has acknowledged this item. Items are numbered from 0. */
  boolean isWritten(int item) {
    return written.get(item);
  }

  /** Waits for the command in flight, so that no write arrives after a failure has been handled. */
  @Override
  public void close() {
    try {
      receive();
    } catch (StoreException later) {
      // The caller reports the earlier failure, which interrupted the writing.
    }
  }

  private void send() {
    BsonCursor.endDocument(filling, list);
    BsonDocument options = session.writeOptions().append("ordered", BsonBoolean.FALSE);
    options.putAll(session.fence(target));
    if (emptyTimestamps) {
      options.put("bypassEmptyTsReplacement", BsonBoolean.TRUE);
    }
    BsonCursor more = BsonCursor.of(CommandDocuments.raw(options));
    filling.writeBytes(more.data, more.end, more.documentLength() - Integer.BYTES - 1);
    BsonCursor.endDocument(filling, 0);
    RawBsonDocument command =
        new RawBsonDocument(filling.getInternalBuffer(), 0, filling.getSize());
    receive();
    guard.run();
    reply = CompletableFuture.supplyAsync(() -> session.run(command), session.background());
    itemsInFlight = items;
    items = 0;
    BasicOutputBuffer sent = filling;
    filling = spare;
    spare = sent;
  }

  private void receive() {
    CompletableFuture<BsonDocument> awaited = reply;
    if (awaited == null) {
      return;
    }
    reply = null;
    BsonDocument response;
    try {
      response = awaited.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    BsonArray errors = response.getArray("writeErrors", new BsonArray());
    written.set(itemsAcknowledged, itemsAcknowledged + itemsInFlight);
    errors.forEach(
        error ->
            written.clear(itemsAcknowledged + error.asDocument().getNumber("index").intValue()));
    itemsAcknowledged += itemsInFlight;
    affected += response.getNumber("n").longValue();
    if (!errors.isEmpty()) {
      throw MongoErrors.classifyWriteError(errors.get(0).asDocument());
    }
  }
}
