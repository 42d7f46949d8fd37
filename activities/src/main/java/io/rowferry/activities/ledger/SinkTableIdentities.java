package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Ties a run's progress to the id of the table, file or topic that it wrote. A table that was
 * dropped and created again has the same name, but none of the rows that the ledger counts.
 */
public final class SinkTableIdentities {
  /** Not the empty string, which Oracle treats as NULL. */
  private static final String NONE = "none";

  private final SinkSession sink;
  private final Ledger ledger;

  public SinkTableIdentities(SinkSession sink, String runId) {
    this.sink = sink;
    this.ledger = new Ledger(sink, runId);
  }

  /** Records the table's id. Call it after each step that may change the id. */
  public void recordId(TablePlan table) {
    recordIds(List.of(table));
  }

  /** Records the id of each table. */
  public void recordIds(List<TablePlan> tables) {
    ledger.putValues(ids(tables));
  }

  /** Returns each table's id under the name of its record. */
  private Map<String, String> ids(List<TablePlan> tables) {
    List<Optional<String>> ids = sink.tableIds(tables.stream().map(TablePlan::sink).toList());
    Map<String, String> texts = new LinkedHashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      texts.put(name(tables.get(i)), stored(ids.get(i)));
    }
    return texts;
  }

  /**
   * Runs work that may change the table's id. Records the new id only if the old one still matched.
   */
  public void across(TablePlan table, Runnable work) {
    boolean same = !hasChanged(table);
    work.run();
    if (same) {
      recordId(table);
    }
  }

  /** Refuses to publish a table that has lost rows which the run relies on. */
  public void refuseReplaced(List<TablePlan> tables) {
    changed(tables.stream().filter(SinkTableIdentities::countsOnRows).toList())
        .forEach(this::refuseIfRowsAreLost);
  }

  private void refuseIfRowsAreLost(TablePlan table) {
    // Starting a table over may change its id, so the row count decides where there is one.
    if (table.staged()
        || !hasTables()
        || !new TableProgress(table, ledger.chunks(table)).countsAgree(sink)) {
      throw StoreException.permanent(
          "The sink's %s was %s during the run, and lacks rows. Run the job again."
              .formatted(
                  table.sink(),
                  sink.has(VersionedTables.class)
                      ? "rolled back, dropped or made again"
                      : "dropped or made again"));
    }
  }

  /** Returns false if the run must be planned again. Throws if that would add rows twice. */
  public boolean allowResume() {
    List<TablePlan> tables = ledger.tables();
    List<TablePlan> replaced = tables.stream().filter(this::isReplaced).toList();
    for (TablePlan table : replaced.isEmpty() ? replaced : tables) {
      if (table.mode() == Mode.APPEND
          && !replaced.contains(table)
          && ledger.reached(Ledger.Stage.PUBLISHED, table)) {
        throw StoreException.permanent(
            ("The sink's %s was dropped or made again since the run stopped, so the run cannot be"
                    + " resumed. Its rows were already added to %s; leave such tables out when you"
                    + " run the job again.")
                .formatted(replaced.get(0).sink(), table.sink()));
      }
    }
    return replaced.isEmpty();
  }

  private boolean isReplaced(TablePlan table) {
    if (!ledger.reached(Ledger.Stage.PREPARED, table)) {
      return false;
    }
    if (!hasTables()) {
      // Rows cannot be counted here, so a run that recorded no id also starts over.
      return !ledger.value(name(table)).equals(Optional.of(id(table)));
    }
    if (ledger.reached(Ledger.Stage.PUBLISHED, table)) {
      // An id can change while the rows stay, and an append must never be made twice.
      return table.mode() == Mode.APPEND
          ? rows(table) > 0 && isGone(table)
          : hasChanged(table) || (rows(table) > 0 && isGone(table));
    }
    if (table.staged()) {
      return countsOnRows(table) && hasChanged(table);
    }
    // A missing or empty table needs no new plan, because a resume starts just that table over.
    return !isGone(table) && (hasChanged(table) || hasRowsOfOthers(table));
  }

  /**
   * In a store without table ids, unexpected rows are the only sign that the table was replaced.
   */
  private boolean hasRowsOfOthers(TablePlan table) {
    return id(table).equals(NONE)
        && table.rows().storage() == Table.Storage.ORDINARY
        && sink.records().commitWithRows()
        && sink.get(SinkTables.class).count(table.sink()) > rows(table);
  }

  private boolean isGone(TablePlan table) {
    return sink.ddlGenerator().takesSchemaFromRows()
        ? id(table).equals(NONE)
        : !sink.get(SinkTables.class).exists(table.sink())
            || sink.get(SinkTables.class).isEmpty(table.sink());
  }

  /** Whether the result depends on rows that are in the table before it is published. */
  private static boolean countsOnRows(TablePlan table) {
    return !table.staged() || startsAtWatermark(table);
  }

  private static boolean startsAtWatermark(TablePlan table) {
    Selection.Since since = table.rows().mapping().selection().since();
    return since != null && since.inclusive();
  }

  private boolean hasChanged(TablePlan table) {
    return !changed(List.of(table)).isEmpty();
  }

  /** Returns the tables whose id differs from the recorded one. Version 0.1 recorded no id. */
  private List<TablePlan> changed(List<TablePlan> tables) {
    Map<String, String> recorded =
        ledger.values(tables.stream().map(SinkTableIdentities::name).toList());
    List<TablePlan> known =
        tables.stream().filter(table -> recorded.containsKey(name(table))).toList();
    Map<String, String> ids = known.isEmpty() ? Map.of() : ids(known);
    return tables.stream()
        .filter(
            table ->
                !Objects.equals(recorded.get(name(table)), ids.get(name(table)))
                    || hasLostWatermark(table))
        .toList();
  }

  /** The run reads its watermark before it records an id, and a rollback may come in between. */
  private boolean hasLostWatermark(TablePlan table) {
    TablePlan.Watermark watermark = table.watermark();
    return watermark != null
        && sink.has(VersionedTables.class)
        && startsAtWatermark(table)
        && !new WatermarkTableIdentities(sink).holds(table.sink(), watermark.name());
  }

  private long rows(TablePlan table) {
    return new TableProgress(table, ledger.chunks(table)).totals().rows();
  }

  private String id(TablePlan table) {
    return stored(sink.tableId(table.sink()));
  }

  private static String stored(Optional<String> id) {
    return id.map(LedgerText::digest).orElse(NONE);
  }

  private boolean hasTables() {
    return sink.has(SinkTables.class);
  }

  private static String name(TablePlan table) {
    return "sink " + table.number();
  }
}
