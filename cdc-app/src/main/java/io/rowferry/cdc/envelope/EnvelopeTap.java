package io.rowferry.cdc.envelope;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Makes entries of Debezium's envelopes and of its records of transactions. */
final class EnvelopeTap implements Tap {
  private final Map<String, String> own;
  private final Function<Map<String, ?>, Optional<String>> order;
  private final Set<TableName> tables;
  private final Map<String, String> kept;
  private final Runnable check;
  private final IdentityHashMap<Schema, TableLayout> shapes = new IdentityHashMap<>();
  private boolean open;
  private byte @Nullable [][] moved;

  EnvelopeTap(
      Map<String, String> own,
      List<TableName> tables,
      Function<Map<String, ?>, Optional<String>> order) {
    this(own, tables, order, Map.of(), () -> {});
  }

  /**
   * Takes the connector's own settings.
   *
   * @param order of the commit that an envelope's source, or an offset, belongs to
   * @param kept stored with each offset
   * @param check runs at every heartbeat, and throws if the log no longer has every change
   */
  EnvelopeTap(
      Map<String, String> own,
      List<TableName> tables,
      Function<Map<String, ?>, Optional<String>> order,
      Map<String, String> kept,
      Runnable check) {
    this.kept = kept;
    this.check = check;
    this.own = own;
    this.order = order;
    this.tables = Set.copyOf(tables);
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(own);
    settings.putAll(
        Map.of(
            "table.include.list", Tap.exactly(tables.stream().map(TableName::toString)),
            "provide.transaction.metadata", "true",
            "heartbeat.interval.ms", "1000"));
    return settings;
  }

  @Override
  public void beat(Consumer<LogEntry.Altered> noticed) {
    check.run();
  }

  @Override
  public void interpret(SourceRecord record, Consumer<Event> events) {
    if (!(record.value() instanceof Struct value)) {
      events.accept(new Event.Envelope(record));
    } else if (value.schema().field("op") != null) {
      events.accept(new Event.Envelope(record));
      change(record, value, events);
    } else if (value.schema().field("ddl") != null) {
      events.accept(new Event.Envelope(record));
      altered(record, value, events);
    } else if (value.schema().field("status") == null
        ? !open
        : value.getString("status").equals("END")) {
      open = false;
      Map<String, Object> offset = new HashMap<>(record.sourceOffset());
      offset.putAll(kept);
      if (!offset.containsKey("snapshot")
          || Boolean.parseBoolean(String.valueOf(offset.get("snapshot_completed")))) {
        order
            .apply(offset)
            .ifPresent(
                place ->
                    events.accept(
                        new Event.Boundary(
                            new LogPosition(place, offset), System.currentTimeMillis())));
      }
    } else {
      open |= value.schema().field("status") != null;
    }
  }

  /** A change of key comes as a delete and an insert, which may lack the row's large values. */
  private void change(SourceRecord record, Struct envelope, Consumer<Event> events) {
    Struct source = envelope.getStruct("source");
    TableName table = new TableName(source.getString("schema"), source.getString("table"));
    String operation = envelope.getString("op");
    if (operation.equals("r") || !tables.contains(table)) {
      return;
    }
    begin(source, events);
    if (operation.equals("t")) {
      events.accept(new Event.Logged(new LogEntry.Truncate(table)));
      return;
    }
    TableLayout shape =
        shapes.computeIfAbsent(
            envelope.schema().field("after").schema(),
            row ->
                new TableLayout(table, row.fields().stream().map(Field::name).toList(), List.of()));
    byte[][] before = EnvelopeCells.of(envelope.getStruct("before"));
    if (record.headers().lastWithName("__debezium.newkey") != null) {
      moved = before;
      return;
    }
    events.accept(
        new Event.Logged(
            new LogEntry.Row(
                shape,
                moved == null ? before : moved,
                EnvelopeCells.of(envelope.getStruct("after")))));
    moved = null;
  }

  private void altered(SourceRecord record, Struct value, Consumer<Event> events) {
    Struct source = value.getStruct("source");
    TableName table =
        new TableName(String.valueOf(source.get("schema")), String.valueOf(source.get("table")));
    if (record.sourceOffset().containsKey("snapshot")) {
      return;
    }
    String statement = requireNonNullElse(value.getString("ddl"), "");
    for (TableName other : tables) {
      if (OracleStatements.exchangesWith(statement, other)) {
        begin(source, events);
        events.accept(
            new Event.Logged(
                new LogEntry.Stale(other, "was exchanged with a partition of " + table)));
      }
    }
    if (!tables.contains(table)) {
      return;
    }
    begin(source, events);
    for (Struct change : value.<Struct>getArray("tableChanges")) {
      Struct after = change.getString("type").equals("DROP") ? null : change.getStruct("table");
      List<String> columns =
          after == null
              ? List.of()
              : after.<Struct>getArray("columns").stream()
                  .map(column -> column.getString("name"))
                  .toList();
      events.accept(
          new Event.Logged(
              new LogEntry.Altered(
                  new TableLayout(table, columns, List.of()),
                  statement,
                  OracleStatements.movesRows(statement),
                  OracleStatements.renamed(statement))));
    }
  }

  private void begin(Struct source, Consumer<Event> events) {
    Map<String, Object> fields = new HashMap<>();
    source.schema().fields().forEach(field -> fields.put(field.name(), source.get(field)));
    order
        .apply(fields)
        .ifPresent(
            place ->
                events.accept(
                    new Event.Logged(new LogEntry.Begin(place, source.getInt64("ts_ms")))));
  }
}
