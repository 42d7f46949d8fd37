package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.change.DebeziumSource;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Turns Debezium's records into entries and boundaries, for a log that only Debezium can read. */
final class EnvelopeDecoder {
  private final DebeziumSource source;
  private final Set<TableName> tables;
  private final Consumer<LogEvent> events;
  private final IdentityHashMap<Schema, TableLayout> layouts = new IdentityHashMap<>();
  private boolean inTransaction;

  /** The row that a change of key has deleted, until its insert arrives. */
  private byte @Nullable [][] beforeKeyChange;

  EnvelopeDecoder(DebeziumSource source, List<TableName> tables, Consumer<LogEvent> events) {
    this.source = source;
    this.tables = Set.copyOf(tables);
    this.events = events;
  }

  static Map<String, String> settings(Map<String, String> storeSettings, List<TableName> tables) {
    Map<String, String> settings = new HashMap<>(storeSettings);
    settings.put("table.include.list", DebeziumSource.exactNames(tables.stream()));
    settings.put("provide.transaction.metadata", "true");
    return settings;
  }

  static boolean inSnapshot(Map<String, ?> offset) {
    return offset.containsKey("snapshot")
        && !Boolean.parseBoolean(String.valueOf(offset.get("snapshot_completed")));
  }

  void decode(SourceRecord record) {
    if (record.value() instanceof Struct value) {
      if (value.schema().field("op") != null) {
        change(record, value);
      } else if (value.schema().field("ddl") != null) {
        ddl(record, value);
      } else {
        // The record is a transaction's start or end, or a heartbeat.
        if (value.schema().field("status") != null) {
          inTransaction = !value.getString("status").equals("END");
        }
        boundary(record);
        return;
      }
    }
    events.accept(new LogEvent.Raw(record));
  }

  private void boundary(SourceRecord record) {
    Map<String, Object> offset = new HashMap<>(record.sourceOffset());
    offset.putAll(source.offsetExtras());
    if (!inTransaction && !inSnapshot(offset)) {
      source
          .order(offset)
          .ifPresent(
              order ->
                  events.accept(
                      new LogEvent.Boundary(
                          new LogPosition(order, offset), System.currentTimeMillis())));
    }
  }

  /** A change of key comes as a delete and an insert, which may lack the row's large values. */
  private void change(SourceRecord record, Struct envelope) {
    Struct origin = envelope.getStruct("source");
    TableName table = new TableName(origin.getString("schema"), origin.getString("table"));
    String operation = envelope.getString("op");
    if (operation.equals("r") || !tables.contains(table)) {
      return;
    }
    if (operation.equals("t")) {
      add(origin, new LogEntry.Truncate(table));
      return;
    }
    TableLayout layout =
        layouts.computeIfAbsent(
            envelope.schema().field("after").schema(),
            row ->
                new TableLayout(table, row.fields().stream().map(Field::name).toList(), List.of()));
    byte[][] before = EnvelopeCells.of(envelope.getStruct("before"));
    if (record.headers().lastWithName("__debezium.newkey") != null) {
      beforeKeyChange = before;
      return;
    }
    add(
        origin,
        new LogEntry.Row(
            layout,
            beforeKeyChange == null ? before : beforeKeyChange,
            EnvelopeCells.of(envelope.getStruct("after"))));
    beforeKeyChange = null;
  }

  private void ddl(SourceRecord record, Struct value) {
    if (record.sourceOffset().containsKey("snapshot")) {
      return;
    }
    Struct origin = value.getStruct("source");
    TableName table =
        new TableName(String.valueOf(origin.get("schema")), String.valueOf(origin.get("table")));
    for (Struct change : value.<Struct>getArray("tableChanges")) {
      Struct after = change.getString("type").equals("DROP") ? null : change.getStruct("table");
      List<String> columns =
          after == null
              ? List.of()
              : after.<Struct>getArray("columns").stream()
                  .map(column -> column.getString("name"))
                  .toList();
      source
          .changesOf(
              requireNonNullElse(value.getString("ddl"), ""),
              new TableLayout(table, columns, List.of()))
          .stream()
          .filter(entry -> tables.contains(entry.table()))
          .forEach(entry -> add(origin, entry));
    }
  }

  private void add(Struct origin, LogEntry.Change change) {
    Map<String, Object> fields = new HashMap<>();
    origin.schema().fields().forEach(field -> fields.put(field.name(), origin.get(field)));
    source
        .order(fields)
        .ifPresent(
            order ->
                events.accept(
                    new LogEvent.Entry(new LogEntry.Begin(order, origin.getInt64("ts_ms")))));
    events.accept(new LogEvent.Entry(change));
  }
}
