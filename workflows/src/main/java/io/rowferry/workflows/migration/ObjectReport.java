package io.rowferry.workflows.migration;

import java.util.List;

/**
 * What became of one object of the source.
 *
 * @param statements what the migration runs for it; empty unless it reaches the target
 * @param sourceText the source's definition; empty unless the object needs manual work
 * @param suggestion SQL from which the manual work can start; may be empty
 */
public record ObjectReport(
    String kind,
    String name,
    State outcome,
    List<String> notes,
    List<String> statements,
    String sourceText,
    String suggestion) {
  /** In the order in which the report lists them. */
  public enum State {
    MANUAL("Needs manual work"),
    DIFFERENT("Converted with a difference"),
    LEFT_OUT("Left out"),
    CONVERTED("Converted");

    private final String title;

    State(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }
}
