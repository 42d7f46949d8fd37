package io.rowferry.cdc.debezium;

import io.debezium.config.Configuration;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Has Debezium's classes build the records that its connector would publish for a log's events. One
 * reader thus serves both the replica and the topics, from one position.
 */
public interface EnvelopeBuilder extends AutoCloseable {
  /** A change whose envelope is inexact, or could not be built. */
  record Inexact(LogEntry.Row row, String cause) {}

  /** Gives each {@code SourceRecord}, and each {@link Inexact}, in order. */
  void build(LogEvent.Raw event, Consumer<Object> records);

  @Override
  default void close() {}

  /** {@code history} is the schema's history before the first event. */
  static EnvelopeBuilder of(
      LogContext context, Map<String, String> storeSettings, List<String> history) {
    Configuration settings =
        Configuration.from(EmbeddedEngine.settings(context.logOptions(), storeSettings));
    String connector = settings.getString("connector.class");
    try {
      return switch (connector.substring(connector.lastIndexOf('.') + 1)) {
        case "PostgresConnector" -> new PgOutputEnvelopes(settings);
        case "MySqlConnector" -> BinlogEnvelopes.forMySql(context, settings, history);
        case "MariaDbConnector" -> BinlogEnvelopes.forMariaDb(context, settings, history);
        case "MongoDbConnector" -> new ChangeStreamEnvelopes(settings);
        default ->
            throw new IllegalArgumentException(
                connector + " builds its envelopes in its own engine.");
      };
    } catch (RuntimeException e) {
      throw DebeziumErrors.classify(e);
    }
  }
}
