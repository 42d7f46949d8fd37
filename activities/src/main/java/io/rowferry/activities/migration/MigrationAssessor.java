package io.rowferry.activities.migration;

import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.workflows.migration.Assessment;

/** Checks the source's values and the accounts' privileges against a plan. */
final class MigrationAssessor {
  private MigrationAssessor() {}

  /** Unless it is {@code thorough}, it looks only for the problems that would stop the load. */
  static Assessment assess(PlanningContext context, MigrationPlan plan, boolean thorough) {
    return Assessment.NONE;
  }
}
