package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ChunkOverwrite;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.bson.BsonDocument;
import org.bson.BsonObjectId;
import org.bson.BsonType;
import org.bson.types.ObjectId;

/**
 * Generates an {@code _id} for each document that has none. It consists of a two-byte marker, five
 * bytes for the chunk, one for the attempt and four for the row. A retry can therefore delete
 * exactly what earlier attempts wrote.
 */
final class GeneratedIds {
  private static final byte[] MARKER = {0x01, (byte) 0xf7};
  private static final int MAX_ATTEMPTS = 254;

  private final long chunk;
  private final int attempt;
  private int rows;

  private GeneratedIds(long chunk, int attempt) {
    this.chunk = chunk;
    this.attempt = attempt;
  }

  static GeneratedIds of(ChunkOverwrite.ChunkAttempt turn) {
    if (turn.number() > MAX_ATTEMPTS) {
      throw StoreException.permanent(
          "The chunk has been tried "
              + MAX_ATTEMPTS
              + " times. Start the job again, without --resume.");
    }
    return new GeneratedIds(
        UUID.nameUUIDFromBytes(turn.runId().getBytes(UTF_8)).getLeastSignificantBits()
            + turn.chunk(),
        turn.number());
  }

  /** For rows that do not belong to a chunk. */
  static GeneratedIds random() {
    return new GeneratedIds(ThreadLocalRandom.current().nextLong(), 0);
  }

  static boolean isGenerated(BsonCursor id) {
    return id.type() == BsonType.OBJECT_ID
        && id.data[id.value] == MARKER[0]
        && id.data[id.value + 1] == MARKER[1];
  }

  byte[] next() {
    return id(attempt, rows++);
  }

  BsonDocument ofEarlierAttempts() {
    return between(0, attempt);
  }

  BsonDocument ofThisAttempt() {
    return between(attempt, attempt + 1);
  }

  private BsonDocument between(int first, int end) {
    return CommandDocuments.of(
        CommandDocuments.ID,
        CommandDocuments.of(
            "$gte",
            new BsonObjectId(new ObjectId(id(first, 0))),
            "$lt",
            new BsonObjectId(new ObjectId(id(end, 0)))));
  }

  private byte[] id(int ofAttempt, int row) {
    return ByteBuffer.allocate(12)
        .putLong(chunk << Byte.SIZE | ofAttempt)
        .putInt(row)
        .put(0, MARKER)
        .array();
  }
}
