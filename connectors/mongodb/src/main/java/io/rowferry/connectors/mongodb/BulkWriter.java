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
 * Sends one kind of write to a collection, unordered, a megabyte at a time. One command is on its
 * way while the next is filled. The commands are spelt here, since the driver's own bulk writes
 * cannot name the collection's UUID.
 */
final class BulkWriter implements AutoCloseable {
  private static final int FULL_BYTES = 1_000_000;
  private static final int MOST_ITEMS = 50_000;

  /** A command, and the field that lists its items. */
  enum Verb {
    INSERT("insert", "documents"),
    UPDATE("update", "updates"),
    DELETE("delete", "deletes");

    private final String command;
    private final String items;

    Verb(String command, String items) {
      this.command = command;
      this.items = items;
    }
  }

  private final MongoClientSession link;
  private final Runnable guard;
  private final CollectionInfo target;
  private final Verb verb;
  private final BitSet written = new BitSet();
  private BasicOutputBuffer filling = new BasicOutputBuffer();
  private BasicOutputBuffer spare = new BasicOutputBuffer();
  private int list;
  private int items;
  private boolean emptyTimestamps;
  private @Nullable CompletableFuture<BsonDocument> reply;
  private int itemsOnTheWay;
  private int answered;
  private long affected;

  /** {@code guard} throws if the session may write no more. */
  BulkWriter(MongoClientSession link, Runnable guard, CollectionInfo target, Verb verb) {
    this.link = link;
    this.guard = guard;
    this.target = target;
    this.verb = verb;
  }

  /** Deletes every document within the filter, and counts them. */
  static long delete(
      MongoClientSession link, Runnable guard, CollectionInfo target, BsonDocument filter) {
    try (BulkWriter deletes = new BulkWriter(link, guard, target, Verb.DELETE)) {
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
    if (items > 0 && (filling.getSize() + length > FULL_BYTES || items == MOST_ITEMS)) {
      send();
    }
    if (items == 0) {
      filling.truncateToPosition(0);
      filling.writeInt32(0);
      BsonCursor.at(new BsonString(target.name())).copy(filling, verb.command.getBytes(US_ASCII));
      BsonCursor.begin(filling, BsonType.ARRAY, verb.items.getBytes(US_ASCII));
      list = filling.getSize();
      filling.writeInt32(0);
    }
    filling.writeByte(BsonType.DOCUMENT.getValue());
    filling.writeCString(Integer.toString(items++));
    filling.writeBytes(item.data, item.origin, length);
  }

  /**
   * Call it before adding a document with a top-level timestamp of 0, which the server would set to
   * now.
   */
  void keepEmptyTimestamps() {
    emptyTimestamps = true;
  }

  /** Gives the number of documents that were written, matched or deleted. */
  long finish() {
    if (items > 0) {
      send();
    }
    receive();
    return affected;
  }

  /** Whether the server has said that it took this item, counted from 0. */
  boolean isWritten(int item) {
    return written.get(item);
  }

  /** Waits for what is on its way, so that nothing arrives after a failure has been dealt with. */
  @Override
  public void close() {
    try {
      receive();
    } catch (StoreException later) {
      // The failure that cut the writing short is the one to report.
    }
  }

  private void send() {
    BsonCursor.endDocument(filling, list);
    BsonDocument options = link.writeOptions().append("ordered", BsonBoolean.FALSE);
    options.putAll(link.fence(target));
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
    reply = CompletableFuture.supplyAsync(() -> link.run(command), link.background());
    itemsOnTheWay = items;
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
    BsonDocument answer;
    try {
      answer = awaited.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    BsonArray errors = answer.getArray("writeErrors", new BsonArray());
    written.set(answered, answered + itemsOnTheWay);
    errors.forEach(
        error -> written.clear(answered + error.asDocument().getNumber("index").intValue()));
    answered += itemsOnTheWay;
    affected += answer.getNumber("n").longValue();
    if (!errors.isEmpty()) {
      throw MongoErrors.ofWrite(errors.get(0).asDocument());
    }
  }
}
