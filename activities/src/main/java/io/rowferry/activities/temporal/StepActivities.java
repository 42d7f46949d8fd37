package io.rowferry.activities.temporal;

import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.replication.Failures;
import io.rowferry.workflows.run.Audit;
import io.rowferry.workflows.run.Ending;
import io.rowferry.workflows.run.Host;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.Survey;
import io.rowferry.workflows.run.Tally;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Repair;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.activity.ActivityInfo;
import io.temporal.client.ActivityCanceledException;
import io.temporal.client.ActivityCompletionException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each step as one attempt that heartbeats and can be stopped. */
public final class StepActivities implements ReplicationSteps, VerificationSteps {
  private static final Logger log = LoggerFactory.getLogger(StepActivities.class);

  private final Function<Attempt, ReplicationSteps> engine;
  private final Function<Attempt, VerificationSteps> verification;
  private final Supplier<Host> host;
  private final Set<Attempt> inFlight = ConcurrentHashMap.newKeySet();
  private final ExecutorService pulses =
      Executors.newCachedThreadPool(
          pulse -> {
            Thread thread = new Thread(pulse, "heartbeat");
            thread.setDaemon(true);
            return thread;
          });

  public StepActivities(
      Function<Attempt, ReplicationSteps> engine,
      Function<Attempt, VerificationSteps> verification,
      Supplier<Host> host) {
    this.verification = verification;
    this.engine = engine;
    this.host = host;
  }

  /** Stops the steps in flight. Each fails in a way that lets another worker take it. */
  public void stopAll() {
    inFlight.forEach(Attempt::cancel);
  }

  @Override
  public RunOutline analyse(Run run) {
    return call(steps -> steps.analyse(run).withHost(host.get()));
  }

  @Override
  public void hold(Run run) {
    perform(steps -> steps.hold(run));
  }

  @Override
  public void prepare(Run run) {
    perform(steps -> steps.prepare(run));
  }

  @Override
  public TaskPage pendingTasks(Run run, int from, int count) {
    return call(steps -> steps.pendingTasks(run, from, count));
  }

  @Override
  public Tally copyChunk(Run run, int task) {
    return call(steps -> steps.copyChunk(run, task));
  }

  @Override
  public Audit audit(Run run) {
    return call(steps -> steps.audit(run));
  }

  @Override
  public @Nullable ReplicationResult publish(Run run) {
    return call(steps -> steps.publish(run));
  }

  @Override
  public void finish(Run run) {
    perform(steps -> steps.finish(run));
  }

  @Override
  public void abandon(Run run, Ending ending) {
    perform(steps -> steps.abandon(run, ending));
  }

  @Override
  public Survey survey(Run run, int mostShares) {
    return attempt(
        attempt -> verification.apply(attempt).survey(run, mostShares).withHost(host.get()));
  }

  @Override
  public Comparison compare(Run run, Survey.Share share) {
    return attempt(attempt -> verification.apply(attempt).compare(run, share));
  }

  @Override
  public Repair repair(Run run, List<String> tables) {
    return attempt(attempt -> verification.apply(attempt).repair(run, tables));
  }

  private void perform(Consumer<ReplicationSteps> step) {
    call(
        steps -> {
          step.accept(steps);
          return true;
        });
  }

  private <T> T call(Function<ReplicationSteps, T> step) {
    return attempt(engine.andThen(step));
  }

  private <T> T attempt(Function<Attempt, T> step) {
    ActivityExecutionContext context = Activity.getExecutionContext();
    Attempt attempt = new Attempt();
    Pulse pulse = new Pulse(context, attempt);
    inFlight.add(attempt);
    pulses.execute(pulse);
    try {
      return step.apply(attempt);
    } catch (StepFailure failure) {
      throw attempt.isCancelled() ? stopped(pulse.verdict()) : failed(context.getInfo(), failure);
    } finally {
      pulse.stop();
      inFlight.remove(attempt);
    }
  }

  private static RuntimeException stopped(@Nullable ActivityCompletionException verdict) {
    // With a cause, it is the SDK's own notice that heartbeats did not get through.
    if (verdict instanceof ActivityCanceledException && verdict.getCause() == null) {
      return verdict;
    }
    return Failures.toTemporal(
        new StepFailure(
            StepFailure.Kind.TRANSIENT,
            "The step was stopped, because its worker shut down or lost touch with Temporal."));
  }

  private static RuntimeException failed(ActivityInfo step, StepFailure failure) {
    log.warn(
        "{} of {} failed in attempt {}: {}",
        step.getActivityType(),
        step.getWorkflowId(),
        step.getAttempt(),
        failure.getMessage());
    return Failures.toTemporal(failure);
  }
}
