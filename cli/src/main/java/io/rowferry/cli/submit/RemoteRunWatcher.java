package io.rowferry.cli.submit;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.copy.CopyCommand;
import io.rowferry.cli.copy.ProgressDisplay;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.WorkTotals;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Shows the progress of a run on the workers in the same way as that of a local run. */
final class RemoteRunWatcher {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  /** After this many polls without a plan, check whether any worker is running. */
  private static final int POLLS_BEFORE_WORKER_CHECK = 10;

  private final ApiClient api;
  private final ProgressDisplay display;
  private final Output output;
  private boolean planned;
  private String phase = "";

  RemoteRunWatcher(ApiClient api, ProgressDisplay display, Output output) {
    this.api = api;
    this.display = display;
    this.output = output;
  }

  /** Returns the exit code. */
  int follow(String id) {
    for (int poll = 0; ; poll++) {
      JsonNode status = api.get("/api/replications/" + id);
      if (status.has("endedAt")) {
        return report(id, status);
      }
      show(status);
      if (poll == POLLS_BEFORE_WORKER_CHECK
          && !planned
          && api.get("/api/workers").path("workers").isEmpty()) {
        display.warned("No worker is running, so the run waits. Start one with 'rowferry worker'.");
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private void show(JsonNode status) {
    WorkTotals done =
        new WorkTotals(
            status.at("/chunks/done").asLong(),
            status.path("rows").asLong(),
            status.path("bytes").asLong(),
            status.path("rejected").asLong());
    long chunks = status.at("/chunks/total").asLong();
    if (!planned && chunks > 0) {
      planned = true;
      display.expect(
          new RunOutline(
              "", 0, 0, chunks, status.path("estimatedRows").asLong(), 0, done, false, List.of()));
    }
    String now = status.path("phase").asText();
    if (!now.equals(phase)) {
      phase = now;
      display.entered(Phase.valueOf(now), done);
    }
    if (planned && now.equals(Phase.COPYING.name())) {
      display.progressed(done);
    }
    if (status.has("retrying")) {
      display.warned(status.get("retrying").asText());
    }
  }

  private int report(String id, JsonNode status) {
    ObjectMapper json =
        new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    if (!status.has("result")) {
      SinkContents sink = json.convertValue(status.get("sink"), SinkContents.class);
      String cause = status.path("cause").asText("The run was cancelled.");
      // The workflow's message ends with the sink's summary. Remove it, or it would be printed
      // twice.
      throw new CommandFailure(
          (sink == null ? cause : cause.replace("\n" + sink.summary(), ""))
              + (status.at("/chunks/done").asLong() > 0 && status.has("cause")
                  ? " POST /api/replications/" + id + "/retry continues the run."
                  : ""),
          sink);
    }
    ReplicationResult result = json.convertValue(status.get("result"), ReplicationResult.class);
    display.showWarnings(result.warnings());
    return CopyCommand.report(
        result,
        Duration.between(
            Instant.parse(status.get("startedAt").asText()),
            Instant.parse(status.get("endedAt").asText())),
        output);
  }
}
