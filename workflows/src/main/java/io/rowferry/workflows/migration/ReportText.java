package io.rowferry.workflows.migration;

import java.util.Locale;

/** Words the findings of a report, the same way for the terminal, the page and a refusal. */
public final class ReportText {
  private ReportText() {}

  public static String describe(ValueProblem found) {
    return String.format(
        Locale.ROOT,
        "%s%s: %s (%,d row%s%s). %s",
        found.table(),
        found.column().isEmpty() ? "" : "." + found.column(),
        found.problem().replaceFirst("\\.$", ""),
        found.count(),
        found.count() == 1 ? "" : "s",
        found.exampleKey() == null ? "" : ", such as " + found.exampleKey(),
        found.remedy());
  }

  public static String describe(PrivilegeProblem found) {
    return "In the " + found.side() + ": " + found.problem() + " " + found.remedy();
  }
}
