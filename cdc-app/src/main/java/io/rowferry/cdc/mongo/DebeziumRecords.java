package io.rowferry.cdc.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import io.debezium.config.Configuration;
import io.debezium.connector.mongodb.CollectionId;
import io.debezium.connector.mongodb.MongoDbCollectionSchema;
import io.debezium.connector.mongodb.MongoDbConnector;
import io.debezium.connector.mongodb.MongoDbConnectorConfig;
import io.debezium.connector.mongodb.MongoDbOffsetContext;
import io.debezium.connector.mongodb.MongoDbPartition;
import io.debezium.connector.mongodb.MongoDbSchema;
import io.debezium.connector.mongodb.MongoDbTaskContext;
import io.debezium.connector.mongodb.recordemitter.MongoDbChangeRecordEmitter;
import io.debezium.connector.mongodb.recordemitter.MongoDbSnapshotRecordEmitter;
import io.debezium.data.Envelope;
import io.debezium.pipeline.spi.ChangeRecordEmitter;
import io.debezium.spi.topic.TopicNamingStrategy;
import io.debezium.util.Clock;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.StreamSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Has Debezium's classes make the records that its connector would publish. */
final class DebeziumRecords {
  private static final Schema SCHEMA_CHANGE =
      SchemaBuilder.struct()
          .name("io.rowferry.CollectionChangeValue")
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("databaseName", Schema.STRING_SCHEMA)
          .field("ddl", Schema.STRING_SCHEMA)
          .build();

  private final MongoDbConnectorConfig config;
  private final TopicNamingStrategy<CollectionId> topics;
  private final MongoDbSchema schemas;
  private final MongoDbPartition partition;
  private final MongoDbOffsetContext offsets;
  private final MongoDbOffsetContext snapshotOffsets;

  @SuppressWarnings("unchecked") // Debezium gives the naming strategy as a raw type.
  DebeziumRecords(StreamSpec stream) {
    MongoDbTaskContext context = new MongoDbTaskContext(Configuration.from(settings(stream)));
    config = context.getConfig();
    topics = config.getTopicNamingStrategy(MongoDbConnectorConfig.TOPIC_NAMING_STRATEGY);
    schemas =
        new MongoDbSchema(
            config,
            context,
            topics,
            config.getSourceInfoStructMaker().schema(),
            config.schemaNameAdjuster());
    partition = new MongoDbPartition(stream.prefix());
    offsets = MongoDbOffsetContext.empty(config);
    snapshotOffsets = MongoDbOffsetContext.empty(config);
    snapshotOffsets.sourceInfo().startInitialSnapshot();
  }

  static Map<String, String> settings(StreamSpec stream) {
    Map<String, String> settings = new HashMap<>(stream.debezium());
    settings.putAll(
        Map.of(
            "connector.class", MongoDbConnector.class.getName(),
            "topic.prefix", stream.prefix(),
            // Required, and never connected to.
            "mongodb.connection.string", "mongodb://unused.invalid"));
    return settings;
  }

  /** The envelope and, after a delete, the tombstone. */
  List<SourceRecord> change(ChangeStreamDocument<?> event, @Nullable BsonDocument document) {
    ChangeStreamDocument<BsonDocument> whole =
        new ChangeStreamDocument<>(
            event.getOperationTypeString(),
            event.getResumeToken(),
            event.getNamespaceDocument(),
            null,
            null,
            document,
            null,
            event.getDocumentKey(),
            event.getClusterTime(),
            event.getUpdateDescription(),
            event.getTxnNumber(),
            event.getLsid(),
            event.getWallTime(),
            null,
            null);
    offsets.changeStreamEvent(whole);
    return emit(
        id(requireNonNull(event.getNamespace())),
        new MongoDbChangeRecordEmitter(partition, offsets, Clock.system(), whole, config));
  }

  SourceRecord snapshot(MongoNamespace collection, BsonDocument document) {
    snapshotOffsets.readEvent(id(collection), Instant.now());
    return emit(
            id(collection),
            new MongoDbSnapshotRecordEmitter(
                partition, snapshotOffsets, Clock.system(), document, config))
        .get(0);
  }

  /** Debezium has no record for a drop or a rename. Those of other sources go to this topic. */
  SourceRecord schemaChange(String database, String statement, long millis) {
    return new SourceRecord(
        Map.of(),
        Map.of(),
        config.getLogicalName(),
        SCHEMA_CHANGE,
        new Struct(SCHEMA_CHANGE)
            .put("ts_ms", millis)
            .put("databaseName", database)
            .put("ddl", statement));
  }

  private List<SourceRecord> emit(CollectionId id, ChangeRecordEmitter<MongoDbPartition> emitter) {
    MongoDbCollectionSchema schema = (MongoDbCollectionSchema) schemas.schemaFor(id);
    String topic = topics.dataChangeTopic(id);
    List<SourceRecord> records = new ArrayList<>(2);
    try {
      emitter.emitChangeRecords(
          schema,
          (source, collection, operation, key, value, offset, headers) -> {
            records.add(
                new SourceRecord(
                    Map.of(), Map.of(), topic, schema.keySchema(), key, value.schema(), value));
            if (operation == Envelope.Operation.DELETE && config.isEmitTombstoneOnDelete()) {
              records.add(
                  new SourceRecord(Map.of(), Map.of(), topic, schema.keySchema(), key, null, null));
            }
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.retryable("The stream has stopped.");
    }
    return records;
  }

  private static CollectionId id(MongoNamespace collection) {
    return new CollectionId(collection.getDatabaseName(), collection.getCollectionName());
  }
}
