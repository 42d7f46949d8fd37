package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Endpoint;
import java.util.List;

/**
 * Finds a TRUNCATE that has passed a fence since the last look at the source's log. The tables were
 * equal then, and the fences refuse every other write, so such a table is empty on one side only.
 */
record TruncationCheck(LiveMigration live) {
  /** With this name among the accepted ones, the check is left out. */
  static final String ACCEPT = "truncate";

  void run(CutoverLedger.StoredCutover decided) {
    if (!decided.fenced()
        || (live.context().isSameEngine() && refusesTruncate(live.job().sink()))) {
      return;
    }
    List<TableName> sources = decided.source();
    List<TableName> targets = decided.target();
    List<Boolean> inTarget = emptiness(live.job().sink(), targets);
    List<Boolean> inSource;
    try {
      inSource = emptiness(live.job().source(), sources);
    } catch (StoreException e) {
      throw new StoreException(
          e.kind(),
          "The source cannot be checked for a late TRUNCATE. If it is gone for good, give --accept "
              + ACCEPT
              + ". "
              + e.reason(),
          null,
          e);
    }
    for (int i = 0; i < sources.size(); i++) {
      if (!inSource.get(i).equals(inTarget.get(i))) {
        throw StoreException.permanent(
            (inSource.get(i)
                        ? "The source's %s was truncated after the last comparison, and the target still has its rows. Truncate %s in the target too"
                        : "The source's %s has rows, and the target's %s was truncated after the last comparison. Copy that table again")
                    .formatted(sources.get(i), targets.get(i))
                + ", or leave both as they are with --accept "
                + ACCEPT
                + ".");
      }
    }
  }

  private boolean refusesTruncate(Endpoint database) {
    return live.stores()
        .writing(database, live.attempt(), sink -> sink.get(WriteFence.class).refusesTruncate());
  }

  /**
   * One transaction reads all the tables, so none can be truncated until the last has been read.
   */
  private List<Boolean> emptiness(Endpoint database, List<TableName> tables) {
    return live.stores()
        .writing(
            database,
            live.attempt(),
            sink -> tables.stream().map(sink.get(SinkTables.class)::isEmpty).toList());
  }
}
