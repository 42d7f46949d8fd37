package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.google.common.collect.MapMaker;
import io.debezium.config.CommonConnectorConfig.EventProcessingFailureHandlingMode;
import io.debezium.config.Configuration;
import io.debezium.connector.SnapshotRecord;
import io.debezium.connector.binlog.BinlogChangeRecordEmitter;
import io.debezium.connector.binlog.BinlogConnectorConfig;
import io.debezium.connector.binlog.BinlogDatabaseSchema;
import io.debezium.connector.binlog.BinlogOffsetContext;
import io.debezium.connector.binlog.BinlogPartition;
import io.debezium.connector.binlog.event.RowDeserializers;
import io.debezium.connector.binlog.jdbc.BinlogSystemVariables;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.mariadb.MariaDbConnectorConfig;
import io.debezium.connector.mariadb.MariaDbDatabaseSchema;
import io.debezium.connector.mariadb.MariaDbOffsetContext;
import io.debezium.connector.mariadb.MariaDbPartition;
import io.debezium.connector.mariadb.jdbc.MariaDbValueConverters;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlDatabaseSchema;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.jdbc.MySqlValueConverters;
import io.debezium.data.Envelope;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.ConnectTableChangeSerializer;
import io.debezium.relational.history.MemorySchemaHistory;
import io.debezium.schema.SchemaChangeEvent;
import io.debezium.schema.SchemaFactory;
import io.debezium.spi.topic.TopicNamingStrategy;
import io.debezium.util.Clock;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Builds envelopes and records of schema changes from the events of a binary log. */
final class BinlogEnvelopes<P extends BinlogPartition, O extends BinlogOffsetContext<?>>
    implements EnvelopeBuilder {
  private final LogContext context;
  private final BinlogConnectorConfig config;
  private final BinlogDatabaseSchema<P, O, ?, ?> schema;
  private final P partition;
  private final O offsets;
  private final TopicNamingStrategy<TableId> topics;
  private final ConnectTableChangeSerializer tableChanges;
  private final Schema ddlKey;
  private final Schema ddlValue;

  /** By the identity of a definition, for as long as Debezium keeps that. */
  private final Map<Table, BinlogEnvelopeValues> values = new MapMaker().weakKeys().makeMap();

  private @Nullable TableMapEventData tableMap;
  private String file = "";

  /** The commit time in a MySQL GTID event, which is finer than the seconds of other events. */
  private @Nullable Instant committed;

  private BinlogEnvelopes(
      LogContext context,
      Configuration settings,
      BinlogConnectorConfig config,
      BinlogDatabaseSchema<P, O, ?, ?> schema,
      P partition,
      O offsets,
      List<String> history) {
    this.context = context;
    this.config = config;
    this.schema = schema;
    this.partition = partition;
    this.offsets = offsets;
    topics = topics(config);
    tableChanges = new ConnectTableChangeSerializer(config.schemaNameAdjuster());
    ddlKey =
        SchemaFactory.get().schemaHistoryConnectorKeySchema(config.schemaNameAdjuster(), config);
    ddlValue =
        SchemaFactory.get()
            .schemaHistoryConnectorValueSchema(config.schemaNameAdjuster(), config, tableChanges);
    schema.setSystemVariables(
        BinlogSystemVariables.BinlogScope.GLOBAL,
        Map.of("sql_mode", settings.getString("rowferry.sql.mode", "")));
    for (String json : history) {
      JsonNode record = ChangeJson.readTree(json);
      statement(
          record.path("ddl").asText(),
          record.path("databaseName").asText(""),
          Instant.now(),
          published -> {});
    }
  }

  static EnvelopeBuilder forMySql(
      LogContext context, Configuration settings, List<String> history) {
    MySqlConnectorConfig config = new MySqlConnectorConfig(withoutStorage(settings));
    MySqlValueConverters converters =
        new MySqlValueConverters(
            config.getDecimalMode(),
            config.getTemporalPrecisionMode(),
            config.getBigIntUnsignedHandlingMode().asBigIntUnsignedMode(),
            config.binaryHandlingMode(),
            time -> time,
            config.getEventConvertingFailureHandlingMode(),
            config.getServiceRegistry());
    MySqlDatabaseSchema schema =
        new MySqlDatabaseSchema(
            config,
            converters,
            topics(config),
            config.schemaNameAdjuster(),
            settings.getBoolean("rowferry.ignores.case"),
            new CustomConverterRegistry(List.of()),
            new CdcSourceTaskContext<>(settings, config, Map.of()));
    return new BinlogEnvelopes<>(
        context,
        settings,
        config,
        schema,
        new MySqlPartition(config.getLogicalName(), ""),
        MySqlOffsetContext.initial(config),
        history);
  }

  static EnvelopeBuilder forMariaDb(
      LogContext context, Configuration settings, List<String> history) {
    MariaDbConnectorConfig config = new MariaDbConnectorConfig(withoutStorage(settings));
    MariaDbValueConverters converters =
        new MariaDbValueConverters(
            config.getDecimalMode(),
            config.getTemporalPrecisionMode(),
            config.getBigIntUnsignedHandlingMode().asBigIntUnsignedMode(),
            config.binaryHandlingMode(),
            time -> time,
            config.getEventConvertingFailureHandlingMode(),
            config.getServiceRegistry());
    MariaDbDatabaseSchema schema =
        new MariaDbDatabaseSchema(
            config,
            converters,
            topics(config),
            config.schemaNameAdjuster(),
            settings.getBoolean("rowferry.ignores.case"),
            new CustomConverterRegistry(List.of()),
            new CdcSourceTaskContext<>(settings, config, Map.of()));
    return new BinlogEnvelopes<>(
        context,
        settings,
        config,
        schema,
        new MariaDbPartition(config.getLogicalName(), ""),
        MariaDbOffsetContext.initial(config),
        history);
  }

  @Override
  public void build(LogEvent.Raw raw, Consumer<Object> records) {
    Event event = (Event) raw.event();
    EventHeaderV4 header = event.getHeader();
    Object data = event.getData();
    Instant time = requireNonNullElse(committed, Instant.ofEpochMilli(header.getTimestamp()));
    offsets.setBinlogServerId(header.getServerId());
    offsets.setBinlogStartPoint(file, raw.position());
    if (data instanceof RotateEventData rotate) {
      file = rotate.getBinlogFilename();
    } else if (data instanceof TableMapEventData map) {
      tableMap = map;
    } else if (data instanceof ByteArrayEventData bytes) {
      rows(header.getEventType(), bytes.getData(), raw.rows(), time, records);
    } else if (data instanceof QueryEventData query && query.getSql().equals("BEGIN")) {
      offsets.setBinlogThread(query.getThreadId());
    } else if (data instanceof QueryEventData query) {
      // The definitions that a new stream begins with have no event in the log.
      offsets.markSnapshotRecord(
          header.getNextPosition() == 0 ? SnapshotRecord.TRUE : SnapshotRecord.FALSE);
      statement(
          query.getSql().trim(), query.getDatabase(), time.truncatedTo(ChronoUnit.MILLIS), records);
      offsets.markSnapshotRecord(SnapshotRecord.FALSE);
    } else if (data instanceof MariadbGtidEventData gtid) {
      begin(gtid.getDomainId() + "-" + header.getServerId() + "-" + gtid.getSequence(), 0);
    } else if (data instanceof GtidTaggedEventData gtid) {
      begin(gtid.getMySqlGtid().toString(), gtid.getOriginalCommitTimestamp());
    } else if (data instanceof GtidEventData gtid && header.getEventType() == EventType.GTID) {
      begin(gtid.getMySqlGtid().toString(), gtid.getOriginalCommitTimestamp());
    } else {
      begin(null, 0);
    }
  }

  @Override
  public void close() {
    schema.close();
  }

  private void begin(@Nullable String gtid, long micros) {
    offsets.startGtid(gtid, null);
    offsets.setBinlogThread(-1);
    committed = micros == 0 ? null : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  private void statement(String sql, String database, Instant time, Consumer<Object> records) {
    boolean truncates = Statements.begins(Statements.tokens(sql), "TRUNCATE");
    if (!truncates && schema.ddlFilter().test(sql)) {
      return;
    }
    try {
      for (SchemaChangeEvent change :
          schema.parseStreamingDdl(partition, sql, database, offsets, time)) {
        if (change.getType() == SchemaChangeEvent.SchemaChangeEventType.TRUNCATE) {
          change.getTables().stream()
              .map(Table::id)
              .filter(table -> schema.schemaFor(table) != null)
              .forEach(
                  table -> emit(table, Envelope.Operation.TRUNCATE, null, null).forEach(records));
        } else if (!schema.skipSchemaChangeEvent(change)) {
          schema.applySchemaChange(change);
          records.accept(record(change));
        }
      }
    } catch (RuntimeException e) {
      throw DebeziumErrors.classify(e);
    }
  }

  private SourceRecord record(SchemaChangeEvent change) {
    Struct value =
        new Struct(ddlValue)
            .put("source", change.getSource())
            .put("ts_ms", change.getTimestamp().toEpochMilli())
            .put("databaseName", change.getDatabase())
            .put("schemaName", change.getSchema())
            .put("ddl", change.getDdl())
            .put("tableChanges", tableChanges.serialize(change.getTableChanges()));
    return new SourceRecord(
        Map.of(),
        Map.of(),
        topics.schemaChangeTopic(),
        0,
        ddlKey,
        new Struct(ddlKey).put("databaseName", change.getDatabase()),
        ddlValue,
        value);
  }

  private void rows(
      EventType type,
      byte[] body,
      List<LogEntry.Row> rows,
      Instant time,
      Consumer<Object> records) {
    TableMapEventData map = requireNonNull(tableMap);
    TableId id = new TableId(map.getDatabase(), null, map.getTable());
    Table table = schema.tableFor(id);
    List<Serializable[][]> images;
    try {
      requireNonNull(table, "Debezium does not know the table.");
      images = images(type, body, Map.of(map.getTableId(), map));
    } catch (IOException | RuntimeException e) {
      rows.forEach(row -> records.accept(new Inexact(row, DebeziumErrors.explain(e))));
      return;
    }
    BinlogEnvelopeValues corrections =
        values.computeIfAbsent(
            table,
            definition ->
                new BinlogEnvelopeValues(
                    definition, column -> typeOf(rows.get(0).table(), column)));
    Envelope.Operation operation =
        EventType.isWrite(type)
            ? Envelope.Operation.CREATE
            : EventType.isUpdate(type) ? Envelope.Operation.UPDATE : Envelope.Operation.DELETE;
    for (int i = 0; i < rows.size(); i++) {
      LogEntry.Row row = rows.get(i);
      offsets.setRowNumber(i, rows.size());
      offsets.event(id, time);
      Optional<String> loss = corrections.loss(row);
      List<SourceRecord> envelopes = List.of();
      try {
        envelopes =
            emit(
                id,
                operation,
                corrections.withLabels(images.get(i)[0]),
                corrections.withLabels(images.get(i)[1]));
      } catch (RuntimeException e) {
        loss = Optional.of(DebeziumErrors.explain(e));
      }
      envelopes.forEach(records);
      loss.ifPresent(cause -> records.accept(new Inexact(row, cause)));
    }
  }

  /** Each row before and after its change, as Debezium reads them. */
  private static List<Serializable[][]> images(
      EventType type, byte[] body, Map<Long, TableMapEventData> maps) throws IOException {
    ByteArrayInputStream input = new ByteArrayInputStream(body);
    boolean extended = type.name().startsWith("EXT_");
    EventProcessingFailureHandlingMode fail = EventProcessingFailureHandlingMode.FAIL;
    if (EventType.isWrite(type)) {
      return new RowDeserializers.WriteRowsDeserializer(maps, fail)
          .setMayContainExtraInformation(extended).deserialize(input).getRows().stream()
              .map(row -> new Serializable[][] {null, row})
              .toList();
    }
    return EventType.isDelete(type)
        ? new RowDeserializers.DeleteRowsDeserializer(maps, fail)
            .setMayContainExtraInformation(extended).deserialize(input).getRows().stream()
                .map(row -> new Serializable[][] {row, null})
                .toList()
        : new RowDeserializers.UpdateRowsDeserializer(maps, fail)
            .setMayContainExtraInformation(extended).deserialize(input).getRows().stream()
                .map(row -> new Serializable[][] {row.getKey(), row.getValue()})
                .toList();
  }

  private List<SourceRecord> emit(
      TableId table,
      Envelope.Operation operation,
      Serializable @Nullable [] before,
      Serializable @Nullable [] after) {
    return RecordEmitters.records(
        new BinlogChangeRecordEmitter<>(
            partition, offsets, Clock.system(), operation, before, after, config),
        schema.schemaFor(table),
        topics.dataChangeTopic(table),
        config);
  }

  private Optional<ValueType> typeOf(TableName table, String column) {
    return context.tables().contains(table)
        ? context
            .unlessDropped(
                List.of(table), () -> context.reading(session -> session.catalog().describe(table)))
            .column(column)
            .map(Column::type)
        : Optional.empty();
  }

  /** The reader keeps the schema's history, so Debezium's own copy need not last. */
  private static Configuration withoutStorage(Configuration settings) {
    return settings.edit().with("schema.history.internal", MemorySchemaHistory.class).build();
  }

  @SuppressWarnings("unchecked") // Debezium gives the naming strategy as a raw type.
  private static TopicNamingStrategy<TableId> topics(BinlogConnectorConfig config) {
    return config.getTopicNamingStrategy(BinlogConnectorConfig.TOPIC_NAMING_STRATEGY);
  }
}
