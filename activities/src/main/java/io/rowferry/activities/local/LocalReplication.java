package io.rowferry.activities.local;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Outcome;
import io.rowferry.workflows.run.Replication;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.run.WebhookSteps;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** One run of a job on local threads. */
public final class LocalReplication {
  private final Attempt scope = new Attempt();
  private final LocalRunner runner;
  private final Retries retries;

  public LocalReplication(ReplicationEngine engine, ProgressListener listener) {
    this(engine::steps, engine::verification, listener, Duration.ofMillis(500));
  }

  LocalReplication(
      Function<Attempt, ReplicationSteps> engine,
      Function<Attempt, VerificationSteps> verification,
      ProgressListener listener,
      Duration firstPause) {
    retries = new Retries(engine, listener, firstPause);
    runner =
        new LocalRunner(retries, new LocalVerifier(verification, retries, scope), listener, scope);
  }

  /**
   * Blocks until the run has finished or been cleaned up. Throws a {@link StepFailure} if it fails.
   */
  public ReplicationResult run(Job job) {
    return replicate(UUID.randomUUID().toString(), job);
  }

  /** Runs the job and calls its webhook. A failed webhook call is only a warning. */
  public ReplicationResult run(Job job, WebhookSteps webhooks) {
    String id = UUID.randomUUID().toString();
    try {
      ReplicationResult result = replicate(id, job);
      return announce(job, Outcome.completed(result.runId(), job, result), webhooks)
          .map(text -> result.withWarning(Severity.NOTE, text))
          .orElse(result);
    } catch (StepFailure failure) {
      if (!scope.isCancelled()) {
        announce(job, Outcome.failed(id, job, failure), webhooks)
            .ifPresent(retries.listener()::warned);
      }
      throw failure;
    }
  }

  private ReplicationResult replicate(String id, Job job) {
    try {
      return new Replication(runner).run(id, job);
    } catch (StepFailure failure) {
      throw failure.withSink(runner.sink());
    }
  }

  private Optional<String> announce(Job job, Outcome outcome, WebhookSteps webhooks) {
    String delivery = UUID.randomUUID().toString();
    try {
      outcome
          .urlIn(job)
          .ifPresent(
              url ->
                  retries.repeat(
                      scope,
                      WebhookSteps.ATTEMPTS,
                      attempt -> {
                        webhooks.callWebhook(url, delivery, outcome);
                        return true;
                      }));
      return Optional.empty();
    } catch (StepFailure failure) {
      return Optional.ofNullable(failure.getMessage());
    }
  }

  /** Stops the run from any thread. Its finished chunks stay for a resume. */
  public void cancel() {
    scope.cancel();
  }
}
