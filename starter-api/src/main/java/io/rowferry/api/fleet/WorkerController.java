package io.rowferry.api.fleet;

import io.rowferry.workflows.replication.Queue;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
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
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lists the workers, which Temporal knows by their polls. */
@Tag(name = "Workers")
@RestController
final class WorkerController {
  /** An idle worker polls once a minute. Temporal itself remembers one for five. */
  private static final Duration SILENCE = Duration.ofSeconds(90);

  /** The identity is the process id and the host. */
  record Worker(String identity, Instant lastSeen) {}

  /** With {@code waitingChunks}, about how many chunks no worker has taken yet. */
  record Fleet(List<Worker> workers, long waitingChunks) {}

  private final WorkflowClient client;

  WorkerController(WorkflowClient client) {
    this.client = client;
  }

  @Operation(summary = "List the workers that have polled in the last 90 seconds")
  @GetMapping("/api/workers")
  Fleet workers() {
    DescribeTaskQueueResponse chunks = describe(Queue.CHUNKS);
    Instant oldest = Instant.now().minus(SILENCE);
    // A worker whose chunk slots are full polls only the other queue.
    Map<String, Instant> lastSeen = new TreeMap<>();
    Stream.of(chunks, describe(Queue.JOBS))
        .flatMap(queue -> queue.getPollersList().stream())
        .forEach(
            poller ->
                lastSeen.merge(
                    poller.getIdentity(),
                    Instant.ofEpochSecond(poller.getLastAccessTime().getSeconds()),
                    BinaryOperator.maxBy(Comparator.naturalOrder())));
    return new Fleet(
        lastSeen.entrySet().stream()
            .filter(seen -> seen.getValue().isAfter(oldest))
            .map(seen -> new Worker(seen.getKey(), seen.getValue()))
            .toList(),
        chunks.getStats().getApproximateBacklogCount());
  }

  private DescribeTaskQueueResponse describe(Queue queue) {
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
