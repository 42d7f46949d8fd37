package io.rowferry.activities.plan;

import io.rowferry.activities.match.TableJob;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.job.SinkSpec;
import java.util.Set;

/** Checks what a job needs against the capabilities of its sink. */
record SinkRequirements(Job job, Set<Ability> abilities) {
  /** Refuses the job's settings that the sink does not support. */
  void check() {
    SinkSpec sink = job.sink();
    require(
        Ability.USER_SQL,
        !sink.beforeSql().isEmpty() || !sink.afterSql().isEmpty(),
        "runs no SQL, before or after a load");
    require(
        Ability.REJECTS,
        job.maxRejects() > 0,
        "cannot set rows aside, so it takes no --max-rejects");
    require(Ability.TABLES, job.verify(), "cannot be read back, so it cannot be verified");
    require(Ability.MERGING, job.repair(), "cannot change single rows, so it cannot be repaired");
    require(Ability.TRANSACTIONS, sink.stagingTable() != null, "takes no staging table");
  }

  /** Returns the table's job in the mode that has the intended effect in this sink. */
  TableJob fit(TableJob table) {
    Mode mode = table.mode();
    require(Ability.MERGING, table.sinkWhere() != null, "takes no --sink-where");
    require(
        Ability.STAGING,
        mode == Mode.COMPLETE_ATOMIC,
        "cannot replace its rows at once; use another mode than complete-atomic");
    require(
        Ability.TRANSACTIONS,
        mode == Mode.COMPLETE_ATOMIC && table.sinkWhere() != null,
        "cannot replace the rows within --sink-where at once; use incremental mode with --incremental-delete-missing");
    require(Ability.MERGING, table.incremental().deleteMissing(), "cannot delete single rows");
    if (!abilities.contains(Ability.STAGING)) {
      return table.withMode(Mode.COMPLETE);
    }
    if (mode == Mode.INCREMENTAL && !abilities.contains(Ability.MERGING)) {
      require(
          Ability.MERGING,
          table.incremental().watermarkColumn() != null
              && table.incremental().watermarkValue() == null,
          "can only add rows, and a remembered watermark reads some again; give --incremental-watermark-value");
      return table.withMode(Mode.APPEND);
    }
    return mode == Mode.COMPLETE && !abilities.contains(Ability.IN_PLACE)
        ? table.withMode(Mode.COMPLETE_ATOMIC)
        : table;
  }

  private void require(Ability ability, boolean needed, String lack) {
    if (needed && !abilities.contains(ability)) {
      throw StoreException.permanent("This sink " + lack + ".");
    }
  }
}
