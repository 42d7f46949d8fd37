package io.rowferry.workflows.gate;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;

/** How a gate answers. */
@WorkflowInterface
public interface Grants {
  String SIGNAL = "granted";

  @SignalMethod(name = SIGNAL)
  void granted(String claim, int connections);
}
