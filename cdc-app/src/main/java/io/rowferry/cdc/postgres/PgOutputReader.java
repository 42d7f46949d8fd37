package io.rowferry.cdc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.ReplicationStream.ReplicationMessageProcessor;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.FeedErrors;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Reads pgoutput's messages into entries, and passes on to Debezium those that need an envelope.
 * Reading resumes by whole transactions: Debezium's own search by LSN skips rows that share one.
 */
final class PgOutputReader implements MessageDecoder {
  private static final long EPOCH_MILLIS = 946_684_800_000L;

  private final MessageDecoder debezium;
  private final Scope scope;
  private final Outlet outlet;
  private final Runnable beforeEvents;
  private final Map<Integer, TableLayout> relations = new HashMap<>();
  private boolean published;

  /** The captured table that the message before this one described, if it did. */
  private @Nullable TableName described;

  /**
   * What to read.
   *
   * @param known the tables' names by their numbers, when reading began
   * @param start transactions that committed before it have been published
   */
  record Scope(
      String slot,
      Set<TableName> tables,
      Map<Long, TableName> known,
      long start,
      boolean envelopes) {}

  PgOutputReader(MessageDecoder debezium, Scope scope, Outlet outlet, Runnable beforeEvents) {
    this.debezium = debezium;
    this.scope = scope;
    this.outlet = outlet;
    this.beforeEvents = beforeEvents;
  }

  @Override
  public void processMessage(
      ByteBuffer buffer, ReplicationMessageProcessor processor, TypeRegistry types)
      throws SQLException, InterruptedException {
    ByteBuffer message = buffer.duplicate();
    byte type = message.get();
    TableName parent = described;
    described = null;
    if (type == 'B') {
      beforeEvents.run();
      long commit = message.getLong();
      published = commit < scope.start();
      if (!published) {
        outlet.add(new LogEntry.Begin(LogPosition.order(0, commit), millis(message)));
      }
    } else if (type == 'R') {
      relation(message, parent);
    }
    if (published && type != 'R') {
      return;
    }
    switch (type) {
      case 'I', 'U', 'D' -> {
        TableLayout shape = relations.get(message.getInt());
        if (shape != null) {
          LogEntry.Row row = row(shape, type, message);
          outlet.add(row);
          spell(row, buffer, processor, types);
        }
        return;
      }
      case 'M' -> {
        announcement(message);
        return;
      }
      case 'T' -> truncate(message);
      default -> {}
    }
    if (scope.envelopes()) {
      debezium.processMessage(buffer, processor, types);
    }
    if (type == 'C') {
      long end = message.position(message.position() + 1 + Long.BYTES).getLong();
      outlet.add(
          new Event.Boundary(
              new LogPosition(LogPosition.order(0, end), Map.of()), millis(message)));
    }
  }

  private void spell(
      LogEntry.Row row,
      ByteBuffer buffer,
      ReplicationMessageProcessor processor,
      TypeRegistry types)
      throws SQLException, InterruptedException {
    try {
      if (scope.envelopes()) {
        debezium.processMessage(buffer, processor, types);
      }
    } catch (RuntimeException e) {
      if (Throwables.getCausalChain(e).stream()
          .anyMatch(
              cause ->
                  cause instanceof InterruptedException
                      || (cause instanceof SQLException failed
                          && String.valueOf(failed.getSQLState()).matches("(08|57).*")))) {
        throw e;
      }
      outlet.add(new Event.Unspelt(row, FeedErrors.explain(e)));
    }
  }

  /** The server describes a partition right after its table, and before its first row. */
  private void relation(ByteBuffer message, @Nullable TableName parent)
      throws InterruptedException {
    int oid = message.getInt();
    TableName table = new TableName(text(message), text(message));
    message.get();
    List<String> columns = new ArrayList<>();
    List<String> types = new ArrayList<>();
    for (int count = message.getShort(); count > 0; count--) {
      message.get();
      columns.add(text(message));
      types.add(Integer.toUnsignedString(message.getInt()) + "/" + message.getInt());
    }
    relations.remove(oid);
    TableName known = scope.known().get(Integer.toUnsignedLong(oid));
    if (scope.tables().contains(table)) {
      relations.put(oid, new TableLayout(table, columns, types));
      described = table;
    } else if (known != null && !published) {
      // Its rows under another name would be missed.
      outlet.add(LogEntry.Altered.dropped(known, ""));
    } else if (parent != null && !published) {
      // It may be gone again before the catalog is next read, and its rows with it.
      outlet.add(new LogEntry.PartitionSeen(parent, Integer.toUnsignedString(oid)));
    }
  }

  private void truncate(ByteBuffer message) throws InterruptedException {
    int count = message.getInt();
    message.get();
    for (int i = 0; i < count; i++) {
      TableLayout shape = relations.get(message.getInt());
      if (shape != null) {
        outlet.add(new LogEntry.Truncate(shape.table()));
      }
    }
  }

  private void announcement(ByteBuffer message) throws InterruptedException {
    boolean transactional = message.get() == 1;
    message.getLong();
    if (transactional && text(message).equals(scope.slot())) {
      byte[] content = bytes(message);
      if (content.length > 0) {
        outlet.add(HeartbeatWriter.read(content));
      }
    }
  }

  /**
   * An update has its old row only if the key changed, or the table's identity is its whole row.
   */
  private static LogEntry.Row row(TableLayout shape, byte type, ByteBuffer message) {
    byte part = message.get();
    byte[][] first = tuple(message);
    if (type == 'D') {
      return new LogEntry.Row(shape, first, null);
    }
    if (part == 'N') {
      return new LogEntry.Row(shape, type == 'I' ? null : new byte[0][], first);
    }
    message.get();
    byte[][] after = tuple(message);
    Arrays.setAll(
        after, i -> after[i] == LogEntry.Row.UNCHANGED && first[i] != null ? first[i] : after[i]);
    return new LogEntry.Row(shape, first, after);
  }

  private static byte[][] tuple(ByteBuffer message) {
    byte[][] cells = new byte[message.getShort()][];
    for (int i = 0; i < cells.length; i++) {
      byte kind = message.get();
      cells[i] = kind == 'n' ? null : kind == 'u' ? LogEntry.Row.UNCHANGED : bytes(message);
    }
    return cells;
  }

  private static byte[] bytes(ByteBuffer message) {
    byte[] bytes = new byte[message.getInt()];
    message.get(bytes);
    return bytes;
  }

  private static String text(ByteBuffer message) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (byte next = message.get(); next != 0; next = message.get()) {
      text.write(next);
    }
    return text.toString(UTF_8);
  }

  private static long millis(ByteBuffer message) {
    return EPOCH_MILLIS + message.getLong() / 1000;
  }

  @Override
  public boolean shouldMessageBeSkipped(
      ByteBuffer buffer, Lsn received, Lsn start, WalPositionLocator search) {
    return buffer.get(buffer.position()) == 'Y';
  }

  @Override
  public ChainedLogicalStreamBuilder defaultOptions(
      ChainedLogicalStreamBuilder builder, Function<Integer, Boolean> hasVersion) {
    return debezium.defaultOptions(builder, hasVersion);
  }

  @Override
  public void close() {
    debezium.close();
  }
}
