package io.rowferry.activities;

import io.rowferry.activities.copy.ChunkCopier;
import io.rowferry.activities.lifecycle.ChunkAuditor;
import io.rowferry.activities.lifecycle.RunCleanup;
import io.rowferry.activities.lifecycle.RunPreparer;
import io.rowferry.activities.lifecycle.RunStarter;
import io.rowferry.activities.lifecycle.SelfCopyCheck;
import io.rowferry.activities.lifecycle.SnapshotHolder;
import io.rowferry.activities.migration.MigrationTables;
import io.rowferry.activities.publish.TablePublisher;
import io.rowferry.activities.recheck.Recheck;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.AuditResult;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.ReplicationSteps;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes each replication step to the class that implements it. */
record ReplicationStepDispatcher(StorePools stores, Attempt attempt) implements ReplicationSteps {
  @Override
  public RunOutline analyse(Run run) {
    return step(
        run,
        () ->
            new RunStarter(MigrationTables.fillIn(run, stores, attempt), stores, attempt).admit());
  }

  @Override
  public void hold(Run run) {
    step(
        run,
        () -> {
          new SnapshotHolder(run, stores, attempt).hold();
          return true;
        });
  }

  @Override
  public void prepare(Run run) {
    step(
        run,
        () -> {
          SelfCopyCheck.run(run, stores, attempt);
          new RunPreparer(run, stores, attempt).prepare();
          return true;
        });
  }

  @Override
  public TaskPage pendingTasks(Run run, int from, int count) {
    return inSink(
        run,
        sink ->
            new ChunkAuditor(run, sink)
                .pending(from, count, new RunSnapshot(run, stores, attempt)));
  }

  @Override
  public WorkTotals copyChunk(Run run, int task) {
    return step(
        run,
        () -> {
          if (task == TaskPage.RECHECK) {
            new Recheck(run, stores, attempt).run();
            return WorkTotals.NONE;
          }
          return new ChunkCopier(run, stores, attempt).copy(task);
        });
  }

  @Override
  public AuditResult audit(Run run) {
    return inSink(run, sink -> new ChunkAuditor(run, sink).audit());
  }

  @Override
  public @Nullable ReplicationResult publish(Run run) {
    return step(run, () -> Optional.ofNullable(new TablePublisher(run, stores, attempt).publish()))
        .orElse(null);
  }

  @Override
  public void finish(Run run) {
    doInSink(run, sink -> new RunCleanup(sink, run.id()).finish());
  }

  @Override
  public @Nullable SinkContents abandon(Run run, CleanupMode ending) {
    return inSink(run, sink -> new RunCleanup(sink, run.id()).abandon(ending)).orElse(null);
  }

  private <T> T inSink(Run run, Function<SinkSession, T> work) {
    return step(run, () -> stores.writing(run.job().sink(), attempt, work));
  }

  private void doInSink(Run run, Consumer<SinkSession> work) {
    inSink(
        run,
        sink -> {
          work.accept(sink);
          return true;
        });
  }

  private <T> T step(Run run, Supplier<T> work) {
    return StepFailures.translating(
        attempt,
        () -> {
          stores.renewOnce(run.id(), run.job());
          return work.get();
        });
  }
}
