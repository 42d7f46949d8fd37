package io.rowferry.connectors.file.text;

/** A field that is no value of its column's type. The message reads on from the field. */
final class InvalidFieldException extends RuntimeException {
  private static final long serialVersionUID = 1;

  InvalidFieldException(String reason) {
    super(reason, null, false, false);
  }
}
