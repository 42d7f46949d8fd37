package io.rowferry.activities.ledger;

import io.rowferry.workflows.job.ValueRule;
import io.rowferry.workflows.migration.LoadSummary;
import io.rowferry.workflows.migration.MigrationStage;
import io.rowferry.workflows.run.ChangedValues;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link MigrationState} in the ledger. A migration's verification never has a repair. */
record StoredMigration(
    String stage,
    boolean restarted,
    @Nullable StoredLoadSummary load,
    @Nullable StoredComparison comparison,
    @Nullable String finishedBy) {
  record StoredChangedValues(String table, String column, String rule, long count) {}

  record StoredLoadSummary(
      String runId,
      int tables,
      long rows,
      long bytes,
      long rejected,
      boolean oneSnapshot,
      List<String> warnings,
      List<StoredChangedValues> changed) {
    static StoredLoadSummary of(LoadSummary load) {
      return new StoredLoadSummary(
          load.runId(),
          load.tables(),
          load.rows(),
          load.bytes(),
          load.rejected(),
          load.oneSnapshot(),
          load.warnings(),
          LedgerFormat.each(
              load.changed(),
              values ->
                  new StoredChangedValues(
                      values.table(), values.column(), values.rule().name(), values.count())));
    }

    LoadSummary restore() {
      return new LoadSummary(
          runId,
          tables,
          rows,
          bytes,
          rejected,
          oneSnapshot,
          warnings,
          LedgerFormat.each(
              changed,
              values ->
                  new ChangedValues(
                      values.table(),
                      values.column(),
                      ValueRule.valueOf(values.rule()),
                      values.count())));
    }
  }

  static StoredMigration of(MigrationState state) {
    LoadSummary load = state.load();
    VerificationResult verification = state.verification();
    return new StoredMigration(
        state.stage().name(),
        state.restarted(),
        load == null ? null : StoredLoadSummary.of(load),
        verification == null ? null : StoredComparison.of(verification.found()),
        state.finishedBy());
  }

  MigrationState restore() {
    return new MigrationState(
        MigrationStage.valueOf(stage),
        restarted,
        load == null ? null : load.restore(),
        comparison == null ? null : VerificationResult.of(comparison.restore(), null),
        finishedBy);
  }
}
