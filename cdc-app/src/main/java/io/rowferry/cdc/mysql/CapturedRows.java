package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.google.common.collect.MapMaker;
import io.debezium.DebeziumException;
import io.debezium.relational.Table;
import io.rowferry.cdc.log.FeedErrors;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads each event of rows twice: from its bytes for the replica, and by Debezium for a topic. */
final class CapturedRows {
  private final StreamContext site;
  private final TableDefinitions definitions;
  private final Map<Long, TableMapEventData> maps = new HashMap<>();

  /** By the identity of a definition, for as long as Debezium has that. */
  private final Map<Table, EnvelopeValues> values = new MapMaker().weakKeys().makeMap();

  private List<LogEntry.Row> rows = List.of();
  private Function<LogEntry.Row, Optional<String>> losses = row -> Optional.empty();

  CapturedRows(StreamContext site, TableDefinitions definitions) {
    this.site = site;
    this.definitions = definitions;
  }

  void map(TableMapEventData map) {
    maps.put(map.getTableId(), map);
  }

  void forgetMaps() {
    maps.clear();
  }

  /** Those of the event that was read last. */
  List<LogEntry.Row> last() {
    return rows;
  }

  /** Why one of those has no exact envelope. */
  Optional<String> envelopeLoss(LogEntry.Row row) {
    return losses.apply(row);
  }

  /** Debezium is given no row of a table that is not captured, nor one that it cannot read. */
  EventData read(EventType type, byte[] body, EventDataDeserializer<?> debezium)
      throws IOException {
    RowsEvent event = new RowsEvent(type, body);
    TableMapEventData map = requireNonNull(maps.get(event.table()));
    TableName table = new TableName(map.getDatabase(), map.getTable());
    Optional<TableLayout> shape = definitions.shape(table);
    losses = row -> Optional.empty();
    rows = shape.map(captured -> event.rows(captured, map)).orElse(List.of());
    if (shape.isPresent() && site.stream().kafka().tableTopics()) {
      EnvelopeValues own =
          values.computeIfAbsent(
              definitions.table(table).orElseThrow(),
              definition -> new EnvelopeValues(definition, column -> typeOf(table, column)));
      try {
        losses = own::loss;
        return own.withLabels(debezium.deserialize(new ByteArrayInputStream(body)));
      } catch (DebeziumException e) {
        losses = row -> Optional.of(FeedErrors.explain(e));
      }
    }
    return debezium.deserialize(new ByteArrayInputStream(event.withoutRows()));
  }

  private Optional<ValueType> typeOf(TableName table, String column) {
    return site.tables().contains(table)
        ? site.unlessDropped(
                List.of(table), () -> site.reading(session -> session.catalog().describe(table)))
            .column(column)
            .map(Column::type)
        : Optional.empty();
  }
}
