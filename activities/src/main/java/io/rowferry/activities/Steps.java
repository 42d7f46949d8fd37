package io.rowferry.activities;

import io.rowferry.activities.copy.ChunkCopier;
import io.rowferry.activities.lifecycle.Admission;
import io.rowferry.activities.lifecycle.Auditor;
import io.rowferry.activities.lifecycle.Holder;
import io.rowferry.activities.lifecycle.Preparer;
import io.rowferry.activities.lifecycle.SelfCopyCheck;
import io.rowferry.activities.lifecycle.WindUp;
import io.rowferry.activities.publish.Publisher;
import io.rowferry.activities.recheck.Recheck;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.Audit;
import io.rowferry.workflows.run.Ending;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.Tally;
import io.rowferry.workflows.run.TaskPage;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hands each step to the class that does it. */
record Steps(Stores stores, Attempt attempt) implements ReplicationSteps {
  @Override
  public RunOutline analyse(Run run) {
    return Failures.translating(attempt, new Admission(run, stores, attempt)::admit);
  }

  @Override
  public void hold(Run run) {
    Failures.translating(
        attempt,
        () -> {
          new Holder(run, stores, attempt).hold();
          return true;
        });
  }

  @Override
  public void prepare(Run run) {
    Failures.translating(
        attempt,
        () -> {
          SelfCopyCheck.run(run, stores, attempt);
          return true;
        });
    doInSink(run, sink -> new Preparer(run, sink).prepare());
  }

  @Override
  public TaskPage pendingTasks(Run run, int from, int count) {
    return inSink(
        run,
        sink -> new Auditor(run, sink).pending(from, count, new RunSnapshot(run, stores, attempt)));
  }

  @Override
  public Tally copyChunk(Run run, int task) {
    return Failures.translating(
        attempt,
        () -> {
          if (task == TaskPage.RECHECK) {
            new Recheck(run, stores, attempt).run();
            return Tally.NONE;
          }
          return new ChunkCopier(run, stores, attempt).copy(task);
        });
  }

  @Override
  public Audit audit(Run run) {
    return inSink(run, sink -> new Auditor(run, sink).audit());
  }

  @Override
  public @Nullable ReplicationResult publish(Run run) {
    return Failures.translating(
            attempt, () -> Optional.ofNullable(new Publisher(run, stores, attempt).publish()))
        .orElse(null);
  }

  @Override
  public void finish(Run run) {
    doInSink(run, sink -> new WindUp(sink, run.id()).finish());
  }

  @Override
  public @Nullable SinkContents abandon(Run run, Ending ending) {
    return inSink(run, sink -> new WindUp(sink, run.id()).abandon(ending)).orElse(null);
  }

  private <T> T inSink(Run run, Function<SinkSession, T> work) {
    return Failures.translating(attempt, () -> stores.writing(run.job().sink(), attempt, work));
  }

  private void doInSink(Run run, Consumer<SinkSession> work) {
    inSink(
        run,
        sink -> {
          work.accept(sink);
          return true;
        });
  }
}
