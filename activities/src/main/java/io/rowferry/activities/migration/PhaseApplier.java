package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.ledger.MigrationLease;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Parallel;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.migration.MigrationRun;
import io.rowferry.workflows.migration.PhaseResult;
import io.rowferry.workflows.run.PlanReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Does the work of one schema phase that the ledger does not record yet. */
final class PhaseApplier {
  private static final int DEFAULT_THREADS = 4;

  private final MigrationRun run;
  private final SchemaPhase phase;
  private final StorePools stores;
  private final Attempt attempt;
  private final PlanReference reference;

  PhaseApplier(MigrationRun run, SchemaPhase phase, StorePools stores, Attempt attempt) {
    this.run = run;
    this.phase = phase;
    this.stores = stores;
    this.attempt = attempt;
    this.reference = requireNonNull(run.plan());
  }

  PhaseResult apply() {
    PlanProgress progress = writing(sink -> PlanProgress.read(sink, reference));
    boolean restarted =
        writing(
            sink ->
                new MigrationLedger(sink, reference.migration()).state().orElseThrow().restarted());
    ObjectCreator creator = new ObjectCreator(run, progress, restarted, stores, attempt);
    if (phase == SchemaPhase.AFTER_LOAD) {
      new StandaloneSequences(run, stores, attempt).move(progress, creator);
    }
    List<PlannedObject> objects =
        progress.wanted().filter(object -> object.step(phase).isPresent()).toList();
    Consumer<PlannedObject> create =
        object -> {
          if (!progress.hasEnded(object, phase)) {
            creator.create(object, object.step(phase).orElseThrow());
          }
          attempt.advance(1, 0);
        };
    if (phase == SchemaPhase.INDEXES) {
      inParallel(objects, create);
    } else {
      objects.forEach(create);
    }
    return confirm(objects);
  }

  /** Runs in rounds, each of which holds the objects that need only those of earlier rounds. */
  private void inParallel(List<PlannedObject> objects, Consumer<PlannedObject> create) {
    boolean sharesTables = writing(sink -> sink.get(SchemaEditor.class).sharesTables());
    Map<String, Integer> roundOf = new HashMap<>();
    Map<Integer, Map<Object, List<PlannedObject>>> rounds = new TreeMap<>();
    for (PlannedObject object : objects) {
      int round =
          1
              + object.dependencies().stream()
                  .mapToInt(id -> roundOf.getOrDefault(id, 0))
                  .max()
                  .orElse(0);
      roundOf.put(object.id(), round);
      Object queue = sharesTables || object.table() == null ? object.id() : object.table();
      rounds
          .computeIfAbsent(round, absent -> new LinkedHashMap<>())
          .computeIfAbsent(queue, absent -> new ArrayList<>())
          .add(object);
    }
    Job job = run.spec().job();
    int threads = ConnectionLimit.threads(job, requireNonNullElse(job.jobs(), DEFAULT_THREADS));
    rounds
        .values()
        .forEach(
            queues ->
                Parallel.forEach(
                    List.copyOf(queues.values()), threads, queue -> queue.forEach(create)));
  }

  /**
   * The steps commit without waiting for the disk. This waits for it once, and notices a step that
   * a crash of the server has undone.
   */
  private PhaseResult confirm(List<PlannedObject> objects) {
    return writing(
        sink -> {
          new MigrationLease(sink, run.id()).enter("confirm");
          PlanProgress stored = PlanProgress.read(sink, reference);
          sink.commit();
          if (!objects.stream().allMatch(object -> stored.hasEnded(object, phase))) {
            throw StoreException.retryable(
                "The target has lost changes that it had just accepted.");
          }
          return new PhaseResult(stored.tables().size(), reload(objects, stored));
        });
  }

  /** If a later phase has begun, an earlier run has already reloaded the tables. */
  private List<String> reload(List<PlannedObject> objects, PlanProgress stored) {
    List<String> tables =
        objects.stream()
            .flatMap(object -> stored.step(object, phase.name()).stream())
            .flatMap(step -> Stream.ofNullable(step.reload()))
            .distinct()
            .toList();
    boolean reloaded =
        !tables.isEmpty()
            && Stream.of(SchemaPhase.values())
                .filter(later -> later.compareTo(phase) > 0)
                .anyMatch(
                    later ->
                        stored
                            .wanted()
                            .anyMatch(object -> stored.step(object, later.name()).isPresent()));
    return reloaded ? List.of() : tables;
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.spec().job().sink(), attempt, work);
  }
}
