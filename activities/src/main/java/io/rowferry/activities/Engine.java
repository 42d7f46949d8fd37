package io.rowferry.activities;

import io.rowferry.activities.lifecycle.WindUp;
import io.rowferry.activities.plan.Analyser;
import io.rowferry.activities.plan.PlanReport;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.SinkSpec;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.secret.Secrets;
import java.util.List;

/**
 * Runs steps for any number of jobs at once, over shared pools. Every failure is a {@link
 * StepFailure}.
 */
public final class Engine implements AutoCloseable {
  private final Stores stores;

  public Engine(Secrets secrets) {
    this.stores = new Stores(secrets);
  }

  /** The steps of a replication, reporting to the attempt and stopped by it. */
  public ReplicationSteps steps(Attempt attempt) {
    return new Steps(stores, attempt);
  }

  /** The steps of a verification, likewise. */
  public VerificationSteps verification(Attempt attempt) {
    return new VerifySteps(stores, attempt);
  }

  /** What the job would do. Writes nothing. */
  public PlanReport plan(Job job, Attempt attempt) {
    return Failures.translating(
        attempt,
        () ->
            stores.reading(
                job.source(),
                attempt,
                source ->
                    stores.writing(
                        job.sink(),
                        attempt,
                        sink -> {
                          Analyser analyser =
                              new Analyser(new Run("plan", job), stores, source, sink);
                          return analyser.analyse(analyser.tableJobs().resolve()).report();
                        })));
  }

  /**
   * Mends what abandoned runs left in the sink, and says what it did. They cannot be resumed
   * afterwards.
   */
  public List<String> cleanup(SinkSpec sink, Attempt attempt) {
    return Failures.translating(
        attempt, () -> stores.writing(sink, attempt, session -> WindUp.cleanUp(session, attempt)));
  }

  @Override
  public void close() {
    stores.close();
  }
}
