package io.rowferry.workflows.run;

import java.util.stream.Stream;

/**
 * How serious a warning is, most serious first. Ledgers, histories and JSON results hold warnings
 * as strings, so the severity travels as a label at the start of the text. The dashboard's
 * widgets.js knows the same labels.
 */
public enum Severity {
  /** The sink's rows may differ from the source's, or some were left out. */
  DATA("[data] "),
  /** A part of the schema was not copied. */
  SCHEMA("[schema] "),
  /** Stored by release 0.1, which had no labels. Such a warning may be serious. */
  UNKNOWN(""),
  /** About speed or operation. The copy itself is not affected. */
  NOTE("[note] ");

  private final String label;

  Severity(String label) {
    this.label = label;
  }

  /** Makes a warning of this severity. */
  public String warning(String text) {
    return label + text;
  }

  public static Severity of(String warning) {
    return Stream.of(DATA, SCHEMA, NOTE)
        .filter(level -> warning.startsWith(level.label))
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** The warning without its label. */
  public static String textOf(String warning) {
    return warning.substring(of(warning).label.length());
  }
}
