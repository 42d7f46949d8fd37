package io.rowferry.cdc.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.cdc.log.TappedLog;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.RowDecoder;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.inspect.Poolers;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** The log of a PostgreSQL database. An order is a log sequence number. */
public final class PostgresLog implements TappedLog {
  private final StreamContext site;
  private final Slot slot;

  public PostgresLog(StreamContext site) {
    this.site = site;
    this.slot = new Slot(site);
  }

  @Override
  public void checkServer(CheckFindings findings) {
    site.telling(link -> new PostgresChecks(link, findings).server(slot.name()));
    // Debezium keeps settings and prepared statements in its sessions.
    findings.unless(
        !site.asking(one -> one.dialect().isBehindPooler() && sharesBackends(one)),
        "The source is reached through a connection pooler in transaction mode.",
        "Give the address of the PostgreSQL server itself.");
  }

  private boolean sharesBackends(SqlConnection one) {
    return site.asking(other -> Poolers.shareBackends(() -> backend(one), () -> backend(other)));
  }

  private static long backend(SqlConnection link) {
    long pid = link.number("SELECT pg_backend_pid()");
    link.rollback();
    return pid;
  }

  @Override
  public void checkTable(SourceSession session, CapturedTable table, CheckFindings findings) {
    new PostgresChecks(StreamContext.link(session), findings).table(table);
  }

  @Override
  public CapturedTable describe(SourceSession session, TableName table) {
    return new Relations(StreamContext.link(session)).describe(session.catalog().describe(table));
  }

  @Override
  public Optional<LogSnapshot> establish(List<TableName> tables, @Nullable LogPosition stored) {
    if (stored != null) {
      slot.takeOver(LogPosition.low(stored.order()));
    }
    site.telling(link -> new Publication(link, slot.name()).cover(tables, stored == null));
    if (stored != null) {
      return Optional.empty();
    }
    slot.drop();
    // Debezium can read the snapshot only of a slot that it has made itself.
    return site.stream().kafka().snapshot() ? Optional.empty() : Optional.of(slot.create());
  }

  @Override
  public List<TableName> unkept(List<TableName> tables) {
    Set<TableName> present = site.tables();
    Set<TableName> kept =
        Set.copyOf(site.asking(link -> new Publication(link, slot.name()).tables()));
    return tables.stream()
        .filter(table -> present.contains(table) && !kept.contains(table))
        .toList();
  }

  @Override
  public Map<TableName, Map<String, CapturedTable.Partition>> partitions(List<TableName> tables) {
    return site.unlessDropped(
        tables, () -> site.asking(link -> new Relations(link).partitions(tables)));
  }

  @Override
  public boolean changedTogether(Set<String> partitions) {
    return site.asking(link -> new Relations(link).changedTogether(partitions));
  }

  @Override
  public Optional<String> leftover() {
    return slot.exists()
        ? Optional.of("SELECT pg_drop_replication_slot('" + slot.name() + "');")
        : Optional.empty();
  }

  @Override
  public Tap tap(List<TableName> tables, @Nullable LogPosition stored, Outlet outlet) {
    return new PostgresTap(site, slot.name(), tables, stored, outlet);
  }

  @Override
  public String present() {
    return site.asking(link -> order(HeartbeatWriter.send(link, slot.name(), "")));
  }

  @Override
  public String show(String order) {
    return LogSequenceNumber.valueOf(LogPosition.low(order)).asString();
  }

  @Override
  public LogSnapshot snapshot(List<TableName> tables) {
    return slot.createTemporary();
  }

  @Override
  public RowDecoder decoder(TableLayout shape, Selection selection) {
    return RowDecoder.ofCells(shape, selection, PostgresLog::spelling);
  }

  @Override
  public OptionalLong retainedBytes() {
    return slot.retainedBytes();
  }

  @Override
  public void drop() {
    slot.drop();
    site.telling(link -> new Publication(link, slot.name()).drop());
  }

  static String order(String lsn) {
    return LogPosition.order(0, LogSequenceNumber.valueOf(lsn).asLong());
  }

  /** From the server's own text for a value, under the settings of {@link PostgresTap}. */
  private static UnaryOperator<byte[]> spelling(Column column) {
    if ("money".equals(column.wireType())) {
      return cell -> new String(cell, US_ASCII).replaceAll("[$,]", "").getBytes(US_ASCII);
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> cell -> new byte[] {(byte) (cell[0] == 't' ? '1' : '0')};
      case BINARY -> cell -> HexFormat.of().parseHex(new String(cell, US_ASCII), 2, cell.length);
      case INSTANT ->
          cell ->
              cell[cell.length - 3] == '+'
                  ? Arrays.copyOf(cell, cell.length - 3)
                  : new String(cell, US_ASCII).replace("+00", "").getBytes(US_ASCII);
      case INTEGER, DECIMAL, FLOAT, TEXT, BITS, DATE, TIME, TIMESTAMP, UUID, JSON, OTHER ->
          UnaryOperator.identity();
    };
  }
}
