package io.rowferry.workflows.migration;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What became of one object of the source.
 *
 * @param unproved whether its translation was accepted although its values could not all be
 *     compared
 * @param statements what the migration runs for it; empty unless it reaches the target
 * @param sourceText the source's definition; empty unless the object needs manual work
 * @param suggestion SQL from which the manual work can start; may be empty
 */
public record ObjectReport(
    String kind,
    String name,
    State outcome,
    boolean unproved,
    List<String> notes,
    List<String> statements,
    String sourceText,
    String suggestion) {
  private static final Set<String> CONSTRAINTS =
      Set.of("primary key", "foreign key", "check", "constraint");
  private static final Pattern UNIQUE = Pattern.compile("(?i)\\b(UNIQUE|PRIMARY KEY)\\b");

  /** Whether the target accepts rows that the source refuses, until this object is created. */
  boolean lacksConstraint() {
    return outcome == State.MANUAL
        && (CONSTRAINTS.contains(kind)
            || (kind.equals("index") && UNIQUE.matcher(sourceText + " " + suggestion).find()));
  }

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
