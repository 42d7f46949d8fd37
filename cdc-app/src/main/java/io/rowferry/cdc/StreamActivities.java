package io.rowferry.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.temporal.ActivityAttempts;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.Superseded;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.stream.Preflight;
import io.rowferry.cdc.stream.StreamCommands;
import io.rowferry.cdc.stream.StreamRunner;
import io.rowferry.cdc.stream.TableLoader;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.DeadLetters;
import io.rowferry.workflows.stream.StreamCheck;
import io.rowferry.workflows.stream.StreamProgress;
import io.rowferry.workflows.stream.StreamSpec;
import io.rowferry.workflows.stream.StreamSteps;
import io.rowferry.workflows.stream.StreamWorkflow;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityInfo;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowTargetOptions;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of streams, as activities. */
record StreamActivities(
    StorePools stores,
    KafkaCluster kafka,
    ActivityAttempts attempts,
    StreamMeters meters,
    WorkflowClient client)
    implements StreamSteps {
  private static final Logger log = LoggerFactory.getLogger(StreamActivities.class);

  @Override
  public void follow(StreamSpec stream) {
    ActivityInfo step = Activity.getExecutionContext().getInfo();
    TableLoader loader =
        new WorkflowLoader(
            client.newWorkflowStub(
                StreamWorkflow.class,
                WorkflowTargetOptions.newBuilder()
                    .setWorkflowId(step.getWorkflowId())
                    .setRunId(step.getWorkflowRunId())
                    .build()));
    StreamMonitor gauges = new StreamMonitor(stream.replica() != null);
    Activity.getExecutionContext()
        .getHeartbeatDetails(StreamProgress.class)
        .map(StreamProgress::tables)
        .filter(tables -> tables > 0)
        .ifPresent(gauges::capturing);
    if (stream.replica() == null && resumes(step)) {
      gauges.resuming();
    }
    log.info("Stream {} runs here: {}", stream.name(), stream.title());
    Runnable unregister = meters.register(stream.name(), gauges);
    try {
      attempts.reporting(
          attempt -> gauges.pulse(),
          attempt ->
              translating(
                  stream,
                  attempt,
                  errands -> {
                    new StreamRunner(errands.topics(), loader, gauges, step.getWorkflowRunId())
                        .follow(errands.site());
                    return true;
                  }));
    } finally {
      unregister.run();
      log.info("Stream {} no longer runs here", stream.name());
    }
  }

  @Override
  public StreamCheck check(StreamSpec stream, boolean isNew, @Nullable List<StreamSpec> others) {
    return errand(
        stream,
        errands ->
            new Preflight(errands.site()).all(kafka, isNew, requireNonNullElse(others, List.of())));
  }

  @Override
  public void forgetTables(StreamSpec stream, List<String> tables) {
    errand(
        stream,
        errands -> {
          errands.forgetTables(tables);
          return true;
        });
  }

  @Override
  public void forgetStream(StreamSpec stream, boolean startsOver) {
    errand(
        stream,
        errands -> {
          errands.forgetStream(startsOver);
          return true;
        });
  }

  @Override
  public DeadLetters deadLetters(StreamSpec stream, boolean replay) {
    return errand(stream, errands -> errands.deadLetters(replay));
  }

  @Override
  public CaughtUp catchUp(StreamSpec stream, long patienceSeconds) {
    return errand(stream, errands -> errands.catchUp(Duration.ofSeconds(patienceSeconds)));
  }

  /** Asks Temporal, because Kafka knows nothing of a stream whose topics were deleted. */
  private boolean resumes(ActivityInfo step) {
    return Boolean.TRUE.equals(
        client
            .newUntypedWorkflowStub(requireNonNull(step.getWorkflowId()))
            .describe()
            .getMemo(StreamWorkflow.RESUMES, Boolean.class));
  }

  private <T> T errand(StreamSpec stream, Function<StreamCommands, T> work) {
    return attempts.run(attempt -> translating(stream, attempt, work));
  }

  /** Temporal gives a superseded reader another turn only if it has no successor after all. */
  private <T> T translating(StreamSpec stream, Attempt attempt, Function<StreamCommands, T> work) {
    return StepFailures.translating(
        attempt,
        () -> {
          try {
            return work.apply(
                new StreamCommands(new StreamContext(stream, stores, attempt), kafka));
          } catch (Superseded e) {
            throw StoreException.retryable(String.valueOf(e.getMessage()));
          } catch (StoreException e) {
            throw new StoreException(
                e.kind(),
                e.reason().replace("/streams/{name}/", "/streams/" + stream.name() + "/"),
                null,
                null);
          }
        });
  }
}
