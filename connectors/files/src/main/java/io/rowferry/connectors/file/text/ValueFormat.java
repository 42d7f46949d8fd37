package io.rowferry.connectors.file.text;

import io.rowferry.connectors.table.Column;
import java.util.stream.Stream;

/** The date order or decimal separator that a column uses. */
public enum ValueFormat {
  /** No format is known, so only unambiguous values are accepted. */
  UNSPECIFIED(""),
  DAY_FIRST(", day first"),
  MONTH_FIRST(", month first"),
  /** The separator is unknown, and the file uses semicolons, so even 1.234 may mean 1234. */
  UNKNOWN_SEPARATOR(", either separator"),
  POINT(", decimal point"),
  COMMA(", decimal comma");

  private final String label;

  ValueFormat(String label) {
    this.label = label;
  }

  /**
   * The format is stored in the column's native type, which carries it from analysis to every read.
   */
  static ValueFormat of(Column column) {
    return Stream.of(DAY_FIRST, MONTH_FIRST, UNKNOWN_SEPARATOR, POINT, COMMA)
        .filter(valueFormat -> column.nativeType().contains(valueFormat.label))
        .findFirst()
        .orElse(UNSPECIFIED);
  }

  String label() {
    return label;
  }
}
