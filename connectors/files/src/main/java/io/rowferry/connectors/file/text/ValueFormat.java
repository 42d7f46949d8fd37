package io.rowferry.connectors.file.text;

import io.rowferry.connectors.table.Column;
import java.util.stream.Stream;

/** How a column spells what people spell in more than one way. */
public enum ValueFormat {
  /** Only what can be read in one way is read. */
  USUAL(""),
  DAY_FIRST(", day first"),
  MONTH_FIRST(", month first"),
  /** Nothing has shown which, in a file where even 1.234 may be a thousand and more. */
  UNSETTLED(", either separator"),
  POINT(", decimal point"),
  COMMA(", decimal comma");

  private final String words;

  ValueFormat(String words) {
    this.words = words;
  }

  /** A column's native type carries its style from the analysis to every read. */
  static ValueFormat of(Column column) {
    return Stream.of(DAY_FIRST, MONTH_FIRST, UNSETTLED, POINT, COMMA)
        .filter(style -> column.nativeType().contains(style.words))
        .findFirst()
        .orElse(USUAL);
  }

  String words() {
    return words;
  }
}
