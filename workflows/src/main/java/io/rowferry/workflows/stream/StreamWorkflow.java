package io.rowferry.workflows.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.temporal.workflow.HandlerUnfinishedPolicy;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.UpdateMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one stream for as long as it is on. Cancelling the workflow stops the stream. */
@WorkflowInterface
public interface StreamWorkflow {
  String TYPE = "StreamWorkflow";

  /** The task queue of all the workflows and activities of streams. The CDC apps poll it. */
  String QUEUE = "cdc-streams";

  /**
   * A memo that is true if the stream has run before. Such a stream must find its stored position.
   * If it does not, it fails rather than start at the source's present position.
   */
  String RESUMES = "resumes";

  /** The name of the update {@link #awaitLoad}. */
  String AWAIT_LOAD = "awaitLoad";

  static String id(String stream) {
    return "stream-" + stream;
  }

  @WorkflowMethod
  void run(@Nullable JsonNode document);

  /**
   * Starts a load as a child workflow, and cancels any other load first. The stream's activity
   * sends this signal, because it holds the snapshot that the load reads.
   */
  @SignalMethod
  void load(Load load);

  /** Returns when the load with this id has ended, or another load has replaced it. */
  @UpdateMethod(name = AWAIT_LOAD, unfinishedPolicy = HandlerUnfinishedPolicy.ABANDON)
  LoadResult awaitLoad(String id);

  /**
   * A request to load some of the replica's tables.
   *
   * @param id the load's workflow id. Repeating a request with the same id has no effect
   */
  record Load(String id, JsonNode job) {}

  /** How a load ended: with its warnings, or with a failure. */
  record LoadResult(
      String id, List<String> warnings, @Nullable String failure, boolean retryable) {}
}
