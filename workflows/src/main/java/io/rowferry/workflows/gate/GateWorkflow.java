package io.rowferry.workflows.gate;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;

/**
 * A gate: the workflow that shares one database's connections among runs. The first run that needs
 * it starts it, and it ends when no run needs it.
 */
@WorkflowInterface
public interface GateWorkflow {
  @WorkflowMethod
  void keep(List<Claim> claims);

  @SignalMethod
  void claim(Claim claim);

  /** Confirms that the requester now uses no more than its reduced grant. */
  @SignalMethod
  void cameDown(String claim);

  @SignalMethod
  void leave(String claim);
}
