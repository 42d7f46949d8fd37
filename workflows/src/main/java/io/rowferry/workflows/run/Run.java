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
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Run(String id, Job job, @Nullable String planKey, @Nullable SourceSnapshot snapshot) {
  public Run(String id, Job job) {
    this(id, job, null, null);
  }

  /** This run after analysis, which may have chosen to resume an earlier run's id. */
  public Run plannedAs(RunOutline outline) {
    return new Run(outline.runId(), job, outline.signed() ? planKey : null, null);
  }

  public Run withJob(Job other) {
    return new Run(id, other, planKey, snapshot);
  }

  /** Leaves out the key, so that it stays out of logs. */
  @Override
  public String toString() {
    return id;
  }
}
