package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/** Writes whole documents into one collection. */
final class DocumentLoader implements AutoCloseable {
  private static final int LARGEST = 16 * 1024 * 1024;
  private static final byte[] ID = CommandDocuments.ID.getBytes(US_ASCII);

  private final GeneratedIds ids;
  private final boolean overwrites;
  private final Lane inserts;
  private final Lane replacements;
  private final BasicOutputBuffer withId = new BasicOutputBuffer();
  private final @Nullable List<BsonValue> undo;
  private long rows;
  private boolean emptyTimestamps;

  /** {@code ids} is filled only where the writes may have to be undone. */
  private record Lane(BulkWriter bulk, List<BsonValue> ids) {}

  /**
   * Makes one.
   *
   * @param overwrites whether a document with the same {@code _id} is an earlier attempt's
   * @param undo gets the {@code _id} of each document that arrived, if they are wanted
   */
  DocumentLoader(
      MongoClientSession link,
      Runnable guard,
      CollectionInfo target,
      GeneratedIds ids,
      boolean overwrites,
      @Nullable List<BsonValue> undo) {
    this.ids = ids;
    this.overwrites = overwrites;
    this.undo = undo;
    inserts =
        new Lane(new BulkWriter(link, guard, target, BulkWriter.Verb.INSERT), new ArrayList<>());
    replacements =
        new Lane(new BulkWriter(link, guard, target, BulkWriter.Verb.UPDATE), new ArrayList<>());
  }

  /** An update that makes the document the result of the expression, or inserts that. */
  static BsonDocument upsert(BsonDocument filter, BsonDocument expression) {
    // A plain replacement may not have names that begin with a dollar sign.
    return CommandDocuments.of(
        "q", filter, "u", List.of(CommandDocuments.of("$replaceWith", expression)), "upsert", true);
  }

  static boolean isEmptyTimestamp(BsonCursor field) {
    return field.type() == BsonType.TIMESTAMP && field.integer() == 0;
  }

  void add(BsonCursor given) {
    boolean hasId = false;
    while (given.next()) {
      hasId = hasId || given.isId();
      if (isEmptyTimestamp(given)) {
        emptyTimestamps = true;
        inserts.bulk().keepEmptyTimestamps();
        replacements.bulk().keepEmptyTimestamps();
      }
    }
    BsonCursor document = hasId ? given : addId(given);
    if (document.documentLength() > LARGEST) {
      throw StoreException.badRow(
          "the document would have "
              + document.documentLength()
              + " bytes, and MongoDB holds "
              + LARGEST,
          null);
    }
    boolean replaces = hasId && overwrites;
    Lane lane = replaces ? replacements : inserts;
    if (replaces) {
      lane.bulk()
          .add(
              upsert(
                  CommandDocuments.of(
                      CommandDocuments.ID, CommandDocuments.of("$eq", id(document))),
                  CommandDocuments.of("$literal", raw(document))));
    } else {
      lane.bulk().add(document);
    }
    if (undo != null) {
      lane.ids().add(id(document));
    }
    rows++;
  }

  boolean sawEmptyTimestamps() {
    return emptyTimestamps;
  }

  long finish() {
    inserts.bulk().finish();
    replacements.bulk().finish();
    return rows;
  }

  @Override
  public void close() {
    for (Lane lane : List.of(inserts, replacements)) {
      lane.bulk().close();
      if (undo != null) {
        IntStream.range(0, lane.ids().size())
            .filter(lane.bulk()::isWritten)
            .mapToObj(lane.ids()::get)
            .forEach(undo::add);
      }
    }
  }

  private BsonCursor addId(BsonCursor document) {
    withId.truncateToPosition(0);
    withId.writeInt32(0);
    BsonCursor.begin(withId, BsonType.OBJECT_ID, ID);
    withId.writeBytes(ids.next());
    withId.writeBytes(
        document.data,
        document.origin + Integer.BYTES,
        document.documentLength() - Integer.BYTES - 1);
    BsonCursor.endDocument(withId, 0);
    return new BsonCursor(withId.getInternalBuffer(), 0);
  }

  /** A copy, since the document's bytes are soon written over. */
  private static BsonValue id(BsonCursor document) {
    BsonCursor field = new BsonCursor(document.data, document.origin);
    do {
      field.next();
    } while (!field.isId());
    return field.decoded();
  }

  private static RawBsonDocument raw(BsonCursor document) {
    return new RawBsonDocument(document.data, document.origin, document.documentLength());
  }
}
