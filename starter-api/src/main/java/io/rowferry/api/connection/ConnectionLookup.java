package io.rowferry.api.connection;

import io.rowferry.api.store.BackgroundTask;
import io.rowferry.api.store.MetadataStore;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.replication.ConnectionSteps;
import io.rowferry.workflows.replication.TemporalFailures;
import io.rowferry.workflows.run.StepFailure;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Looks connections up for runs that the {@code temporal} command started. */
@Component
final class ConnectionLookup implements ConnectionSteps, AutoCloseable {
  private final JobAuthorizer authorizer;
  private final WorkerFactory factory;
  private final BackgroundTask task;

  ConnectionLookup(JobAuthorizer authorizer, WorkflowClient client, MetadataStore store) {
    this.authorizer = authorizer;
    factory = WorkerFactory.newInstance(client);
    task = new BackgroundTask("Polling Temporal", store);
  }

  @Override
  public Job lookUpConnections(Job job) {
    try {
      return authorizer.resolveConnections(job);
    } catch (InvalidJobException e) {
      throw TemporalFailures.toTemporal(StepFailure.permanent(e.getMessage() + "."));
    }
  }

  /** The API must start while Temporal is down, but a worker factory cannot, so keep trying. */
  @Scheduled(fixedDelay = 2000)
  void startPolling() {
    if (factory.tryGetWorker(QUEUE) == null) {
      factory
          .newWorker(
              QUEUE, WorkerOptions.newBuilder().setMaxConcurrentActivityTaskPollers(2).build())
          .registerActivitiesImplementations(this);
    }
    if (!factory.isStarted()) {
      task.run(factory::start);
    }
  }

  @Override
  public void close() {
    factory.shutdownNow();
  }
}
