package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import io.debezium.config.Configuration;
import io.debezium.connector.mongodb.CollectionId;
import io.debezium.connector.mongodb.MongoDbConnectorConfig;
import io.debezium.connector.mongodb.MongoDbOffsetContext;
import io.debezium.connector.mongodb.MongoDbPartition;
import io.debezium.connector.mongodb.MongoDbSchema;
import io.debezium.connector.mongodb.MongoDbTaskContext;
import io.debezium.connector.mongodb.recordemitter.MongoDbChangeRecordEmitter;
import io.debezium.connector.mongodb.recordemitter.MongoDbSnapshotRecordEmitter;
import io.debezium.pipeline.spi.ChangeRecordEmitter;
import io.debezium.spi.topic.TopicNamingStrategy;
import io.debezium.util.Clock;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** Builds envelopes from the events of a MongoDB change stream. */
final class ChangeStreamEnvelopes implements EnvelopeBuilder {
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
  ChangeStreamEnvelopes(Configuration settings) {
    MongoDbTaskContext task = new MongoDbTaskContext(settings);
    config = task.getConfig();
    topics = config.getTopicNamingStrategy(MongoDbConnectorConfig.TOPIC_NAMING_STRATEGY);
    schemas =
        new MongoDbSchema(
            config,
            task,
            topics,
            config.getSourceInfoStructMaker().schema(),
            config.schemaNameAdjuster());
    partition = new MongoDbPartition(config.getLogicalName());
    offsets = MongoDbOffsetContext.empty(config);
    snapshotOffsets = MongoDbOffsetContext.empty(config);
    snapshotOffsets.sourceInfo().startInitialSnapshot();
  }

  /** The event is a change, or the name of the collection that a snapshot's document is in. */
  @Override
  public void build(LogEvent.Raw event, Consumer<Object> records) {
    if (event.rows().isEmpty()) {
      records.accept(dropOrRename((ChangeStreamDocument<?>) event.event()));
      return;
    }
    LogEntry.Row row = event.rows().get(0);
    byte[][] after = row.after();
    RawBsonDocument document = after == null ? null : new RawBsonDocument(after[1]);
    if (event.event() instanceof ChangeStreamDocument<?> change) {
      ChangeStreamDocument<BsonDocument> whole =
          new ChangeStreamDocument<>(
              change.getOperationTypeString(),
              change.getResumeToken(),
              change.getNamespaceDocument(),
              null,
              null,
              document,
              null,
              change.getDocumentKey(),
              change.getClusterTime(),
              change.getUpdateDescription(),
              change.getTxnNumber(),
              change.getLsid(),
              change.getWallTime(),
              null,
              null);
      offsets.changeStreamEvent(whole);
      emit(
          id(requireNonNull(change.getNamespace())),
          new MongoDbChangeRecordEmitter(partition, offsets, Clock.system(), whole, config),
          records);
    } else {
      CollectionId collection = id((MongoNamespace) event.event());
      snapshotOffsets.readEvent(collection, Instant.now());
      emit(
          collection,
          new MongoDbSnapshotRecordEmitter(
              partition, snapshotOffsets, Clock.system(), document, config),
          records);
    }
    if (document != null && looksLikeExtendedJson(document)) {
      records.accept(
          new Inexact(
              row, "A field's name begins with $, so its envelope may be read as another value."));
    }
  }

  /** Debezium has no record for these. They go where the schema changes of other stores go. */
  private SourceRecord dropOrRename(ChangeStreamDocument<?> change) {
    MongoNamespace from = requireNonNull(change.getNamespace());
    MongoNamespace to = change.getDestinationNamespace();
    BsonDateTime time = change.getWallTime();
    return new SourceRecord(
        Map.of(),
        Map.of(),
        config.getLogicalName(),
        SCHEMA_CHANGE,
        new Struct(SCHEMA_CHANGE)
            .put(
                "ts_ms",
                time == null
                    ? requireNonNull(change.getClusterTime()).getTime() * 1000L
                    : time.getValue())
            .put("databaseName", from.getDatabaseName())
            .put("ddl", to == null ? "drop " + from : "renameCollection " + from + " to " + to));
  }

  private void emit(
      CollectionId id, ChangeRecordEmitter<MongoDbPartition> emitter, Consumer<Object> records) {
    RecordEmitters.records(emitter, schemas.schemaFor(id), topics.dataChangeTopic(id), config)
        .forEach(records);
  }

  private static CollectionId id(MongoNamespace collection) {
    return new CollectionId(collection.getDatabaseName(), collection.getCollectionName());
  }

  /** A DBRef's three fields are the usual ones with such names, and are read back as they are. */
  private static boolean looksLikeExtendedJson(BsonValue value) {
    if (value instanceof BsonDocument document) {
      return document.entrySet().stream()
          .anyMatch(
              field ->
                  (field.getKey().startsWith("$") && !field.getKey().matches("\\$(ref|id|db)"))
                      || looksLikeExtendedJson(field.getValue()));
    }
    return value instanceof BsonArray array
        && array.stream().anyMatch(ChangeStreamEnvelopes::looksLikeExtendedJson);
  }
}
