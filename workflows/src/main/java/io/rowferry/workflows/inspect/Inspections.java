package io.rowferry.workflows.inspect;

import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Job;
import io.temporal.activity.ActivityInterface;

/** The steps that answer the questions. */
@ActivityInterface
public interface Inspections {
  Reach testConnection(Connection connection);

  TableList listTables(Connection connection, String containing);

  PlanPreview plan(Job job);
}
