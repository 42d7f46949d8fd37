package io.rowferry.connectors;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** A store's error, classified where the vendor's code is known. */
public final class StoreException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** What the caller can do about it. */
  public enum Kind {
    /** Try again: a lost connection, a deadlock, a restart. */
    TRANSIENT,
    /** Some row is at fault; the others may be fine. */
    BAD_ROW,
    /** The account lacks a privilege. */
    DENIED,
    PERMANENT
  }

  private final Kind kind;
  private final @Nullable String column;

  public StoreException(
      Kind kind, String message, @Nullable String column, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
    this.column = column;
  }

  public static StoreException permanent(String message) {
    return new StoreException(Kind.PERMANENT, message, null, null);
  }

  public static StoreException retryable(String message) {
    return new StoreException(Kind.TRANSIENT, message, null, null);
  }

  public static StoreException badRow(String message, @Nullable String column) {
    return new StoreException(Kind.BAD_ROW, message, column, null);
  }

  public Kind kind() {
    return kind;
  }

  /** The column of a bad row, where the store names it. */
  public @Nullable String column() {
    return column;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** The reason, for a caller that names the row itself. PostgreSQL would quote all of it. */
  public String reasonWithoutRow() {
    return reason().replaceFirst("(?s)\\. Failing row contains .*", "");
  }

  /** The same error, saying where it happened. */
  public StoreException at(String place) {
    return new StoreException(kind, place + ": " + getMessage(), column, getCause());
  }
}
