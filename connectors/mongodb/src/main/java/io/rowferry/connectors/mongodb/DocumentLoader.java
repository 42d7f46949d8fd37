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
  private static final int MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;
  private static final byte[] ID = CommandDocuments.ID.getBytes(US_ASCII);

  private final GeneratedIds ids;
  private final boolean overwrites;
  private final TrackedWriter inserts;
  private final TrackedWriter replacements;
  private final BasicOutputBuffer withId = new BasicOutputBuffer();
  private final @Nullable List<BsonValue> undo;
  private long rows;
  private boolean emptyTimestamps;

  /**
   * A writer and the {@code _id}s sent to it. The ids are collected only if the writes may have to
   * be undone.
   */
  private record TrackedWriter(BulkWriter bulk, List<BsonValue> ids) {}

  /**
   * Creates a loader.
   *
   * @param overwrites whether to replace a document with the same {@code _id}, because an earlier
   *     attempt wrote it
   * @param undo if not null, receives the {@code _id} of each document that was written
   */
  DocumentLoader(
      MongoClientSession session,
      Runnable guard,
      CollectionInfo target,
      GeneratedIds ids,
      boolean overwrites,
      @Nullable List<BsonValue> undo) {
    this.ids = ids;
    this.overwrites = overwrites;
    this.undo = undo;
    inserts =
        new TrackedWriter(
            new BulkWriter(session, guard, target, BulkWriter.Operation.INSERT), new ArrayList<>());
    replacements =
        new TrackedWriter(
            new BulkWriter(session, guard, target, BulkWriter.Operation.UPDATE), new ArrayList<>());
  }

  /**
   * Builds an update that replaces the matching document with the expression's result, or inserts
   * that result.
   */
  static BsonDocument upsert(BsonDocument filter, BsonDocument expression) {
    // Use a pipeline, because a plain replacement may not have field names that begin with $.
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
    if (document.documentLength() > MAX_DOCUMENT_BYTES) {
      throw StoreException.badRow(
          "the document would have "
              + document.documentLength()
              + " bytes, and MongoDB holds "
              + MAX_DOCUMENT_BYTES,
          null);
    }
    boolean replaces = hasId && overwrites;
    TrackedWriter writer = replaces ? replacements : inserts;
    if (replaces) {
      writer
          .bulk()
          .add(
              upsert(
                  CommandDocuments.of(
                      CommandDocuments.ID, CommandDocuments.of("$eq", id(document))),
                  CommandDocuments.of("$literal", raw(document))));
    } else {
      writer.bulk().add(document);
    }
    if (undo != null) {
      writer.ids().add(id(document));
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
    for (TrackedWriter writer : List.of(inserts, replacements)) {
      writer.bulk().close();
      if (undo != null) {
        IntStream.range(0, writer.ids().size())
            .filter(writer.bulk()::isWritten)
            .mapToObj(writer.ids()::get)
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

  /** Returns a copy of the {@code _id}, because the document's buffer is reused. */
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
