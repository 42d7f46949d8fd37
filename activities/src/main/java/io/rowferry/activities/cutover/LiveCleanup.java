package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.FollowerReports;
import io.rowferry.activities.follow.LiveJobs;
import io.rowferry.activities.follow.LiveLedger;
import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.follow.LiveMigrations;
import io.rowferry.activities.follow.LiveState;
import io.rowferry.activities.ledger.MigrationLease;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.lifecycle.RunCleanup;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.ChangeCapture;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sink.LedgerRemoval;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.StepFailure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Removes a live migration from both databases. The record by which it is found goes last, so an
 * interrupted cleanup can be repeated.
 */
record LiveCleanup(StorePools stores, Attempt attempt) {
  private static final int BUSY_SECONDS = 15;

  /** The job may have its ends either way round. */
  List<String> run(Job given) {
    LiveMigrations migrations = new LiveMigrations(stores, attempt);
    Optional<LiveMigration> found = find(given);
    if (found.isEmpty()) {
      return idleOthers(given);
    }
    List<LiveMigration> directions = directions(found.get());
    requireEnded(migrations.latest(found.get()));
    List<String> report = new ArrayList<>();
    for (LiveMigration direction : directions) {
      CutoverLedger ledger = new CutoverLedger(direction);
      ledger.revoke();
      Optional<CutoverLedger.StoredCutover> cutover = ledger.read();
      if (cutover.isPresent()) {
        removeFence(DatabaseFence.ofSource(direction, cutover.get().source()), report);
        removeFence(DatabaseFence.ofTarget(direction, cutover.get().target()), report);
      }
      if (direction.context().log().dropStatement().isPresent()) {
        report.add(
            "Dropped the replication slot and the publication in "
                + direction.job().source()
                + ".");
      }

      direction.dropStream();
    }
    for (LiveMigration direction : directions) {
      forget(direction, report);
    }
    return report;
  }

  /**
   * A copy's cleanup needs no source, so the source's failure counts only with a live migration.
   */
  private Optional<LiveMigration> find(Job job) {
    LiveMigrations migrations = new LiveMigrations(stores, attempt);
    if (!stores.writing(job.sink(), attempt, sink -> sink.has(WriteFence.class))) {
      return Optional.empty();
    }
    if (!stores.writing(job.sink(), attempt, sink -> new LiveLedger(sink).all().isEmpty())) {
      return migrations.find(job).or(() -> migrations.find(LiveJobs.swapped(job)));
    }
    try {
      return Connector.of(stores.address(job.source()).url()).has(ChangeCapture.class)
          ? migrations.find(LiveJobs.swapped(job))
          : Optional.empty();
    } catch (StoreException | StepFailure unreachable) {
      return Optional.empty();
    }
  }

  /** The target may have been dropped and created again. */
  private List<String> idleOthers(Job job) {
    CheckFindings findings = new CheckFindings();
    try {
      if (stores.writing(job.sink(), attempt, sink -> sink.has(WriteFence.class))) {
        new LiveMigrations(stores, attempt).warnOfIdleOthers(job, findings);
      }
    } catch (StoreException | StepFailure unreachableOrWithoutLog) {
      // A copy's cleanup needs no source.
    }
    return findings.warnings().stream().map(Object::toString).toList();
  }

  /** Every direction, also a prepared one. The latest comes first. */
  private List<LiveMigration> directions(LiveMigration one) {
    return Stream.of(one.job(), LiveJobs.swapped(one.job()))
        .flatMap(
            job ->
                stores.writing(job.sink(), attempt, sink -> new LiveLedger(sink).all()).stream()
                    .filter(state -> state.name().equals(one.state().name()))
                    .map(state -> new LiveMigration(state, job, stores, attempt)))
        .sorted(Comparator.comparingInt(direction -> -direction.state().turn()))
        .toList();
  }

  private void requireEnded(LiveMigration latest) {
    LiveState.Stage stage = latest.state().stage();
    if (stage == LiveState.Stage.LOADING) {
      latest.context().writing(sink -> new MigrationLease(sink, "cleanup").requireFree(attempt));
    } else if (stage == LiveState.Stage.FOLLOWING && FollowerReports.await(latest).isPresent()) {
      throw StoreException.permanent(
          "The live migration is still following "
              + latest.job().source()
              + ". Stop 'rowferry migrate --follow' first. Nothing was removed.");
    } else if (stage == LiveState.Stage.CUT_OVER
        && new CutoverLedger(latest)
            .read()
            .filter(cutover -> cutover.pauseMillis() == null)
            .isPresent()) {
      throw StoreException.permanent(
          "A cutover was decided, but not completed. Run 'rowferry cutover' again first. Nothing was removed.");
    }
  }

  private void removeFence(DatabaseFence fence, List<String> report) {
    if (fence.holder().isPresent()) {
      report.add("Removed the fence from " + fence.database() + ", which takes writes again.");
    }
    fence
        .remove(Deadline.after(BUSY_SECONDS))
        .ifPresent(
            left -> {
              throw StoreException.permanent(left + " End it, and clean up again.");
            });
  }

  /** Deletes the direction's last records, and with them the ledger if nothing else is in it. */
  private void forget(LiveMigration direction, List<String> report) {
    if (direction.state().turn() == 0) {
      report.addAll(direction.context().writing(sink -> RunCleanup.cleanUp(sink, attempt)));
    }
    direction
        .context()
        .writing(
            sink -> {
              new CutoverLedger(direction).erase(sink);
              new LiveLedger(sink).delete(direction.state().stream());
              if (direction.state().turn() == 0) {
                new MigrationLedger(sink, direction.state().migration()).erase();
              }
              if (direction.state().turn() <= 1) {
                report.add(dropLedger(sink, direction.job().sink()));
              }
              sink.commitDurably();
              return true;
            });
  }

  private static String dropLedger(SinkSession sink, Endpoint database) {
    LedgerRemoval ledger = sink.get(LedgerRemoval.class);
    List<String> others =
        ledger.scopes().stream().filter(scope -> !scope.equals(MigrationLease.SCOPE)).toList();
    if (!others.isEmpty()) {
      return "Kept rowferry_ledger in "
          + database
          + ", since it has other records: "
          + String.join(", ", others)
          + ".";
    }
    ledger.drop();
    return "Dropped rowferry_ledger in " + database + ".";
  }
}
