package io.rowferry.activities.local;

import io.rowferry.activities.Engine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Replication;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationSteps;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Function;

/** One run of a job on local threads. */
public final class LocalReplication {
  private final Attempt scope = new Attempt();
  private final LocalRunner runner;

  public LocalReplication(Engine engine, ProgressListener listener) {
    this(engine::steps, engine::verification, listener, Duration.ofMillis(500));
  }

  LocalReplication(
      Function<Attempt, ReplicationSteps> engine,
      Function<Attempt, VerificationSteps> verification,
      ProgressListener listener,
      Duration firstPause) {
    Retries retries = new Retries(engine, listener, firstPause);
    runner =
        new LocalRunner(retries, new LocalVerifier(verification, retries, scope), listener, scope);
  }

  /** Blocks until the run is finished or wound up. Throws a {@link StepFailure} if it fails. */
  public ReplicationResult run(Job job) {
    return new Replication(runner).run(UUID.randomUUID().toString(), job);
  }

  /** Stops the run from any thread. Its finished chunks stay for a resume. */
  public void cancel() {
    scope.cancel();
  }
}
