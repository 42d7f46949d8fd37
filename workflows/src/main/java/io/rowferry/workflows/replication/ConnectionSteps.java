package io.rowferry.workflows.replication;

import io.rowferry.workflows.job.Job;
import io.temporal.activity.ActivityInterface;

/** The activity that runs in the API, because only the API can read the metadata store. */
@ActivityInterface
public interface ConnectionSteps {
  String QUEUE = "rowferry-api";

  /** Returns the job with its saved connections filled in and their secrets encrypted. */
  Job lookUpConnections(Job job);
}
