package io.rowferry.api.connection;

import io.rowferry.api.store.Chore;
import io.rowferry.api.store.Store;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.replication.ConnectionSteps;
import io.rowferry.workflows.replication.Failures;
import io.rowferry.workflows.run.StepFailure;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Looks connections up for runs that the {@code temporal} command started. */
@Component
final class ConnectionDesk implements ConnectionSteps, AutoCloseable {
  private final Admission admission;
  private final WorkerFactory factory;
  private final Chore chore;

  ConnectionDesk(Admission admission, WorkflowClient client, Store store) {
    this.admission = admission;
    factory = WorkerFactory.newInstance(client);
    chore = new Chore("Polling Temporal", store);
  }

  @Override
  public Job lookUpConnections(Job job) {
    try {
      return admission.connected(job);
    } catch (InvalidJobException e) {
      throw Failures.toTemporal(new StepFailure(StepFailure.Kind.PERMANENT, e.getMessage() + "."));
    }
  }

  /** The API starts without Temporal, and a factory does not. */
  @Scheduled(fixedDelay = 2000)
  void startPolling() {
    if (factory.tryGetWorker(QUEUE) == null) {
      factory
          .newWorker(
              QUEUE, WorkerOptions.newBuilder().setMaxConcurrentActivityTaskPollers(2).build())
          .registerActivitiesImplementations(this);
    }
    if (!factory.isStarted()) {
      chore.run(factory::start);
    }
  }

  @Override
  public void close() {
    factory.shutdownNow();
  }
}
