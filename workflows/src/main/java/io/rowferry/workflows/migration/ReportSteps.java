package io.rowferry.workflows.migration;

import io.temporal.activity.ActivityInterface;
import java.util.Set;

/** The activities that make a report and deliver it in pages. None changes a database. */
@ActivityInterface(namePrefix = "Migration")
public interface ReportSteps {
  /** The types of these activities in a history. */
  Set<String> TYPES = Set.of("MigrationAssess", "MigrationReport", "MigrationReportPage");

  /** Assesses a migration, and returns the first page. */
  ReportPage assess(MigrationRun run);

  /** Reads a finished migration's report from its target, and returns the first page. */
  ReportPage report(MigrationRun run);

  /** Returns a later page. Only the worker that made the report has it, and not for long. */
  ReportPage reportPage(String report, int number);
}
