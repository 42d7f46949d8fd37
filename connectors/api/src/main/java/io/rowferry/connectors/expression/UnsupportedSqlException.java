package io.rowferry.connectors.expression;

/**
 * Ends the translation of one expression or view. Readers and writers turn it into a refusal, so
 * their callers never see it.
 */
public final class UnsupportedSqlException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code construct} is a noun phrase in lower case, such as "the function soundex". */
  public UnsupportedSqlException(String construct) {
    super("Rowferry does not translate " + construct + ".");
  }
}
