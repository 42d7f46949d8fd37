package io.rowferry.workflows.gate;

import io.temporal.activity.ActivityOptions;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public final class GateWorkflowImpl implements GateWorkflow {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(15);

  /** Keeps the activity's input small. Claims further back in the queue hold nothing yet. */
  private static final int MAX_CHECKED = 200;

  private final Map<String, Claim> claims = new LinkedHashMap<>();

  /** Runs before any signal is handled, so that claims keep their order across continue-as-new. */
  @io.temporal.workflow.WorkflowInit
  public GateWorkflowImpl(List<Claim> earlier) {
    earlier.forEach(this::claim);
  }

  @Override
  public void keep(List<Claim> earlier) {
    do {
      Promise<Void> timer = Workflow.newTimer(CHECK_INTERVAL);
      while (!timer.isCompleted()) {
        Workflow.await(() -> timer.isCompleted() || next().isPresent());
        next().ifPresent(this::sendGrant);
      }
      dropAbandoned();
      if (!claims.isEmpty() && Workflow.getInfo().isContinueAsNewSuggested()) {
        Workflow.continueAsNew(List.copyOf(claims.values()));
      }
    } while (!claims.isEmpty());
  }

  @Override
  public void claim(Claim claim) {
    claims.put(claim.id(), claim);
  }

  @Override
  public void cameDown(String id) {
    claims.computeIfPresent(id, (key, claim) -> claim.with(claim.granted(), claim.granted()));
  }

  @Override
  public void leave(String id) {
    claims.remove(id);
  }

  private Optional<Claim> next() {
    return ConnectionAllocator.next(List.copyOf(claims.values()));
  }

  private void sendGrant(Claim claim) {
    claims.put(claim.id(), claim);
    try {
      Workflow.newUntypedExternalWorkflowStub(
              WorkflowExecution.newBuilder()
                  .setWorkflowId(claim.workflowId())
                  .setRunId(claim.runId())
                  .build())
          .signal(Grants.SIGNAL, claim.id(), claim.granted());
    } catch (ApplicationFailure ended) {
      leave(claim.id());
    }
  }

  private void dropAbandoned() {
    List<Claim> holders =
        claims.values().stream().filter(claim -> claim.held() > 0).limit(MAX_CHECKED).toList();
    if (!holders.isEmpty()) {
      Workflow.newActivityStub(
              GateSteps.class,
              ActivityOptions.newBuilder()
                  .setStartToCloseTimeout(CHECK_INTERVAL)
                  .setRetryOptions(
                      RetryOptions.newBuilder().setMaximumInterval(CHECK_INTERVAL).build())
                  .build())
          .abandonedClaims(holders)
          .forEach(this::leave);
    }
  }
}
