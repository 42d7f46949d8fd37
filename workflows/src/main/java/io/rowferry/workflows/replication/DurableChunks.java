package io.rowferry.workflows.replication;

import io.rowferry.workflows.gate.Permits;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Tally;
import io.temporal.workflow.ContinueAsNewOptions;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.Map;

/** The code of the {@link ChunksWorkflow}. */
public final class DurableChunks implements ChunksWorkflow {
  /** Bounds what this workflow adds to its parent's history, however many tasks there are. */
  private static final int MOST_SIGNALS = 100;

  @Override
  public Tally copy(Remainder remainder) {
    RunOutline outline = remainder.outline();
    ReplicationWorkflow parent =
        Workflow.newExternalWorkflowStub(
            ReplicationWorkflow.class, Workflow.getInfo().getParentWorkflowId().orElseThrow());
    int stride = outline.tasks() / MOST_SIGNALS + 1;
    ChunkWindow window =
        new ChunkWindow(
            remainder.run(),
            outline,
            remainder.done(),
            new Permits(),
            (task, done, frontier, worthRecording) -> {
              if (worthRecording) {
                Workflow.upsertMemo(Map.of(Progress.CHILD_MEMO, done, Frontier.MEMO, frontier));
              }
              if (task % stride == 0) {
                parent.copied(done);
              }
            });
    Integer next;
    try {
      next = window.copyPage(remainder.from());
    } catch (RuntimeException failure) {
      throw Failures.endOfWorkflow(failure);
    }
    if (next != null) {
      Workflow.continueAsNew(
          ContinueAsNewOptions.newBuilder()
              .setMemo(
                  Map.of(
                      Progress.CHILD_MEMO,
                      window.done(),
                      Frontier.MEMO,
                      new Frontier(outline.tasks(), next, List.of())))
              .build(),
          new Remainder(remainder.run(), outline, next, window.done()));
    }
    return window.done();
  }
}
