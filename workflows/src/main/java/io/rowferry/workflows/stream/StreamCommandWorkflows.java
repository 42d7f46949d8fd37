package io.rowferry.workflows.stream;

import io.rowferry.workflows.replication.SingleStep;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The code of the workflows that someone is waiting for. */
public final class StreamCommandWorkflows
    implements StreamCheckWorkflow, StreamResetWorkflow, DeadLettersWorkflow {
  private final SingleStep<StreamSteps> errand =
      new SingleStep<>(StreamSteps.class, 1, Duration.ofMinutes(2));

  @Override
  public StreamCheck check(StreamSpec stream, boolean isNew, @Nullable List<StreamSpec> others) {
    return errand.run(steps -> steps.check(stream, isNew, others));
  }

  @Override
  public void reset(StreamSpec stream, List<String> tables, boolean startsOver) {
    errand.run(
        steps -> {
          if (tables.isEmpty()) {
            steps.forgetStream(stream, startsOver);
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
