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

/** Classifies what the driver throws, and what the server says of single writes. */
final class MongoErrors {
  static final int NAMESPACE_NOT_FOUND = 26;
  static final int INDEX_NOT_FOUND = 27;
  static final int NAMESPACE_EXISTS = 48;
  static final int TIME_LIMIT = 50;
  static final int DUPLICATE_KEY = 11000;

  private static final int UNAUTHORIZED = 13;
  private static final int OTHER_COLLECTION = 361;

  /** An unreachable or changing server, a lost cursor or snapshot, a lock, a killed operation. */
  private static final Set<Integer> PASSING =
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

  /** An element of a reply's {@code writeErrors}. */
  static StoreException ofWrite(BsonDocument error) {
    int code = error.getNumber("code").intValue();
    String message = error.getString("errmsg", new BsonString("error " + code)).getValue();
    if (code == DUPLICATE_KEY
        && error
            .getDocument("keyPattern", new BsonDocument())
            .keySet()
            .equals(Set.of(CommandDocuments.ID))) {
      // Not a row to set aside: a second try would take the other for its own, and write over it.
      return StoreException.permanent("Two documents have the same _id: " + message);
    }
    return classify(code, message, StoreException.Kind.BAD_ROW, null);
  }

  static StoreException classify(MongoException failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof MongoTimeoutException) {
      Matcher cause = ROOT_CAUSE.matcher(message);
      return StoreException.retryable(
          "No server that could take the request answered"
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
    if (code == OTHER_COLLECTION) {
      return StoreException.retryable("The collection was emptied or dropped meanwhile.");
    }
    if (code == UNAUTHORIZED) {
      // The server quotes the whole command, documents and all.
      return new StoreException(
          StoreException.Kind.DENIED,
          message.replaceFirst("(?s)\\{ ([^,]*),.*", "$1"),
          null,
          cause);
    }
    return new StoreException(
        PASSING.contains(code) ? StoreException.Kind.TRANSIENT : otherwise, message, null, cause);
  }
}
