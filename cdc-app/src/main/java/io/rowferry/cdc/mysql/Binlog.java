package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNull;

import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.cdc.log.TappedLog;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.RowDecoder;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.mysql.BinlogPositions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A server's binary log. An order is a file's number and a position in it. */
public final class Binlog implements TappedLog {
  private final StreamContext site;

  public Binlog(StreamContext site) {
    this.site = site;
  }

  @Override
  public void checkServer(CheckFindings findings) {
    site.telling(link -> new BinlogChecks(link, findings).server());
  }

  @Override
  public void checkTable(SourceSession session, CapturedTable table, CheckFindings findings) {
    new BinlogChecks(StreamContext.link(session), findings)
        .table(table.table(), site.stream().replica() != null);
  }

  @Override
  public CapturedTable describe(SourceSession session, TableName name) {
    Table table = session.catalog().describe(name);
    Map<String, CapturedTable.Facts> facts = new HashMap<>();
    for (Column column : table.columns()) {
      boolean filled =
          !column.nullable()
              || column.generated()
              || table.nativeParts().clauses().stream()
                  .anyMatch(clause -> column.name().equals(clause.column()));
      facts.put(
          column.name(),
          new CapturedTable.Facts(
              BinlogEnumLabels.digest(column.type().labels()), "", filled, null));
    }
    return CapturedTable.of(table, "", facts);
  }

  /** The server keeps its log by age alone. Debezium refuses a file that has been purged. */
  @Override
  public Optional<LogSnapshot> establish(List<TableName> tables, @Nullable LogPosition stored) {
    if (stored == null) {
      return Optional.empty();
    }
    String databases = String.valueOf(stored.offset().get(BinlogTap.DATABASES));
    tables.stream()
        .filter(table -> !List.of(databases.split("/", -1)).contains(table.schema()))
        .findFirst()
        .ifPresent(
            table -> {
              throw StoreException.permanent(
                  "The stream has not followed the definitions of database "
                      + table.schema()
                      + ", so it cannot take "
                      + table
                      + " in. Use another stream, or reload this one as a whole.");
            });
    if (server().equals(stored.offset().get(LogContinuity.SERVER))) {
      if (present().compareTo(stored.order()) < 0) {
        throw LogContinuity.reset();
      }
    } else if (!stored.offset().containsKey("gtids")) {
      throw LogPosition.lost(
          "the source is another server, and without GTIDs a position means nothing there");
    }
    return Optional.empty();
  }

  @Override
  public Tap tap(List<TableName> tables, @Nullable LogPosition stored, Outlet outlet) {
    return new BinlogTap(site, server(), tables, stored, outlet);
  }

  @Override
  public String present() {
    return orderOfMark(site.asking(link -> new BinlogPositions(link).present()));
  }

  @Override
  public String show(String order) {
    return "%06d:%d".formatted(LogPosition.high(order), LogPosition.low(order));
  }

  /**
   * A transaction is in the log before others can see it, so each table is held still for a moment.
   */
  @Override
  public LogSnapshot snapshot(List<TableName> tables) {
    Map<TableName, String> from = new HashMap<>();
    tables.forEach(
        table ->
            from.put(
                table, orderOfMark(site.asking(link -> new BinlogPositions(link).hold(table)))));
    return LogSnapshot.after(table -> requireNonNull(from.get(table)));
  }

  @Override
  public Optional<UnaryOperator<String>> marks() {
    return Optional.of(Binlog::orderOfMark);
  }

  @Override
  public RowDecoder decoder(TableLayout shape, Selection selection) {
    return RowDecoder.ofCells(shape, selection, new BinlogCells(site)::spelling);
  }

  static String order(String file, long position) {
    return LogPosition.order(Integer.parseInt(file.substring(file.lastIndexOf('.') + 1)), position);
  }

  static String orderOfMark(String mark) {
    int colon = mark.lastIndexOf(':');
    return order(mark.substring(0, colon), Long.parseLong(mark.substring(colon + 1)));
  }

  private String server() {
    String identity = site.sourceEngine().equals("mysql") ? "@@server_uuid" : "@@server_id";
    return site.asking(link -> link.text("SELECT " + identity).orElseThrow());
  }
}
