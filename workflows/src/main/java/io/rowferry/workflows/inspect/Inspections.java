package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Job;
import io.temporal.activity.ActivityInterface;

/** The activities of the inspection workflows. */
@ActivityInterface
public interface Inspections {
  Reach testConnection(Connection connection);

  TableList listTables(Connection connection, String containing);

  PlanPreview plan(Job job);
}
