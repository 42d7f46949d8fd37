package io.rowferry.workflows.gate;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;

/** The signal by which a gate tells a workflow how many connections it may use. */
@WorkflowInterface
public interface Grants {
  String SIGNAL = "granted";

  @SignalMethod(name = SIGNAL)
  void granted(String claim, int connections);
}
