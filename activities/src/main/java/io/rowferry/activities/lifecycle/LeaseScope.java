package io.rowferry.activities.lifecycle;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.RunRegistry;
import io.rowferry.activities.plan.Analysis;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.Run;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Owns tables during one attempt at a step. Like a run, it has leases, a heartbeat and a stored
 * plan.
 */
public final class LeaseScope {
  private final Run run;
  private final String purpose;
  private final StorePools stores;
  private final Attempt attempt;

  /**
   * Each attempt registers as a separate run, and ends earlier ones with the same {@code purpose}.
   */
  public LeaseScope(Job job, String purpose, StorePools stores, Attempt attempt) {
    this.run = new Run(UUID.randomUUID().toString(), job);
    this.purpose = purpose;
    this.stores = stores;
    this.attempt = attempt;
  }

  public Run run() {
    return run;
  }

  /** Fails if a live run is writing any of the tables. Cleans up the dead runs that own any. */
  public void clearEarlierRuns(List<TableName> tables) {
    stores.writing(
        run.job().sink(),
        attempt,
        sink -> {
          if (sink.records().exist()) {
            RunStarter.runs(sink)
                .forEach(
                    (id, name) -> {
                      if (name.equals(purpose)) {
                        new RunCleanup(sink, id).discard();
                      }
                    });
            RunStarter.supersede(sink, new Leases(sink, run.id()).otherOwners(tables), attempt);
          }
          return true;
        });
  }

  /**
   * Takes the leases and runs the work. Afterwards it always drops the staging tables and the
   * leases.
   */
  public <T> T during(Analysis plan, Supplier<T> work) {
    T result;
    try {
      admit(plan);
      result = withHeartbeat(work);
    } catch (RuntimeException failure) {
      try {
        leave();
      } catch (RuntimeException unreachable) {
        // The next run or 'rowferry cleanup' cleans up instead.
        failure.addSuppressed(unreachable);
      }
      throw failure;
    }
    leave();
    return result;
  }

  private void admit(Analysis plan) {
    stores.createLedger(run.job().sink(), attempt);
    stores.writing(
        run.job().sink(),
        attempt,
        sink -> {
          sink.locks().enter(run.id(), "admit");
          new Leases(sink, run.id()).take(plan.tables());
          new RunRegistry(sink).add(run.id(), purpose);
          new Ledger(sink, run.id()).store(plan, null);
          sink.commit();
          return true;
        });
  }

  private <T> T withHeartbeat(Supplier<T> work) {
    Attempt holder = new Attempt();
    CompletableFuture<Void> held =
        CompletableFuture.runAsync(
            new SnapshotHolder(run, stores, holder)::hold,
            heartbeat -> new Thread(heartbeat, "rowferry-hold").start());
    try {
      return work.get();
    } finally {
      holder.cancel();
      // If the heartbeat failed and the tables were taken over, the leases kept the work from
      // committing.
      held.exceptionally(failure -> null).join();
    }
  }

  /** Uses a new attempt, because it must also run after a cancellation. */
  private void leave() {
    stores.writing(
        run.job().sink(),
        new Attempt(),
        sink -> {
          new RunCleanup(sink, run.id()).abandon(CleanupMode.CANCELLED);
          return true;
        });
  }
}
