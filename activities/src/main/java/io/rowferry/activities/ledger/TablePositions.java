package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerText.digest;

import com.google.common.base.Splitter;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/**
 * The records that outlast a run, which say how far a table's rows go, in a session's transaction.
 */
public final class TablePositions {
  /** In a watermark's name, stands between the rows that it is of and the way they were written. */
  public static final String VARIANT = ".";

  private static final String WATERMARKS = "watermarks";

  private final LedgerStorage records;
  private final WatermarkTableIdentities sinks;

  public TablePositions(SinkSession session) {
    this.records = session.records();
    this.sinks = new WatermarkTableIdentities(session);
  }

  /** Empty also if the table has been dropped and made again since. */
  public Optional<String> watermark(TableName table, String name) {
    return records
        .get(watermarkKey(table, name), LedgerStorage.Lock.NONE)
        .filter(value -> sinks.holds(table, name));
  }

  /** Forgets the other variants of the name, since their rows have been written over. */
  public void remember(TableName table, TablePlan.Watermark watermark) {
    String rows = Splitter.on(VARIANT).splitToList(watermark.name()).get(0);
    records.list(WATERMARKS, digest(table)).keySet().stream()
        .filter(name -> name.startsWith(rows) && !name.equals(watermark.name()))
        .forEach(name -> records.delete(watermarkKey(table, name)));
    records.put(watermarkKey(table, watermark.name()), watermark.value());
  }

  /** Once a table's rows are replaced, no job's watermark says what it holds. */
  public void forgetWatermarks(TableName table) {
    records
        .list(WATERMARKS, digest(table))
        .keySet()
        .forEach(name -> records.delete(watermarkKey(table, name)));
  }

  /** Records where in the source's log the table's rows stand, for a stream to go on from. */
  public void markLog(TableName table, String position) {
    records.put(logMarkKey(table), position);
  }

  public Optional<String> logMark(TableName table) {
    return records.get(logMarkKey(table), LedgerStorage.Lock.NONE);
  }

  static LedgerStorage.Key watermarkKey(TableName table, String name) {
    return new LedgerStorage.Key(WATERMARKS, digest(table), name);
  }

  private static LedgerStorage.Key logMarkKey(TableName table) {
    return new LedgerStorage.Key("log-marks", "table", digest(table));
  }
}
