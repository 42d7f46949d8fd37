package io.rowferry.activities.lifecycle;

import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.match.TableJobs;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Run;
import java.util.List;

/**
 * Refuses to copy a table onto itself when analysis could not tell that two URLs name one database.
 */
public final class SelfCopyCheck {
  private SelfCopyCheck() {}

  /** Call it after the run is in the sink's ledger, and before any table is written. */
  public static void run(Run run, StorePools stores, Attempt attempt) {
    Job job = run.job();
    if (stores.writing(job.sink(), attempt, sink -> sink.catalog().knowsItsIdentity())) {
      return;
    }
    stores.reading(
        job.source(),
        attempt,
        source ->
            source.catalog().showsLedgerOf(run.id())
                ? stores.writing(
                    job.sink(),
                    attempt,
                    sink -> new TableJobs(job, source, sink.catalog(), true).resolveInOneDatabase())
                : List.<TableJob>of());
  }
}
