package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/**
 * Ties a watermark to the very table or topic that got the rows up to it. The record lies beside
 * the watermark's own, and is forgotten with it.
 */
public record WatermarkTableIdentities(SinkSession sink) {
  private static final String ID = "id ";
  private static final String ROWS = "rows ";

  /** Call it after each stage, since building an index may give the table another id. */
  public void recordId(Ledger.Stage stage, TablePlan table) {
    TablePlan.Watermark watermark = table.watermark();
    if (watermark == null) {
      return;
    }
    Optional<String> id = id(table.sink());
    LedgerStorage.Key key = key(table.sink(), watermark.name());
    if (id.isPresent()) {
      sink.records().put(key, id.get());
    } else if (stage == Ledger.Stage.PUBLISHED && hasTables()) {
      // In a store that keeps no ids, the only sign of another table is that rows are missing.
      sink.records().put(key, ROWS + sink.tables().count(table.sink()));
    }
  }

  /** Whether the watermark of this name is of the table that now has the name. */
  public boolean holds(TableName table, String watermark) {
    Optional<String> recorded = sink.records().get(key(table, watermark), LedgerStorage.Lock.NONE);
    if (recorded.isEmpty()) {
      // Version 0.1 recorded nothing.
      return hasTables() || id(table).isPresent();
    }
    return recorded.get().startsWith(ROWS)
        ? sink.tables().count(table) >= Long.parseLong(recorded.get().substring(ROWS.length()))
        : recorded.equals(id(table));
  }

  /** Whether the table has a watermark, and still has the id that was noted with it. */
  public boolean hasRecordedId(TablePlan table) {
    TablePlan.Watermark watermark = table.watermark();
    return watermark != null
        && id(table.sink()).isPresent()
        && holds(table.sink(), watermark.name());
  }

  private Optional<String> id(TableName table) {
    return sink.tableId(table).map(id -> ID + LedgerText.digest(id));
  }

  private boolean hasTables() {
    return sink.abilities().contains(Ability.TABLES);
  }

  private static LedgerStorage.Key key(TableName table, String watermark) {
    return TablePositions.watermarkKey(table, watermark + " sink");
  }
}
