package io.rowferry.worker;

import io.rowferry.activities.temporal.GateActivities;
import io.rowferry.activities.temporal.ServiceActivities;
import io.rowferry.activities.temporal.StepActivities;
import io.rowferry.workflows.etl.DurableEtl;
import io.rowferry.workflows.gate.DurableGate;
import io.rowferry.workflows.inspect.DurableInspection;
import io.rowferry.workflows.replication.DurableChunks;
import io.rowferry.workflows.replication.DurableReplication;
import io.rowferry.workflows.replication.DurableVerification;
import io.rowferry.workflows.replication.Queue;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;

/** Sets up a poller for each task queue, shared, this host's own and this process's own. */
final class Queues {
  /** Holders and short steps mostly wait, and a run stalls while one of them has no slot. */
  private static final int WAITING_SLOTS = 500;

  private static final Duration HEARTBEAT_THROTTLE = Duration.ofSeconds(1);

  /** A holder's heartbeat shows no progress, and each is a write for Temporal. */
  private static final Duration HOLDER_THROTTLE = Duration.ofSeconds(3);

  /** The default, one second, takes the loading of classes on a busy host for a deadlock. */
  private static final long DEADLOCK_MILLIS = 8000;

  private Queues() {}

  static void register(
      WorkerFactory factory,
      WorkerSettings settings,
      StepActivities steps,
      ServiceActivities services) {
    for (Queue queue : Queue.values()) {
      Worker shared = factory.newWorker(queue.shared(), options(queue, settings).build());
      shared.registerActivitiesImplementations(steps);
      if (queue == Queue.JOBS) {
        shared.registerWorkflowImplementationTypes(
            DurableReplication.class,
            DurableChunks.class,
            DurableVerification.class,
            DurableInspection.class,
            DurableEtl.class,
            DurableGate.class);
        shared.registerActivitiesImplementations(services, new GateActivities());
      }
      factory
          .newWorker(
              queue.on(settings.hostName()),
              options(queue, settings).setMaxConcurrentActivityTaskPollers(2).build())
          .registerActivitiesImplementations(steps);
    }
    factory
        .newWorker(
            steps.ownQueue(),
            options(Queue.CHUNKS, settings)
                .setMaxConcurrentActivityExecutionSize(WAITING_SLOTS)
                .setMaxConcurrentActivityTaskPollers(2)
                .build())
        .registerActivitiesImplementations(steps);
  }

  private static WorkerOptions.Builder options(Queue queue, WorkerSettings settings) {
    return WorkerOptions.newBuilder()
        .setMaxConcurrentActivityExecutionSize(
            queue == Queue.CHUNKS ? settings.chunkSlots() : WAITING_SLOTS)
        .setMaxHeartbeatThrottleInterval(
            queue == Queue.HOLDERS ? HOLDER_THROTTLE : HEARTBEAT_THROTTLE)
        .setDefaultDeadlockDetectionTimeout(DEADLOCK_MILLIS)
        // A holder would never finish, so at shutdown its next heartbeat sends it elsewhere.
        .setAllowActivityHeartbeatDuringShutdown(queue != Queue.HOLDERS);
  }
}
