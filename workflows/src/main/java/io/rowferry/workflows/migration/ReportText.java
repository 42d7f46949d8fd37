package io.rowferry.workflows.migration;

import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.VerificationResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Words the findings of a report, the same way for the terminal, the page and a refusal. */
public final class ReportText {
  private ReportText() {}

  /** The report's totals, one sentence for each subject. */
  public static List<String> figures(MigrationReport report) {
    MigrationSummary summary = report.summary();
    MigrationSummary.ObjectCounts counts = summary.objects();
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "Objects: %,d converted, %,d converted with a difference, %,d for manual work%s.",
            counts.converted(),
            counts.different(),
            counts.manual(),
            counts.leftOut() == 0 ? "" : ", " + number(counts.leftOut()) + " left out"));
    if (counts.unproved() > 0) {
      lines.add(
          "Not proved: "
              + count(counts.unproved(), "translation")
              + " among the converted objects, whose values could not all be compared.");
    }
    Estimate estimate = report.findings().estimate();
    if (estimate != null && summary.assessment()) {
      lines.add(
          "Estimate: about %s (%s), in about %s."
              .formatted(
                  count(estimate.rows(), "row"), size(estimate.bytes()), time(estimate.seconds())));
    }
    LoadSummary load = summary.load();
    if (load != null) {
      lines.add(
          "Loaded %s (%s) into %s."
                  .formatted(
                      count(load.rows(), "row"), size(load.bytes()), count(load.tables(), "table"))
              + (load.rejected() == 0
                  ? ""
                  : " Put " + count(load.rejected(), "row") + " into rowferry_rejects."));
      lines.add(describe(summary.verification()));
    }
    int missing = report.missingConstraints().size();
    if (missing > 0) {
      lines.add(
          "WARNING: The target "
              + (summary.assessment() ? "would lack " : "lacks ")
              + count(missing, "constraint")
              + " of the source. It accepts rows that the source refuses until you add "
              + (missing == 1 ? "it." : "them."));
    }
    return lines;
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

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

  private static String describe(@Nullable VerificationResult verification) {
    if (verification == null) {
      return "The rows were not compared.";
    }
    Comparison found = verification.found();
    return "Compared "
        + count(found.sourceRows(), "row")
        + ": "
        + (verification.equal()
            ? "no difference."
            : "differences in " + count(found.differingTables(), "table") + ".");
  }

  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  private static String size(long bytes) {
    if (bytes < 1_000_000) {
      return number((bytes + 999) / 1000) + " kB";
    }
    return bytes < 1_000_000_000
        ? String.format(Locale.ROOT, "%.1f MB", bytes / 1e6)
        : String.format(Locale.ROOT, "%,.1f GB", bytes / 1e9);
  }

  private static String time(long seconds) {
    Duration time = Duration.ofSeconds(seconds);
    if (time.toHours() >= 2) {
      return count(time.toHours(), "hour");
    }
    return time.toMinutes() >= 2 ? count(time.toMinutes(), "minute") : count(seconds, "second");
  }
}
