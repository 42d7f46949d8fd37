package io.rowferry.workflows.replication;

import io.rowferry.workflows.job.Job;
import io.temporal.activity.ActivityInterface;

/** What a workflow asks of the API, which alone can read the metadata store. */
@ActivityInterface
public interface ConnectionSteps {
  String QUEUE = "rowferry-api";

  /** The job with each connection that it names filled in, its secrets sealed. */
  Job lookUpConnections(Job job);
}
