package io.rowferry.cli.copy;

import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.run.Warnings;
import java.util.ArrayList;
import java.util.List;

/** Formats warnings for the terminal: under a heading for each severity, most serious first. */
final class WarningSummary {
  private WarningSummary() {}

  static List<String> lines(List<String> warnings) {
    List<String> lines = new ArrayList<>();
    for (String warning : Warnings.sorted(warnings)) {
      String heading =
          switch (Severity.of(warning)) {
            case DATA -> "Warnings about data that may differ or was left out:";
            case SCHEMA -> "Warnings about parts of the schema that were not copied:";
            case UNKNOWN -> "Warnings:";
            case NOTE -> "Notes on speed and operation:";
          };
      lines.add(heading);
      lines.add("  - " + Severity.textOf(warning));
    }
    // Keeps each heading, and each repeated warning, once.
    return lines.stream().distinct().toList();
  }
}
