package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerText.digest;

import com.google.common.base.Splitter;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/** Reads and writes a table's watermarks and log position. These records outlive the run. */
public final class TablePositions {
  /**
   * In a watermark's name, separates the part for the source rows from the part for the transforms.
   */
  public static final String VARIANT = ".";

  private static final String WATERMARKS = "watermarks";

  private final LedgerStorage records;
  private final WatermarkTableIdentities sinks;

  public TablePositions(SinkSession session) {
    this.records = session.records();
    this.sinks = new WatermarkTableIdentities(session);
  }

  /**
   * Reads a watermark. Empty if there is none, or if the table has since been dropped and created
   * again.
   */
  public Optional<String> watermark(TableName table, String name) {
    return records
        .get(watermarkKey(table, name), LedgerStorage.Lock.NONE)
        .filter(value -> sinks.holds(table, name));
  }

  /**
   * Saves a watermark. Deletes those for other transforms, because their rows have been
   * overwritten.
   */
  public void remember(TableName table, TablePlan.Watermark watermark) {
    String rows = Splitter.on(VARIANT).splitToList(watermark.name()).get(0);
    records.list(WATERMARKS, digest(table)).keySet().stream()
        .filter(name -> name.startsWith(rows) && !name.equals(watermark.name()))
        .forEach(name -> records.delete(watermarkKey(table, name)));
    records.put(watermarkKey(table, watermark.name()), watermark.value());
  }

  /** Deletes all the table's watermarks. They are invalid once its rows have been replaced. */
  public void forgetWatermarks(TableName table) {
    records
        .list(WATERMARKS, digest(table))
        .keySet()
        .forEach(name -> records.delete(watermarkKey(table, name)));
  }

  /**
   * Records the source's log position that matches the table's rows. A stream continues from there.
   */
  public void markLog(TableName table, String position) {
    records.put(logMarkKey(digest(table)), position);
  }

  public Optional<String> logMark(TableName table) {
    return records.get(logMarkKey(digest(table)), LedgerStorage.Lock.NONE);
  }

  /** Deletes the log position of the table whose name has this digest. */
  public void forgetLogMark(String tableDigest) {
    records.delete(logMarkKey(tableDigest));
  }

  static LedgerStorage.Key watermarkKey(TableName table, String name) {
    return new LedgerStorage.Key(WATERMARKS, digest(table), name);
  }

  private static LedgerStorage.Key logMarkKey(String tableDigest) {
    return new LedgerStorage.Key("log-marks", "table", tableDigest);
  }
}
