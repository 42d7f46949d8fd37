package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.debezium.config.Configuration;
import io.debezium.connector.common.CdcSourceTaskContext;
import io.debezium.connector.postgresql.PostgresChangeRecordEmitter;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.MessageDecoderContext;
import io.debezium.connector.postgresql.connection.OriginMessage;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.ReplicationMessage.Operation;
import io.debezium.connector.postgresql.connection.pgoutput.PgOutputMessageDecoder;
import io.debezium.relational.CustomConverterRegistry;
import io.debezium.relational.TableId;
import io.debezium.relational.TableSchema;
import io.debezium.spi.topic.TopicNamingStrategy;
import io.debezium.util.Clock;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEvent;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Builds envelopes from the messages of PostgreSQL's pgoutput plug-in. */
final class PgOutputEnvelopes implements EnvelopeBuilder {
  private static final Set<Operation> ROW_OPERATIONS =
      Set.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE, Operation.TRUNCATE);

  private final PostgresConnectorConfig config;
  private final TopicNamingStrategy<TableId> topics;
  private final TypeRegistry types;
  private final PostgresConnection connection;
  private final PostgresSchema schema;
  private final PgOutputMessageDecoder decoder;
  private final PostgresPartition partition;
  private final PostgresOffsetContext offsets;

  @SuppressWarnings("unchecked") // Debezium gives the naming strategy as a raw type.
  PgOutputEnvelopes(Configuration settings) {
    config = new PostgresConnectorConfig(settings);
    topics = config.getTopicNamingStrategy(PostgresConnectorConfig.TOPIC_NAMING_STRATEGY);
    types = PostgresConnection.createTypeRegistry(config.getJdbcConfig());
    connection = new PostgresConnection(config, types, PostgresConnection.CONNECTION_GENERAL);
    // Its constructor is for subclasses. Nothing is overridden.
    schema =
        new PostgresSchema(
            new CdcSourceTaskContext<>(settings, config, Map.of()),
            connection.getDefaultValueConverter(),
            topics,
            PostgresValueConverter.of(config, connection.getDatabaseCharset(), types),
            new CustomConverterRegistry(List.of())) {};
    decoder = new PgOutputMessageDecoder(new MessageDecoderContext(config, schema), connection);
    partition = new PostgresPartition(config.getLogicalName(), config.databaseName());
    offsets = new PostgresOffsetContext.Loader(config).load(Map.of());
  }

  @Override
  public void build(LogEvent.Raw event, Consumer<Object> records) {
    List<Object> built = new ArrayList<>(2);
    try {
      decoder.processMessage(
          (ByteBuffer) event.event(),
          message -> emit(message, Lsn.valueOf(event.position()), built),
          types);
    } catch (SQLException | InterruptedException e) {
      throw DebeziumErrors.classify(e);
    } catch (RuntimeException e) {
      if (event.rows().isEmpty() || isOutage(e)) {
        throw DebeziumErrors.classify(e);
      }
      built.add(new Inexact(event.rows().get(0), DebeziumErrors.explain(e)));
    }
    built.forEach(records);
  }

  @Override
  public void close() {
    connection.close();
    schema.close();
  }

  private void emit(ReplicationMessage message, Lsn lsn, List<Object> records) {
    if (message instanceof OriginMessage origin) {
      offsets.updateOrigin(origin.getOriginName(), origin.getOriginLsn());
    } else if (message.getOperation() == Operation.COMMIT) {
      offsets.clearOrigin();
      offsets.updateCommitPosition(lsn, lsn);
    } else if (ROW_OPERATIONS.contains(message.getOperation()) && !message.isSkippedMessage()) {
      TableId table = TableId.parse(message.getTable(), false);
      TableSchema rows =
          requireNonNull(schema.schemaFor(table), "Debezium does not know the table.");
      offsets.updateWalPosition(
          lsn,
          lsn,
          message.getCommitTime(),
          message.getTransactionId().orElse(0),
          null,
          table,
          message.getOperation());
      records.addAll(
          RecordEmitters.records(
              new PostgresChangeRecordEmitter(
                  partition, offsets, Clock.system(), config, schema, connection, table, message),
              rows,
              topics.dataChangeTopic(table),
              config));
    }
  }

  /** Debezium queries the catalog to convert some values. */
  private static boolean isOutage(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof InterruptedException
                    || cause instanceof StoreException
                    || (cause instanceof SQLException failed
                        && String.valueOf(failed.getSQLState()).matches("(08|57).*")));
  }
}
