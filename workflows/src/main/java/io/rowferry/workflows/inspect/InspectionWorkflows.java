package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.replication.SingleStep;
import java.time.Duration;

/** Implements the three inspection workflows. A user is waiting, so nothing is retried. */
public final class InspectionWorkflows
    implements ConnectionTestWorkflow, TableListWorkflow, PlanWorkflow {
  private final SingleStep<Inspections> step =
      new SingleStep<>(Inspections.class, 1, Duration.ofMinutes(2));

  @Override
  public Reach test(Connection connection) {
    return step.run(steps -> steps.testConnection(connection));
  }

  @Override
  public TableList list(Connection connection, String containing) {
    return step.run(steps -> steps.listTables(connection, containing));
  }

  @Override
  public PlanPreview plan(Job job) {
    return step.run(steps -> steps.plan(job));
  }
}
