package io.rowferry.activities.local;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.Verification;
import io.rowferry.workflows.verify.VerificationResult;
import java.time.Duration;
import java.util.UUID;

/** One verification of a job on local threads. */
public final class LocalVerification {
  private final Attempt scope = new Attempt();
  private final LocalVerifier verifier;

  public LocalVerification(ReplicationEngine engine, ProgressListener listener) {
    verifier =
        new LocalVerifier(
            engine::verification,
            new Retries(engine::steps, listener, Duration.ofMillis(500)),
            scope);
  }

  /**
   * Blocks until the end. Throws a {@link StepFailure} if the comparison or a repair cannot be
   * done.
   */
  public VerificationResult run(Job job) {
    return new Verification(verifier).run(new Run(UUID.randomUUID().toString(), job));
  }

  /** Stops it from any thread. */
  public void cancel() {
    scope.cancel();
  }
}
