package io.rowferry.workflows.migration;

import java.util.List;

/**
 * The whole result of an assessment or a migration: every object of the source, and every problem.
 *
 * @param version of this format
 * @param source without any secret, as is {@code target}
 * @param conflicts the target's objects that would make it refuse the migration
 * @param notes about the migration as a whole
 */
public record MigrationReport(
    int version,
    String source,
    String target,
    MigrationSummary summary,
    List<String> notes,
    List<String> conflicts,
    Assessment findings,
    List<ObjectReport> objects) {
  public static final int VERSION = 1;

  public List<ObjectReport> manual() {
    return withOutcome(ObjectReport.State.MANUAL);
  }

  public List<ObjectReport> withOutcome(ObjectReport.State outcome) {
    return objects.stream().filter(object -> object.outcome() == outcome).toList();
  }
}
