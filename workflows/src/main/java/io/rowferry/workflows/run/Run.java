package io.rowferry.workflows.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.workflows.job.Job;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job.
 *
 * @param id minted once; it survives continuation, retry and resume
 * @param planKey signs the parts of the plan that reach the source, and is never stored in the
 *     sink. Null where the ledger holds no signed plan.
 * @param snapshot for the verification that follows a copy, what the copy has read
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Run(String id, Job job, @Nullable String planKey, @Nullable SourceSnapshot snapshot) {
  public Run(String id, Job job) {
    this(id, job, null, null);
  }

  /** The run that analysis made of this one. */
  public Run plannedAs(RunOutline outline) {
    return new Run(outline.runId(), job, outline.signed() ? planKey : null, null);
  }

  public Run withJob(Job other) {
    return new Run(id, other, planKey, snapshot);
  }

  /** Without the key, so that it stays out of logs. */
  @Override
  public String toString() {
    return id;
  }
}
