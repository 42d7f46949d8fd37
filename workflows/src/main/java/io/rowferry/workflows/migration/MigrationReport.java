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

  /** The report of a run that failed. It lists no objects, and its only note is the cause. */
  public static MigrationReport ofFailure(MigrationSpec spec, boolean assessment, String cause) {
    MigrationSummary summary =
        new MigrationSummary(
            assessment,
            MigrationSummary.Verdict.FAILED,
            MigrationSummary.ObjectCounts.of(List.of()),
            0,
            null,
            null);
    return new MigrationReport(
        VERSION,
        spec.sourceName(),
        spec.targetName(),
        summary,
        List.of(cause),
        List.of(),
        Assessment.NONE,
        List.of());
  }

  public List<ObjectReport> manual() {
    return withOutcome(ObjectReport.State.MANUAL);
  }

  /** The primary keys, unique indexes, foreign keys and checks among the manual work. */
  public List<ObjectReport> missingConstraints() {
    return objects.stream().filter(ObjectReport::lacksConstraint).toList();
  }

  public List<ObjectReport> withOutcome(ObjectReport.State outcome) {
    return objects.stream().filter(object -> object.outcome() == outcome).toList();
  }
}
