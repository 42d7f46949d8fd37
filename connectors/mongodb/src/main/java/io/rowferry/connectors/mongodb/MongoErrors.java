package io.rowferry.connectors.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoConnectionPoolClearedException;
import com.mongodb.MongoException;
import com.mongodb.MongoInterruptedException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoTimeoutException;
import io.rowferry.connectors.StoreException;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/** Classifies the driver's exceptions, and the server's errors for individual writes. */
final class MongoErrors {
  static final int NAMESPACE_NOT_FOUND = 26;
  static final int INDEX_NOT_FOUND = 27;
  static final int NAMESPACE_EXISTS = 48;
  static final int TIME_LIMIT = 50;
  static final int DUPLICATE_KEY = 11000;

  private static final int UNAUTHORIZED = 13;
  private static final int COLLECTION_UUID_MISMATCH = 361;

  /**
   * The codes for an unreachable server, a failover, a lost cursor or snapshot, a lock conflict and
   * a killed operation.
   */
  private static final Set<Integer> RETRYABLE_CODES =
      Set.of(
          6, 7, 24, 43, 46, 64, 89, 91, 112, 133, 134, 175, 189, 237, 239, 246, 262, 276, 9001,
          10107, 11600, 11601, 11602, 12586, 13435, 13436);

  private static final Pattern ROOT_CAUSE =
      Pattern.compile(".*\\{[\\w.]+Exception: ([^{}]+)}", Pattern.DOTALL);

  private MongoErrors() {}

  static <T> T call(Supplier<T> work) {
    try {
      return work.get();
    } catch (MongoException e) {
      throw classify(e);
    }
  }

  static boolean has(StoreException failure, int code) {
    return failure.getCause() instanceof MongoException cause && cause.getCode() == code;
  }

  /** Classifies one element of a reply's {@code writeErrors}. */
  static StoreException classifyWriteError(BsonDocument error) {
    int code = error.getNumber("code").intValue();
    String message = error.getString("errmsg", new BsonString("error " + code)).getValue();
    if (code == DUPLICATE_KEY
        && error
            .getDocument("keyPattern", new BsonDocument())
            .keySet()
            .equals(Set.of(CommandDocuments.ID))) {
      // This must not be a rejectable row. A retry would mistake the other document for its own,
      // and overwrite it.
      return StoreException.permanent("Two documents have the same _id: " + message);
    }
    return classify(code, message, StoreException.Kind.BAD_ROW, null);
  }

  static StoreException classify(MongoException failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof MongoTimeoutException) {
      Matcher cause = ROOT_CAUSE.matcher(message);
      return StoreException.retryable(
          "No suitable MongoDB server answered"
              + (cause.lookingAt() ? ": " + cause.group(1) : "")
              + ".");
    }
    if (failure instanceof MongoSecurityException) {
      return failure.getCause() instanceof MongoException cause
              && classify(cause).kind() == StoreException.Kind.TRANSIENT
          ? classify(cause)
          : StoreException.permanent(
              "Authentication failed; check the user, the password and the URL's authSource.");
    }
    boolean lost =
        failure instanceof MongoSocketException
            || failure instanceof MongoConnectionPoolClearedException
            || failure instanceof MongoInterruptedException;
    return classify(
        failure.getCode(),
        failure instanceof MongoCommandException refused ? refused.getErrorMessage() : message,
        lost ? StoreException.Kind.TRANSIENT : StoreException.Kind.PERMANENT,
        failure);
  }

  private static StoreException classify(
      int code, String message, StoreException.Kind otherwise, @Nullable Throwable cause) {
    if (code == COLLECTION_UUID_MISMATCH) {
      return StoreException.retryable(
          "The collection was emptied or dropped while Rowferry was writing to it.");
    }
    if (code == UNAUTHORIZED) {
      // Shorten the message, because the server quotes the whole command, including its documents.
      return new StoreException(
          StoreException.Kind.DENIED,
          message.replaceFirst("(?s)\\{ ([^,]*),.*", "$1"),
          null,
          cause);
    }
    return new StoreException(
        RETRYABLE_CODES.contains(code) ? StoreException.Kind.TRANSIENT : otherwise,
        message,
        null,
        cause);
  }
}
