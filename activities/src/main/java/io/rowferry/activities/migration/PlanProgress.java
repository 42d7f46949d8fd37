package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.ledger.StepRecord;
import io.rowferry.activities.ledger.StepRecord.StepState;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.PlanReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A plan together with the recorded state of its steps. Thread-safe. */
final class PlanProgress {
  /** Takes a phase's place in the name of the step that sets a sequence's position. */
  static final String POSITION = "POSITION";

  private final MigrationPlan plan;
  private final Map<String, PlannedObject> byId;
  private final Map<String, StepRecord> steps;

  PlanProgress(MigrationPlan plan, Map<String, StepRecord> steps) {
    this.plan = plan;
    this.byId = plan.objects().stream().collect(toMap(PlannedObject::id, object -> object));
    this.steps = new ConcurrentHashMap<>(steps);
  }

  static PlanProgress read(SinkSession sink, PlanReference reference) {
    MigrationLedger ledger = new MigrationLedger(sink, reference.migration());
    return new PlanProgress(ledger.plan(reference.digest()), ledger.steps());
  }

  MigrationPlan plan() {
    return plan;
  }

  /** The objects that the plan creates in the target. */
  Stream<PlannedObject> wanted() {
    return plan.objects().stream().filter(object -> object.outcome().reachesTarget());
  }

  Optional<StepRecord> step(PlannedObject object, String phase) {
    return Optional.ofNullable(steps.get(MigrationLedger.stepName(object, phase)));
  }

  void put(PlannedObject object, String phase, StepRecord step) {
    steps.put(MigrationLedger.stepName(object, phase), step);
  }

  /** The records of the object's steps, in the order of the phases. */
  Stream<StepRecord> steps(PlannedObject object) {
    return object.steps().stream().flatMap(step -> step(object, step.phase().name()).stream());
  }

  boolean hasEnded(PlannedObject object, SchemaPhase phase) {
    return step(object, phase.name()).filter(step -> step.state() != StepState.STARTED).isPresent();
  }

  boolean isDone(PlannedObject object, SchemaPhase phase) {
    return step(object, phase.name()).filter(step -> step.state() == StepState.DONE).isPresent();
  }

  boolean hasFailed(PlannedObject object) {
    return steps(object).anyMatch(step -> step.state() == StepState.FAILED);
  }

  /** Whether the migration may have created the object in the target. */
  boolean mayHaveCreated(PlannedObject object) {
    return object.steps().isEmpty()
        ? dependencies(object).anyMatch(other -> !other.steps().isEmpty() && mayHaveCreated(other))
        : steps(object).anyMatch(step -> step.state() != StepState.FAILED);
  }

  /** The tables that have been created, and so take the source's rows. */
  List<TableCopy> tables() {
    return wanted()
        .filter(object -> object.rows() != null)
        .filter(
            object ->
                object.step(SchemaPhase.BEFORE_LOAD).isEmpty()
                    || isDone(object, SchemaPhase.BEFORE_LOAD))
        .map(object -> requireNonNull(object.rows()))
        .toList();
  }

  /** Says which failed object this one needs, directly or through objects without statements. */
  Optional<String> missingDependency(PlannedObject object) {
    Set<String> seen = new HashSet<>();
    Deque<PlannedObject> waiting = dependencies(object).collect(toCollection(ArrayDeque::new));
    while (!waiting.isEmpty()) {
      PlannedObject other = waiting.remove();
      if (hasFailed(other)) {
        return Optional.of(PlanSelection.needs(other, ObjectOutcome.MANUAL));
      }
      if (other.steps().isEmpty() && seen.add(other.id())) {
        dependencies(other).forEach(waiting::add);
      }
    }
    return Optional.empty();
  }

  private Stream<PlannedObject> dependencies(PlannedObject object) {
    return object.dependencies().stream().flatMap(id -> Stream.ofNullable(byId.get(id)));
  }
}
