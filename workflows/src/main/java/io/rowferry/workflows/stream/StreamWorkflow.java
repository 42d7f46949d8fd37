package io.rowferry.workflows.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stream, for as long as it is on. Cancelling it stops the stream. */
@WorkflowInterface
public interface StreamWorkflow {
  String TYPE = "StreamWorkflow";

  /** The task queue of every workflow and step of streams, which the CDC apps poll. */
  String QUEUE = "cdc-streams";

  /**
   * A memo that is true if the stream has run before. Its position must then be in Kafka, and it
   * fails rather than begin at the source's present position.
   */
  String RESUMES = "resumes";

  static String id(String stream) {
    return "stream-" + stream;
  }

  @WorkflowMethod
  void run(@Nullable JsonNode document);

  /** Sent by the reader, which holds the job's snapshot. It ends any other load first. */
  @SignalMethod
  void load(Load load);

  /** Null until the load of this id has ended. */
  @QueryMethod
  @Nullable Loaded loaded(String id);

  /**
   * A first load.
   *
   * @param id of its workflow; a request that is repeated has the same
   */
  record Load(String id, JsonNode job) {}

  /** How a load ended: with its warnings, or with a failure that may be worth another try. */
  record Loaded(String id, List<String> warnings, @Nullable String failure, boolean passing) {}
}
