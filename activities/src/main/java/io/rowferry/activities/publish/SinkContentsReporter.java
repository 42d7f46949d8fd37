package io.rowferry.activities.publish;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.SinkContents.Holds;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Works out from a run's records what each of its tables holds. The run must not be writing. */
public final class SinkContentsReporter {
  /** Marks a number of deleted rows that is unknown. */
  public static final long UNCOUNTED = -1;

  private static final String IN_DOUBT = "in doubt";
  private static final String MISSING = "missing";

  private final SinkSession sink;
  private final Ledger ledger;
  private final Map<Integer, Ledger.Outcome> prepared;
  private final Map<Integer, Ledger.Outcome> published;

  public SinkContentsReporter(SinkSession sink, Ledger ledger) {
    this.sink = sink;
    this.ledger = ledger;
    this.prepared = ledger.outcomes(Ledger.Stage.PREPARED);
    this.published = ledger.outcomes(Ledger.Stage.PUBLISHED);
  }

  /**
   * Records whether a table may have been published, in a sink where publishing is not
   * transactional.
   */
  static void markInDoubt(Ledger ledger, TablePlan table, boolean inDoubt) {
    ledger.putValue(valueName(table), inDoubt ? IN_DOUBT : "refused");
  }

  /** Records that a file or a feed does not exist yet. Its plan has no statement that says so. */
  public static void noteIfMissing(SinkSession sink, Ledger ledger, TablePlan table) {
    if ((table.mode() == Mode.APPEND || table.mode() == Mode.INCREMENTAL)
        && sink.ddlGenerator().takesSchemaFromRows()
        && sink.tableId(table.sink()).isEmpty()) {
      ledger.putValue(missingName(table), MISSING);
    }
  }

  public List<SinkContents.Table> of(List<TableProgress> tables) {
    return tables.stream().map(this::describe).toList();
  }

  private SinkContents.Table describe(TableProgress progress) {
    TablePlan table = progress.table();
    long rows = progress.totals().rows();
    Ledger.Outcome outcome = published.get(table.number());
    if (!sink.has(SinkTables.class)) {
      return entry(
          table, outcome == null ? Holds.OLD_AND_SOME_NEW_ROWS : Holds.OLD_AND_NEW_ROWS, rows, 0);
    }
    // Cleanup drops a table that the run created but did not finish.
    if (table.created() && !sink.get(SinkTables.class).exists(table.sink())) {
      return entry(table, Holds.NO_TABLE, 0, 0);
    }
    if (outcome == null) {
      return table.staged() ? unpublished(table) : unfinished(table, rows);
    }
    return switch (table.mode()) {
      case COMPLETE -> entry(table, Holds.NEW_ROWS, rows, emptied(table));
      case COMPLETE_ATOMIC ->
          entry(
              table,
              table.sinkFilter() == null ? Holds.NEW_ROWS : Holds.OLD_AND_NEW_ROWS,
              rows,
              outcome.deleted());
      case INCREMENTAL, APPEND ->
          entry(table, isNew(table) ? Holds.NEW_ROWS : Holds.OLD_AND_NEW_ROWS, rows, 0);
    };
  }

  private boolean isNew(TablePlan table) {
    return table.created()
        || (sink.ddlGenerator().takesSchemaFromRows()
            && ledger.value(missingName(table)).isPresent());
  }

  private SinkContents.Table unpublished(TablePlan table) {
    if (ledger.value(valueName(table)).filter(IN_DOUBT::equals).isEmpty()
        && !sink.get(Staging.class).mayBePublished(table.rows().target())) {
      // A file comes into being only when it is published.
      if (sink.ddlGenerator().takesSchemaFromRows() && sink.tableId(table.sink()).isEmpty()) {
        return entry(table, Holds.NO_TABLE, 0, 0);
      }
      return entry(table, table.created() ? Holds.NO_ROWS : Holds.OLD_ROWS, 0, 0);
    }
    return table.mode() == Mode.COMPLETE_ATOMIC
        ? entry(table, Holds.OLD_OR_NEW_ROWS, 0, UNCOUNTED)
        : entry(table, Holds.OLD_AND_SOME_NEW_ROWS, 0, 0);
  }

  private SinkContents.Table unfinished(TablePlan table, long recorded) {
    if (!sink.get(SinkTables.class).exists(table.sink())) {
      return entry(table, Holds.NO_TABLE, 0, 0);
    }
    if (!prepared.containsKey(table.number())) {
      return entry(table, isKnownEmpty(table) ? Holds.NO_ROWS : Holds.OLD_ROWS, 0, 0);
    }
    boolean keepsFailedChunks =
        sink.has(ChunkOverwrite.class) || table.rows().storage() == Table.Storage.NO_TRANSACTIONS;
    long rows = keepsFailedChunks ? sink.get(SinkTables.class).count(table.sink()) : recorded;
    return entry(table, rows == 0 ? Holds.NO_ROWS : Holds.SOME_NEW_ROWS, rows, emptied(table));
  }

  /** An account may be allowed to empty a table that it may not read. */
  private boolean isKnownEmpty(TablePlan table) {
    AtomicBoolean empty = new AtomicBoolean();
    new PostLoadBuilder(sink)
        .attempt(() -> empty.set(sink.get(SinkTables.class).isEmpty(table.sink())));
    return empty.get();
  }

  private long emptied(TablePlan table) {
    return prepared.getOrDefault(table.number(), Ledger.Outcome.PLAIN).deleted();
  }

  private static SinkContents.Table entry(TablePlan table, Holds holds, long rows, long replaced) {
    return new SinkContents.Table(
        table.sink().toString(), holds, rows, replaced == UNCOUNTED ? null : replaced);
  }

  private static String missingName(TablePlan table) {
    return "before " + table.number();
  }

  private static String valueName(TablePlan table) {
    return "publishing " + table.number();
  }
}
