package io.rowferry.activities.temporal;

import io.rowferry.workflows.gate.Claim;
import io.rowferry.workflows.gate.GateSteps;
import io.temporal.activity.Activity;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowTargetOptions;
import java.util.List;

/** Asks Temporal whether the workflows that have claimed a gate are still running. */
public final class GateActivities implements GateSteps {
  @Override
  public List<String> abandonedClaims(List<Claim> claims) {
    return claims.stream().filter(claim -> !isRunning(claim)).map(Claim::id).toList();
  }

  private static boolean isRunning(Claim claim) {
    try {
      return Activity.getExecutionContext()
              .getWorkflowClient()
              .newUntypedWorkflowStub(
                  WorkflowTargetOptions.newBuilder()
                      .setWorkflowId(claim.workflowId())
                      .setRunId(claim.runId())
                      .build())
              .describe()
              .getStatus()
          == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING;
    } catch (WorkflowNotFoundException deleted) {
      return false;
    }
  }
}
