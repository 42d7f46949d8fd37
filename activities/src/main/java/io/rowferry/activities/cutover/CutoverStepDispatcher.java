package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveJobs;
import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.follow.LiveMigrations;
import io.rowferry.activities.follow.LiveState;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.verify.live.CutoverComparison;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import io.rowferry.workflows.cutover.CutoverSteps;
import io.rowferry.workflows.migration.MigrationSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Passes each step that ends a live migration to the class that implements it.
 *
 * @param progress gets a sentence as each phase of a cutover begins
 */
public record CutoverStepDispatcher(StorePools stores, Attempt attempt, Consumer<String> progress)
    implements CutoverSteps {

  @Override
  public CutoverResult cutOver(MigrationSpec spec, CutoverOptions options) {
    return step(spec, () -> cutOver(find(spec), options));
  }

  @Override
  public boolean liftFence(MigrationSpec spec) {
    return step(spec, () -> liftFence(find(spec)));
  }

  @Override
  public List<String> cleanUp(MigrationSpec spec) {
    return step(spec, () -> new LiveCleanup(stores, attempt).run(spec.job()));
  }

  private CutoverResult cutOver(LiveMigration found, CutoverOptions options) {
    if (found.state().stage() == LiveState.Stage.LOADING) {
      progress.accept("Waiting for the first load to end.");
    }
    if (!Deadline.after(options.waitSeconds())
        .await(attempt, () -> found.refreshed().state().stage() != LiveState.Stage.LOADING)) {
      return notYet("The migration has not finished its first load.");
    }
    LiveMigration live = found.refreshed();
    if (live.state().stage() == LiveState.Stage.CUT_OVER) {
      return new CutoverCompletion(live).repeat();
    }
    if (live.state().turn() > 0) {
      // The cutover that began this direction may have been killed after its decision.
      new LiveMigrations(stores, attempt)
          .find(LiveJobs.swapped(live.job()))
          .filter(earlier -> earlier.state().turn() < live.state().turn())
          .ifPresent(earlier -> new CutoverCompletion(earlier).repeat());
    }
    List<ReplicatedTable> tables = ReplicaLedger.read(live.context(), ReplicaLedger::tables);
    return tables.isEmpty()
        ? notYet("The migration follows no table.")
        : new Cutover(live, tables, options, progress).run();
  }

  private static boolean liftFence(LiveMigration live) {
    CutoverLedger ledger = new CutoverLedger(live);
    Optional<DatabaseFence> fence =
        ledger.read().map(cutover -> DatabaseFence.ofSource(live, cutover.source()));
    Optional<String> holder = fence.flatMap(DatabaseFence::holder);
    if (!ledger.revoke()) {
      throw StoreException.permanent(
          "The cutover was decided, so the fence stays: the source's writes would no longer reach the target. Run 'rowferry cutover' again for its answer.");
    }
    fence.ifPresent(found -> holder.ifPresent(found::lift));
    ReverseStream.discard(live);
    new CutoverComparison(live.context()).finish();
    fence.ifPresent(found -> found.remove(Deadline.after(0)));
    ledger.read().ifPresent(cutover -> new TargetGuard(live, cutover.target()).release());
    return holder.isPresent();
  }

  private static CutoverResult notYet(String problem) {
    return new CutoverResult(
        false,
        0,
        false,
        false,
        false,
        List.of(
            new CutoverResult.Blocker(
                problem, "Wait until 'rowferry migrate --follow' follows the log.")),
        List.of(),
        null,
        0);
  }

  private LiveMigration find(MigrationSpec spec) {
    return new LiveMigrations(stores, attempt).require(spec.job());
  }

  private <T> T step(MigrationSpec spec, Supplier<T> work) {
    return StepFailures.translating(
        attempt,
        () -> {
          stores.renew(spec.job().source(), spec.job().sink());
          return work.get();
        });
  }
}
