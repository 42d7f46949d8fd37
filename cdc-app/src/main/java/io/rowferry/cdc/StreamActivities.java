package io.rowferry.cdc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.activities.temporal.Attempts;
import io.rowferry.cdc.kafka.Cluster;
import io.rowferry.cdc.kafka.Superseded;
import io.rowferry.cdc.log.Site;
import io.rowferry.cdc.stream.Errands;
import io.rowferry.cdc.stream.Follower;
import io.rowferry.cdc.stream.Loader;
import io.rowferry.cdc.stream.Preflight;
import io.rowferry.cdc.watch.Gauges;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.DeadLetters;
import io.rowferry.workflows.stream.StreamCheck;
import io.rowferry.workflows.stream.StreamPulse;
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
    Stores stores, Cluster kafka, Attempts attempts, StreamMeters meters, WorkflowClient client)
    implements StreamSteps {
  private static final Logger log = LoggerFactory.getLogger(StreamActivities.class);

  @Override
  public void follow(StreamSpec stream) {
    ActivityInfo step = Activity.getExecutionContext().getInfo();
    Loader loader =
        new WorkflowLoader(
            client.newWorkflowStub(
                StreamWorkflow.class,
                WorkflowTargetOptions.newBuilder()
                    .setWorkflowId(step.getWorkflowId())
                    .setRunId(step.getWorkflowRunId())
                    .build()));
    Gauges gauges = new Gauges(stream.replica() != null);
    Activity.getExecutionContext()
        .getHeartbeatDetails(StreamPulse.class)
        .map(StreamPulse::tables)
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
                    new Follower(errands.topics(), loader, gauges, step.getWorkflowRunId())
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

  private <T> T errand(StreamSpec stream, Function<Errands, T> work) {
    return attempts.run(attempt -> translating(stream, attempt, work));
  }

  /** Temporal gives a superseded reader another turn only if it has no successor after all. */
  private <T> T translating(StreamSpec stream, Attempt attempt, Function<Errands, T> work) {
    return Failures.translating(
        attempt,
        () -> {
          try {
            return work.apply(new Errands(new Site(stream, stores, attempt), kafka));
          } catch (Superseded e) {
            throw StoreException.passing(String.valueOf(e.getMessage()));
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
