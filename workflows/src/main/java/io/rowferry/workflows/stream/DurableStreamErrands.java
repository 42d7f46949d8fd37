package io.rowferry.workflows.stream;

import io.rowferry.workflows.replication.Errand;
import java.time.Duration;
import java.util.List;

/** The code of the workflows that someone is waiting for. */
public final class DurableStreamErrands
    implements StreamCheckWorkflow, StreamResetWorkflow, DeadLettersWorkflow {
  private final Errand<StreamSteps> errand =
      new Errand<>(StreamSteps.class, 1, Duration.ofMinutes(2));

  @Override
  public StreamCheck check(StreamSpec stream, boolean isNew) {
    return errand.run(steps -> steps.check(stream, isNew));
  }

  @Override
  public void reset(StreamSpec stream, List<String> tables) {
    errand.run(
        steps -> {
          if (tables.isEmpty()) {
            steps.forgetStream(stream);
          } else {
            steps.forgetTables(stream, tables);
          }
          return true;
        });
  }

  @Override
  public DeadLetters deadLetters(StreamSpec stream, boolean replay) {
    return errand.run(steps -> steps.deadLetters(stream, replay));
  }
}
