package io.rowferry.workflows.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.workflows.job.Job;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job.
 *
 * @param id stays the same across continue-as-new, retry and resume
 * @param planKey signs the parts of the plan that are sent to the source, and is never stored in
 *     the sink. Null if the plan in the ledger is not signed.
 * @param snapshot the snapshot that the copy read; set only for the verification after it
 * @param migration the plan that lists the job's tables, if the run is a part of a migration
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Run(
    String id,
    Job job,
    @Nullable String planKey,
    @Nullable SourceSnapshot snapshot,
    @Nullable PlanReference migration) {
  public Run(String id, Job job, @Nullable String planKey, @Nullable SourceSnapshot snapshot) {
    this(id, job, planKey, snapshot, null);
  }

  public Run(String id, Job job) {
    this(id, job, null, null);
  }

  /** This run after analysis, which may have chosen to resume an earlier run's id. */
  public Run plannedAs(RunOutline outline) {
    return new Run(outline.runId(), job, outline.signed() ? planKey : null, null, migration);
  }

  /** This run as the steps after its load see it. They read that snapshot, if there is one. */
  public Run reading(@Nullable SourceSnapshot loaded) {
    return new Run(id, job, null, loaded, migration);
  }

  public Run withJob(Job other) {
    return new Run(id, other, planKey, snapshot, migration);
  }

  /** Leaves out the key, so that it stays out of logs. */
  @Override
  public String toString() {
    return id;
  }
}
