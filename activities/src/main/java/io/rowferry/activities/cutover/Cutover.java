package io.rowferry.activities.cutover;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.migration.HeldBackObjects;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.schema.FollowedSchema;
import io.rowferry.activities.verify.live.CutoverComparison;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import io.rowferry.workflows.verify.Comparison;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a cutover, up to and including its decision. Everything whose duration depends on
 * the data happens before the writers stop. If the attempt does not decide, it undoes what it did.
 */
final class Cutover {
  /** The writers stop once a recheck reads no more rows than this, or stops shrinking. */
  private static final int FEW_ROWS = 2000;

  private static final int MAX_RECHECKS = 10;
  private static final int UNDO_SECONDS = 30;

  private final LiveMigration live;
  private final CutoverOptions options;
  private final Consumer<String> progress;
  private final CutoverLedger ledger;
  private final String holder;
  private final List<ReplicatedTable> tables;
  private final DatabaseFence fence;
  private final Set<String> warnings = new LinkedHashSet<>();
  private @Nullable Comparison compared;
  private HeldBackObjects.@Nullable Prepared triggers;

  /** The state of the target's fence before all rows were compared. */
  private Optional<String> guarded = Optional.empty();

  /** What to tell the user if the pause reaches its limit now. */
  private String slowPauseAdvice =
      "Check that 'rowferry migrate --follow' is running, and that no DDL waits for a migrated table. Or raise --max-pause-seconds.";

  private long rechecked;
  private long pausedAt;
  private boolean mayHaveDecided;

  Cutover(
      LiveMigration live,
      List<ReplicatedTable> tables,
      CutoverOptions options,
      Consumer<String> progress) {
    this.live = live;
    this.tables = tables;
    this.options = options;
    this.progress = progress;
    ledger = new CutoverLedger(live);
    holder = ledger.newHolder();
    fence = DatabaseFence.ofSource(live, tables.stream().map(ReplicatedTable::name).toList());
  }

  CutoverResult run() {
    // A fence that is raised now is not that of an attempt which claims after this one.
    Optional<String> abandoned = fence.holder();
    if (!ledger.claim(holder, tables)) {
      return new CutoverCompletion(live.refreshed()).repeat();
    }
    try {
      abandoned.ifPresent(fence::lift);
      ReverseStream.discard(live);
      prepareAndDecide();
    } catch (RuntimeException failure) {
      // If nothing is undone, the deciding commit has arrived and only its answer was lost.
      Optional<Long> pause = undo(failure);
      if (pause.isPresent() && failure instanceof NotSafeException notSafe) {
        return result(false, pause.get(), notSafe.blockers());
      } else if (pause.isPresent()) {
        throw failure;
      }
    }
    // A signal must not leave the application without a database to write to.
    CutoverCompletion completion = new CutoverCompletion(live.within(new Attempt()).refreshed());
    return result(true, completion.finish(requireNonNull(triggers), warnings), List.of());
  }

  private void prepareAndDecide() {
    StreamContext context = live.context();
    progress.accept(
        (live.state().isReverse() ? "Rolling back" : "Cutting over")
            + " from the source, "
            + live.job().source()
            + ", to the target, "
            + live.job().sink()
            + ".");
    progress.accept("Checking both databases.");
    live.requireSameTransforms();
    if (options.reverse()) {
      ReverseStream.refuseLossyTransforms(live);
    }
    awaitSchema(context, Deadline.after(options.waitSeconds()));
    requireSameTables(context);
    ReverseStream reverse = options.reverse() ? ReverseStream.plan(live, tables, holder) : null;
    SequenceHandover sequences = SequenceHandover.prepare(live, tables);
    check(reverse, sequences);

    new SourceWriters(context).catchUp(Deadline.after(options.waitSeconds()));
    guardTarget();
    progress.accept("Comparing all rows while writes go on.");
    // The parts that an earlier attempt has compared count only if the fence has held since.
    CutoverComparison comparison = new CutoverComparison(context, guarded.orElse(holder));
    CutoverComparison.Result all = comparison.compareAll();
    compared = all.found();
    requireEqual(all);

    requireAccepted(new ManualWork(live).refreshViews());
    triggers = new HeldBackObjects(live).prepare();
    requireClaim();
    if (options.fence()) {
      progress.accept("Installing the fence. Writes still pass it.");
      fence.install(Deadline.after(options.waitSeconds()));
    }
    if (reverse != null) {
      progress.accept("Preparing the way back.");
      reverse.establish(this::requireClaim);
    }
    progress.accept("Comparing the rows that have changed since.");
    awaitSchema(context, Deadline.after(options.waitSeconds()));
    requireSameTables(context);
    recheckUntilSmall(comparison);

    if (options.fence()) {
      progress.accept(
          "Raising the fence. If this process dies, 'rowferry cutover --lift-fence' lifts it, and so does this on the source: "
              + String.join("; ", fence.liftStatements()));
      requireClaim();
      pausedAt = System.currentTimeMillis();
    } else {
      progress.accept("Stop the source's writers now. Rowferry goes on when they have stopped.");
      pausedAt =
          new SourceWriters(context)
              .awaitQuiet(fence, Deadline.after(options.waitSeconds()), options.waitSeconds());
    }
    withinPauseLimit(
        (attempt, deadline) -> pause(live.within(attempt), deadline, sequences, reverse));
  }

  /** Reports everything that is known without comparing rows, so that one round can fix it all. */
  private void check(@Nullable ReverseStream reverse, SequenceHandover sequences) {
    CheckFindings findings = new CheckFindings();
    if (options.fence()) {
      fence.check(findings);
    }
    if (reverse != null) {
      reverse.check(findings);
    }
    List<CutoverResult.Blocker> blockers = new ArrayList<>();
    findings
        .problems()
        .forEach(found -> blockers.add(new CutoverResult.Blocker(found.problem(), found.fix())));
    ManualWork manual = new ManualWork(live);
    blockers.addAll(manual.ofMigration(tables));
    blockers.addAll(manual.ofSchemaChanges());
    blockers.addAll(live.context().writing(sink -> sequences.move(live.context(), sink)));
    requireAccepted(blockers);
    warnings.addAll(manual.disabledEvents());
  }

  private void guardTarget() {
    TargetGuard guard = guard(live);
    guard
        .raise(holder, Deadline.after(options.waitSeconds()))
        .ifPresentOrElse(
            lacking ->
                progress.accept(
                    "The target cannot be fenced, so all rows will be compared again during the pause. To avoid that, give its account what --fence needs: "
                        + lacking.fix()),
            () -> guarded = guard.state(0));
  }

  private TargetGuard guard(LiveMigration within) {
    return new TargetGuard(within, tables.stream().map(ReplicatedTable::sink).toList());
  }

  private void requireClaim() {
    if (!ledger.isHeldBy(holder)) {
      throw CutoverLedger.superseded();
    }
  }

  private void recheckUntilSmall(CutoverComparison comparison) {
    long before = Long.MAX_VALUE;
    for (int round = 0; round < MAX_RECHECKS; round++) {
      CutoverComparison.Result result = comparison.recheck();
      requireEqual(result);
      if (result.rechecked() <= FEW_ROWS || result.rechecked() >= before) {
        return;
      }
      before = result.rechecked();
    }
  }

  /** What happens while nobody writes, up to the decision. */
  private void pause(
      LiveMigration paused,
      Deadline deadline,
      SequenceHandover sequences,
      @Nullable ReverseStream reverse) {
    StreamContext context = paused.context();
    DatabaseFence source = fence.within(paused.attempt());
    if (options.fence()) {
      source.raise(holder, deadline);
      // A partition may have been added since.
      source.install(deadline);
    }
    awaitSchema(context, deadline);
    requireSameTables(context);
    CutoverComparison.Result last = new CutoverComparison(context).recheckAtRest();
    rechecked = last.rechecked();
    requireEqual(last);
    List<CutoverResult.Blocker> blockers =
        new ArrayList<>(new ManualWork(paused).ofSchemaChanges());
    long ownAlters =
        context.writing(
            sink ->
                sink.get(WriteFence.class)
                    .countAlters(() -> blockers.addAll(sequences.move(context, sink))));
    requireAccepted(blockers);
    // The triggers are created after the decision, when the cutover can no longer give up.
    DatabaseFence.ofTarget(paused, requireNonNull(triggers).tables()).awaitReaders(deadline);
    if (reverse != null) {
      reverse.beginNow(paused.attempt());
    }
    context.unlessDropped(
        source.scope().tables(),
        () -> {
          decide(
              paused, deadline, last.changes(), ownAlters, reverse == null ? null : reverse.name());
          return true;
        });
  }

  /**
   * No fence refuses DDL, so each side's DDL waits from the last look at that side until the
   * decision. The target comes second, because the follower may need DDL there to catch up.
   */
  private void decide(
      LiveMigration paused,
      Deadline deadline,
      long changes,
      long ownAlters,
      @Nullable String reverse) {
    TargetGuard target = guard(paused);
    fence
        .within(paused.attempt())
        .holdingOffDdl(
            sourceHeld -> {
              requireSourceUnchanged(paused, deadline, changes);
              target.holdingOffDdl(
                  targetHeld -> {
                    if (guarded.isEmpty() || !target.state(ownAlters).equals(guarded)) {
                      compareAllAgain(paused.context());
                      requireSourceUnchanged(paused, deadline, changes);
                    }
                    mayHaveDecided = true;
                    new CutoverLedger(paused)
                        .decide(
                            holder,
                            changes,
                            options.fence(),
                            pausedAt,
                            reverse,
                            () -> List.of(sourceHeld, targetHeld).forEach(Runnable::run));
                  });
            });
  }

  private void compareAllAgain(StreamContext context) {
    progress.accept(
        "Comparing all rows again, because someone else may have written to the target.");
    slowPauseAdvice =
        "All rows had to be compared again, because the target's fence was missing or its server ran a TRUNCATE or an ALTER TABLE. Remove that cause, or raise --max-pause-seconds.";
    CutoverComparison.Result all = new CutoverComparison(context).compareAllAtRest();
    rechecked = all.rechecked();
    requireEqual(all);
  }

  /** {@code changes} is how many the target had received when it was last compared. */
  private void requireSourceUnchanged(LiveMigration paused, Deadline deadline, long changes) {
    StreamContext context = paused.context();
    if (new SourceWriters(context).catchUp(deadline) != changes) {
      throw NotSafeException.of(
          "The source was written after the last comparison.",
          options.fence()
              ? "Stop whatever truncates or alters its tables, and cut over again."
              : "Stop its writers and cut over again, or let Rowferry stop them with --fence.");
    }
    if (!new FollowedSchema(context).isCurrent()) {
      throw tablesChanged();
    }
    requireSameTables(context);
    if (options.fence() && !fence.within(paused.attempt()).holder().equals(Optional.of(holder))) {
      throw NotSafeException.of("Someone has lifted the fence.", "Cut over again.");
    }
  }

  /** Also ends a statement that hangs. The waits give up a little earlier, and say more. */
  private void withinPauseLimit(BiConsumer<Attempt, Deadline> work) {
    Attempt limited = Deadline.after(options.maxPauseSeconds() + 1L).newAttempt();
    try {
      live.attempt()
          .stoppable(
              limited::cancel,
              () -> {
                work.accept(limited, Deadline.after(options.maxPauseSeconds()));
                return true;
              });
    } catch (RuntimeException failure) {
      if (failure instanceof NotSafeException
          || !limited.isCancelled()
          || live.attempt().isCancelled()) {
        throw failure;
      }
      throw NotSafeException.of(
          "The pause has reached its limit of " + options.maxPauseSeconds() + " seconds.",
          slowPauseAdvice);
    }
  }

  private static void awaitSchema(StreamContext context, Deadline deadline) {
    if (!deadline.await(context.attempt(), new FollowedSchema(context)::isCurrent)) {
      throw NotSafeException.of(
          "The target has not caught up with the source's schema in time.",
          "Check that 'rowferry migrate --follow' is running, and what it waits for.");
    }
  }

  /** The fence, the sequences and the way back were all prepared for these definitions. */
  private void requireSameTables(StreamContext context) {
    if (!definitions(ReplicaLedger.read(context, ReplicaLedger::tables))
        .equals(definitions(tables))) {
      throw tablesChanged();
    }
  }

  private static StoreException tablesChanged() {
    return StoreException.retryable("The source's schema changed during the cutover.");
  }

  private static Set<List<?>> definitions(List<ReplicatedTable> tables) {
    return tables.stream()
        .<List<?>>map(
            table -> List.of(table.names(), table.source().key(), table.source().table().columns()))
        .collect(toSet());
  }

  private void requireEqual(CutoverComparison.Result result) {
    if (!result.equal()) {
      compared = result.found();
      throw NotSafeException.of(
          "The target's rows differ from the source's.",
          "Find the cause. 'rowferry verify --repair' then makes them equal while the migration follows.");
    }
  }

  private void requireAccepted(List<CutoverResult.Blocker> blockers) {
    List<CutoverResult.Blocker> open = new ArrayList<>();
    for (CutoverResult.Blocker blocker : blockers) {
      String name = blocker.accept();
      if (name != null
          && (options.accept().contains(name)
              || options.accept().contains(CutoverOptions.ACCEPT_ALL))) {
        warnings.add("Accepted: " + name + ".");
      } else {
        open.add(blocker);
      }
    }
    NotSafeException.throwIfAny(open);
  }

  /**
   * Gives the source back to its writers, and returns how long they were stopped. Empty if the
   * cutover turns out to be decided. It has an attempt of its own, since it must follow a signal.
   */
  private Optional<Long> undo(RuntimeException cause) {
    LiveMigration own = live.within(new Attempt());
    CutoverLedger record = new CutoverLedger(own);
    DatabaseFence source = fence.within(own.attempt());
    boolean raised = options.fence() && pausedAt != 0;
    try {
      if (mayHaveDecided && persist(own, () -> record.isDecided() && record.isHeldBy(holder))) {
        return Optional.empty();
      }
      if (raised) {
        persist(
            own,
            () -> {
              source.lift(holder);
              return true;
            });
      }
    } catch (StoreException e) {
      throw StoreException.permanent(
          (mayHaveDecided
                  ? "It is not known whether the cutover was decided"
                  : "The cutover has failed")
              + (raised ? ", and the source may still be fenced. " : ". ")
              + "Run it again"
              + (raised ? ", or run 'rowferry cutover --lift-fence'. " : ". ")
              + cause.getMessage()
              + " Then: "
              + e.reason());
    }
    long pause = raised ? System.currentTimeMillis() - pausedAt : 0;
    boolean superseded = false;
    try {
      superseded = !record.isHeldBy(holder);
      if (!superseded && !record.isDecided()) {
        // After a retryable failure the next attempt follows at once, and continues the comparison.
        boolean again =
            cause instanceof StoreException e && e.kind() == StoreException.Kind.TRANSIENT;
        ReverseStream.discard(own);
        if (!again) {
          source.remove(Deadline.after(0)).ifPresent(warnings::add);
          guard(own).release().ifPresent(warnings::add);
          new CutoverComparison(own.context()).finish();
        }
      }
    } catch (StoreException e) {
      warnings.add(
          "What the cutover prepared could not all be removed. 'rowferry cutover --lift-fence' removes it. "
              + e.reason());
    }
    // The other cutover may have moved the application, so this one must neither answer nor retry.
    if (superseded) {
      throw CutoverLedger.superseded();
    }
    return Optional.of(pause);
  }

  private static boolean persist(LiveMigration live, BooleanSupplier work) {
    Deadline deadline = Deadline.after(UNDO_SECONDS);
    while (true) {
      try {
        return work.getAsBoolean();
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.TRANSIENT || deadline.left().isZero()) {
          throw e;
        }
        live.attempt().pause(Duration.ofMillis(100));
      }
    }
  }

  private CutoverResult result(boolean safe, long pause, List<CutoverResult.Blocker> blockers) {
    return new CutoverResult(
        safe,
        pause,
        safe && options.fence(),
        safe && options.reverse(),
        false,
        blockers,
        List.copyOf(warnings),
        compared,
        rechecked);
  }
}
