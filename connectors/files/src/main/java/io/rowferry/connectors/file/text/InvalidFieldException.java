package io.rowferry.connectors.file.text;

/**
 * Thrown for a field that is not a valid value of its column's type. The message continues a
 * sentence that starts with the value, such as "is not a number".
 */
final class InvalidFieldException extends RuntimeException {
  private static final long serialVersionUID = 1;

  InvalidFieldException(String reason) {
    super(reason, null, false, false);
  }
}
