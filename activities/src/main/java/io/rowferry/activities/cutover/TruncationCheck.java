package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;

/**
 * Finds a TRUNCATE that has passed a fence since the last look at the source's log. The tables were
 * equal then, and the fences refuse every other write, so such a table is empty on one side only.
 *
 * @param inTarget whether each table was empty while the target still had its fence. It has no
 *     entries if there is nothing to check
 */
record TruncationCheck(
    LiveMigration live, CutoverLedger.StoredCutover decided, List<Boolean> inTarget) {
  /** With this name among the accepted ones, the check is left out. */
  static final String ACCEPT = "truncate";

  /** The application is waiting, and a read queues behind any DDL that waits for a lock. */
  private static final int SOURCE_SECONDS = 30;

  /** Reads the target. Call it before the target's fence is removed. */
  static TruncationCheck of(
      LiveMigration live, CutoverLedger.StoredCutover decided, List<String> accepted) {
    boolean needless =
        !decided.fenced()
            || accepted.contains(ACCEPT)
            || (live.context().isSameEngine()
                && live.context().writing(sink -> sink.get(WriteFence.class).refusesTruncate()));
    return new TruncationCheck(
        live, decided, needless ? List.of() : emptiness(live, live.job().sink(), decided.target()));
  }

  /** Compares the source as it is now. */
  void run() {
    if (inTarget.isEmpty()) {
      return;
    }
    List<Boolean> inSource = readSource();
    for (int i = 0; i < inSource.size(); i++) {
      if (!inSource.get(i).equals(inTarget.get(i))) {
        throw StoreException.permanent(
            "The table %s is empty in the %s only. Unless the application has already written to the target, it was truncated after the last comparison. To finish, give --accept %s. Then put the target's %s right before the application uses it."
                .formatted(
                    decided.source().get(i),
                    inSource.get(i) ? "source" : "target",
                    ACCEPT,
                    decided.target().get(i)));
      }
    }
  }

  private List<Boolean> readSource() {
    LiveMigration limited = live.within(Deadline.after(SOURCE_SECONDS).newAttempt());
    try {
      return emptiness(limited, live.job().source(), decided.source());
    } catch (StoreException | StepFailure e) {
      String message =
          "The source cannot be checked for a late TRUNCATE. If it is gone for good, give --accept %s. %s"
              .formatted(ACCEPT, e.getMessage());
      throw e instanceof StoreException cause
              && cause.kind() == StoreException.Kind.TRANSIENT
              && !limited.attempt().isCancelled()
          ? StoreException.retryable(message)
          : StoreException.permanent(message);
    }
  }

  /** One transaction reads all the tables, so none can be truncated until the last is read. */
  private static List<Boolean> emptiness(
      LiveMigration live, Endpoint database, List<TableName> tables) {
    return live.stores()
        .writing(
            database,
            live.attempt(),
            sink -> tables.stream().map(sink.get(SinkTables.class)::isEmpty).toList());
  }
}
