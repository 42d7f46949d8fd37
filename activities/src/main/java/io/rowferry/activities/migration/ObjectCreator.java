package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.MigrationLease;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.ledger.StepRecord;
import io.rowferry.activities.ledger.StepRecord.StepState;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.ObjectStep;
import io.rowferry.connectors.migration.ObjectTransfer;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.workflows.migration.MigrationRun;
import io.rowferry.workflows.run.SourceSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one object's step and records how it ended. Where DDL is transactional, the record commits
 * with the statements. Elsewhere a record before them tells the next attempt that some may be done.
 *
 * @param restarted whether objects of an earlier beginning may still be in the target
 */
record ObjectCreator(
    MigrationRun run,
    PlanProgress progress,
    boolean restarted,
    StorePools stores,
    Attempt attempt) {
  void create(PlannedObject object, ObjectStep step) {
    String phase = step.phase().name();
    if (progress.hasFailed(object)) {
      record(object, phase, new StepRecord(StepState.FAILED, List.of(), null));
      return;
    }
    Optional<String> missing = progress.missingDependency(object);
    if (missing.isPresent()) {
      record(object, phase, failed(missing.get()));
      return;
    }
    try {
      checkAndRun(object, step);
    } catch (StoreException e) {
      // Without the right to create tables there is nothing to migrate, and a grant fixes that.
      boolean deniedTable =
          e.kind() == StoreException.Kind.DENIED
              && object.rows() != null
              && step.phase() == SchemaPhase.BEFORE_LOAD;
      if (isInterruption(e) || deniedTable) {
        throw e.at("The " + object.kind() + " " + object.name());
      }
      String cause =
          e.kind() == StoreException.Kind.BAD_ROW
              ? "The rows break it: "
              : "The target refused it: ";
      record(object, phase, failed(cause + e.reasonWithoutRow()));
    }
  }

  /** Records a step that has no statements to run. */
  void record(PlannedObject object, String phase, StepRecord step) {
    String name = MigrationLedger.stepName(object, phase);
    StepRecord recorded =
        writing(
            sink -> {
              new MigrationLease(sink, run.id()).enter(name);
              StepRecord result =
                  ledger(sink)
                      .step(name)
                      .filter(found -> found.state() == StepState.DONE)
                      .orElse(step);
              ledger(sink).putStep(name, result);
              sink.commitLazily();
              return result;
            });
    progress.put(object, phase, recorded);
  }

  static StepRecord failed(String reason) {
    return new StepRecord(StepState.FAILED, List.of(reason), null);
  }

  private void checkAndRun(PlannedObject object, ObjectStep step) {
    List<String> notes = new ArrayList<>();
    boolean unproved = false;
    for (ResultCheck check : step.checks()) {
      ResultComparer.Verdict verdict = compare(check);
      notes.addAll(verdict.notes());
      unproved |= verdict.unproved();
      if (!verdict.accepted()) {
        if (SourceSnapshot.LOST.equals(run.snapshot())) {
          notes.add(
              "The load's snapshot was lost, so later writes to the source may be the cause.");
        }
        String reload = check.reload() == null ? null : check.reload().toString();
        execute(
            object,
            step.phase(),
            check.fallback(),
            null,
            new StepRecord(StepState.FAILED, notes, reload));
        return;
      }
    }
    execute(
        object,
        step.phase(),
        step.statements(),
        step.transfer(),
        new StepRecord(StepState.DONE, notes, null, unproved));
  }

  private ResultComparer.Verdict compare(ResultCheck check) {
    Function<SourceSession, ResultComparer.Verdict> comparison =
        source ->
            stores.reading(
                run.spec().job().sink(),
                attempt,
                target -> ResultComparer.compare(check, source, target));
    try {
      return inSnapshot(comparison);
    } catch (StoreException e) {
      if (isInterruption(e)) {
        throw e;
      }
    }
    // A session that keeps its instant by locking the tables may read no view. While it holds the
    // locks, any other session sees the same rows.
    try {
      return stores.reading(run.spec().job().source(), attempt, comparison);
    } catch (StoreException e) {
      // A timeout is not retried, since that would only keep the source's writers waiting for
      // longer.
      if (attempt.isCancelled()) {
        throw e;
      }
      return new ResultComparer.Verdict(
          false, List.of("Its results could not be compared: " + e.reasonWithoutRow()));
    }
  }

  private void execute(
      PlannedObject object,
      SchemaPhase phase,
      List<String> statements,
      @Nullable String transfer,
      StepRecord end) {
    String name = MigrationLedger.stepName(object, phase.name());
    StepRecord recorded =
        writing(
            sink -> {
              MigrationLease lease = new MigrationLease(sink, run.id());
              SchemaEditor editor = sink.get(SchemaEditor.class);
              lease.enter(name);
              Optional<StepRecord> before = ledger(sink).step(name);
              if (before.isPresent() && before.get().state() != StepState.STARTED) {
                return before.get();
              }
              if (!statements.isEmpty()) {
                if (before.isEmpty() && !editor.isTransactional()) {
                  ledger(sink).putStep(name, new StepRecord(StepState.STARTED, List.of(), null));
                  sink.commit();
                  lease.enter(name);
                }
                editor.execute(
                    Stream.concat(progress.plan().preamble().stream(), statements.stream())
                        .toList(),
                    before.isPresent() || (restarted && object.creates().isEmpty()));
              }
              if (transfer != null) {
                inSnapshot(
                    source -> {
                      sink.get(ObjectTransfer.class).copy(transfer, source);
                      return true;
                    });
              }
              ledger(sink).putStep(name, end);
              sink.commitLazily();
              return end;
            });
    progress.put(object, phase.name(), recorded);
  }

  /** Reads the load's snapshot while it is open, and otherwise the source as it is now. */
  private <T> T inSnapshot(Function<SourceSession, T> work) {
    SnapshotReads reads = new SnapshotReads(run.spec().job().source(), stores, attempt);
    return Optional.ofNullable(run.snapshot())
        .filter(snapshot -> !snapshot.equals(SourceSnapshot.LOST))
        .flatMap(snapshot -> reads.read(snapshot.id(), false, work))
        .orElseGet(() -> stores.reading(run.spec().job().source(), attempt, work));
  }

  /** An aborted session can fail with any error, which says nothing about the object. */
  private boolean isInterruption(StoreException failure) {
    return failure.kind() == StoreException.Kind.TRANSIENT || attempt.isCancelled();
  }

  private MigrationLedger ledger(SinkSession sink) {
    return new MigrationLedger(sink, requireNonNull(run.plan()).migration());
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.spec().job().sink(), attempt, work);
  }
}
