package io.rowferry.connectors;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** An error from a store. The connector classifies it, because it knows the vendor's codes. */
public final class StoreException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** What the caller can do about it. */
  public enum Kind {
    /** A retry may succeed, as after a lost connection, a deadlock or a restart. */
    TRANSIENT,
    /** The store refused a row. The other rows may be fine. */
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

  /** The reason without the copy of the whole row that some servers append to it. */
  public String reasonWithoutRow() {
    return reason().replaceFirst("(?s)\\. Failing row contains .*", "");
  }

  /** Returns the same error, with the place where it happened in front of its message. */
  public StoreException at(String place) {
    return new StoreException(kind, place + ": " + getMessage(), column, getCause());
  }
}
