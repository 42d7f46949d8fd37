package io.rowferry.workflows.gate;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;

/**
 * One database's connections. The first run that needs it starts it, and it ends when none does.
 */
@WorkflowInterface
public interface GateWorkflow {
  @WorkflowMethod
  void keep(List<Claim> claims);

  @SignalMethod
  void claim(Claim claim);

  /** The claimant now uses no more than its lowered grant. */
  @SignalMethod
  void cameDown(String claim);

  @SignalMethod
  void leave(String claim);
}
