package io.rowferry.connectors.mongodb.log;

import com.mongodb.client.ChangeStreamIterable;
import io.rowferry.connectors.change.LogPosition;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;

/** Positions in a change stream. The order is a cluster time, and the offset has a resume token. */
final class ResumePositions {
  private static final String TOKEN = "resume_token";

  private ResumePositions() {}

  /** For a new stream, which has no token yet. */
  static LogPosition after(BsonTimestamp time) {
    return new LogPosition(order(time), Map.of());
  }

  static LogPosition after(BsonDocument token) {
    return new LogPosition(
        order(time(token)),
        Map.of(TOKEN, Base64.getEncoder().encodeToString(ChangeEvents.bson(token))));
  }

  static <T> ChangeStreamIterable<T> resume(ChangeStreamIterable<T> stream, LogPosition position) {
    return position.offset().get(TOKEN) instanceof String token
        ? stream.startAfter(new RawBsonDocument(Base64.getDecoder().decode(token)))
        : stream.startAtOperationTime(new BsonTimestamp(LogPosition.low(position.order()) + 1));
  }

  static String order(BsonTimestamp time) {
    return LogPosition.order(0, time.getValue());
  }

  /** A resume token begins with a type's byte and the cluster time. */
  static BsonTimestamp time(BsonDocument token) {
    return new BsonTimestamp(
        HexFormat.fromHexDigitsToLong(token.getString("_data").getValue(), 2, 18));
  }
}
