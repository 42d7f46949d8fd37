package io.rowferry.activities.ledger;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/**
 * Ties a watermark to the id of the table or topic that received its rows. The id is stored next to
 * the watermark and is deleted with it.
 */
public record WatermarkTableIdentities(SinkSession sink) {
  private static final String ID = "id ";
  private static final String ROWS = "rows ";

  /** Call it after each stage, because building an index may change the table's id. */
  public void recordId(Ledger.Stage stage, TablePlan table) {
    TablePlan.Watermark watermark = table.watermark();
    // A later stage cannot change a lineage, and would hide a rollback by recording the new one.
    if (watermark == null || (stage != Ledger.Stage.PUBLISHED && sink.has(VersionedTables.class))) {
      return;
    }
    Optional<String> id = id(table.sink());
    LedgerStorage.Key key = key(table.sink(), watermark.name());
    if (id.isPresent()) {
      sink.records().put(key, id.get());
    } else if (stage == Ledger.Stage.PUBLISHED && hasTables()) {
      // In a store without table ids, missing rows are the only sign that the table was replaced.
      sink.records().put(key, ROWS + sink.get(SinkTables.class).count(table.sink()));
    }
  }

  /** Call it before the run ends, so that a table that is recreated at once gets another id. */
  public void awaitUniqueId(TablePlan table) {
    if (table.watermark() != null) {
      sink.find(SinkTables.class).ifPresent(tables -> tables.awaitUniqueId(table.sink()));
    }
  }

  /** Whether the watermark belongs to the table that has this name now. */
  public boolean holds(TableName table, String watermark) {
    Optional<String> recorded = sink.records().get(key(table, watermark), LedgerStorage.Lock.NONE);
    if (recorded.isEmpty()) {
      // Version 0.1 recorded nothing.
      return hasTables() || id(table).isPresent();
    }
    return recorded.get().startsWith(ROWS)
        ? sink.get(SinkTables.class).count(table)
            >= Long.parseLong(recorded.get().substring(ROWS.length()))
        : recorded.equals(id(table));
  }

  /** Whether the table has a watermark, and still has the id that was recorded with it. */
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
    return sink.has(SinkTables.class);
  }

  private static LedgerStorage.Key key(TableName table, String watermark) {
    return TablePositions.watermarkKey(table, watermark + " sink");
  }
}
