package io.rowferry.api.worker;

import io.rowferry.workflows.replication.QueueType;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueResponse;
import io.temporal.client.WorkflowClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Lists the workers, from Temporal's record of who polls its task queues. */
@Component
public final class Workers {
  /** An idle worker polls once a minute. Temporal itself lists a poller for five minutes. */
  private static final Duration MAX_IDLE = Duration.ofSeconds(90);

  /** The identity is the process id and the host. */
  record Worker(String identity, Instant lastSeen) {}

  /** The workers, and about how many chunks are waiting for one. */
  record Fleet(List<Worker> workers, long waitingChunks) {}

  private final WorkflowClient client;

  Workers(WorkflowClient client) {
    this.client = client;
  }

  public boolean areOnSeveralHosts() {
    return live(Stream.of(describe(QueueType.JOBS))).stream()
            .map(worker -> worker.identity().replaceFirst("^\\d+@", ""))
            .distinct()
            .count()
        > 1;
  }

  Fleet fleet() {
    DescribeTaskQueueResponse chunks = describe(QueueType.CHUNKS);
    // A worker whose chunk slots are full polls only the other queue.
    return new Fleet(
        live(Stream.of(chunks, describe(QueueType.JOBS))),
        chunks.getStats().getApproximateBacklogCount());
  }

  private static List<Worker> live(Stream<DescribeTaskQueueResponse> queues) {
    Instant oldest = Instant.now().minus(MAX_IDLE);
    Map<String, Instant> lastSeen = new TreeMap<>();
    queues
        .flatMap(queue -> queue.getPollersList().stream())
        .forEach(
            poller ->
                lastSeen.merge(
                    poller.getIdentity(),
                    Instant.ofEpochSecond(poller.getLastAccessTime().getSeconds()),
                    BinaryOperator.maxBy(Comparator.naturalOrder())));
    return lastSeen.entrySet().stream()
        .filter(seen -> seen.getValue().isAfter(oldest))
        .map(seen -> new Worker(seen.getKey(), seen.getValue()))
        .toList();
  }

  private DescribeTaskQueueResponse describe(QueueType queue) {
    return client
        .getWorkflowServiceStubs()
        .blockingStub()
        .describeTaskQueue(
            DescribeTaskQueueRequest.newBuilder()
                .setNamespace(client.getOptions().getNamespace())
                .setTaskQueue(TaskQueue.newBuilder().setName(queue.shared()))
                .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY)
                .setReportStats(true)
                .build());
  }
}
