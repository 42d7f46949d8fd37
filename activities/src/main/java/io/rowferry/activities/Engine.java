package io.rowferry.activities;

import io.rowferry.activities.etl.RecordWriter;
import io.rowferry.activities.lifecycle.WindUp;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.workflows.etl.EtlSteps;
import io.rowferry.workflows.inspect.Inspections;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.SinkSpec;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.run.WebhookSteps;
import io.rowferry.workflows.secret.Secrets;
import java.util.List;

/**
 * Runs steps for any number of jobs at once, over shared pools. Every failure is a {@link
 * StepFailure}. Each kind of step reports to the attempt that it is given, and is stopped by it.
 */
public final class Engine implements AutoCloseable {
  private final Secrets secrets;
  private final Stores stores;

  public Engine(Secrets secrets) {
    this.secrets = secrets;
    this.stores = new Stores(secrets);
  }

  public ReplicationSteps steps(Attempt attempt) {
    return new Steps(stores, attempt);
  }

  public VerificationSteps verification(Attempt attempt) {
    return new VerifySteps(stores, attempt);
  }

  public Inspections inspections(Attempt attempt) {
    return new Inspector(stores, attempt);
  }

  public EtlSteps etl(Attempt attempt) {
    return new RecordWriter(stores, secrets, attempt);
  }

  /** The name by which steps are sent to this very process, when it holds their run's snapshot. */
  public String process() {
    return stores.heldSnapshots().process();
  }

  public WebhookSteps webhooks() {
    return new Webhooks(secrets);
  }

  /** What the job would do. Writes nothing. */
  public PlanReport plan(Job job, Attempt attempt) {
    return new Inspector(stores, attempt).report(job);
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
