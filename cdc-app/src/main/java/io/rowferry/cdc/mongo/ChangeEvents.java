package io.rowferry.cdc.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.OperationType;
import io.rowferry.cdc.log.Event;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.stream.StreamSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/** Turns a change stream's events into envelopes for the topics and entries for the replica. */
final class ChangeEvents {
  /** A row's cells, each a BSON document. */
  static final int KEY = 0;

  static final int DOCUMENT = 1;

  private final StreamSpec stream;
  private final String database;
  private final DebeziumRecords records;
  private final Map<MongoNamespace, TableLayout> shapes = new HashMap<>();

  ChangeEvents(StreamSpec stream, String database, List<TableName> tables) {
    this.stream = stream;
    this.database = database;
    records = new DebeziumRecords(stream);
    tables.forEach(table -> shapes.put(new MongoNamespace(database, table.name()), shape(table)));
  }

  static TableLayout shape(TableName table) {
    return new TableLayout(table, List.of("key", "document"), List.of());
  }

  Event snapshot(TableName table, RawBsonDocument document) {
    return new Event.Envelope(
        records.snapshot(new MongoNamespace(database, table.name()), document));
  }

  List<Event> of(ChangeStreamDocument<RawBsonDocument> change, @Nullable RawBsonDocument document) {
    List<Event> events = new ArrayList<>();
    events.add(
        new Event.Logged(
            new LogEntry.Begin(
                ResumePositions.order(requireNonNull(change.getClusterTime())), millis(change))));
    if (change.getDocumentKey() == null) {
      dropOrRename(change, events);
      return events;
    }
    LogEntry.Row row = row(change, document);
    if (stream.kafka().tableTopics()) {
      records.change(change, document).forEach(record -> events.add(new Event.Envelope(record)));
      if (document != null && looksLikeExtendedJson(document)) {
        events.add(
            new Event.Unspelt(
                row,
                "A field's name begins with $, so its envelope may be read as another value."));
      }
    }
    events.add(new Event.Logged(row));
    return events;
  }

  /**
   * Each change is one entry at every reading, if only one that says nothing, since they are
   * counted. An update of a document that is gone is left to its delete.
   */
  private LogEntry.Row row(ChangeStreamDocument<?> change, @Nullable RawBsonDocument document) {
    TableLayout shape = captured(change.getNamespace()).orElseThrow();
    byte[] key = key(requireNonNull(change.getDocumentKey()));
    if (change.getOperationType() == OperationType.DELETE) {
      return new LogEntry.Row(shape, new byte[][] {key, null}, null);
    }
    return new LogEntry.Row(
        shape, new byte[0][], document == null ? null : new byte[][] {key, bson(document)});
  }

  private void dropOrRename(ChangeStreamDocument<?> change, List<Event> events) {
    MongoNamespace from = requireNonNull(change.getNamespace());
    MongoNamespace to = change.getDestinationNamespace();
    String statement = to == null ? "drop " + from : "renameCollection " + from + " to " + to;
    events.add(
        new Event.Envelope(
            records.schemaChange(from.getDatabaseName(), statement, millis(change))));
    captured(from)
        .ifPresent(
            shape -> events.add(new Event.Logged(new LogEntry.Altered(shape, statement, true))));
    captured(to)
        .map(
            shape ->
                stream.replica() == null
                    ? new LogEntry.Stale(
                        shape.table(),
                        "took the documents of " + from + " by a rename, which its topic lacks")
                    : new LogEntry.Altered(shape, statement, true))
        .ifPresent(entry -> events.add(new Event.Logged(entry)));
  }

  /** For a drop or a rename that comes after the given time, which can no longer be read. */
  List<Event> stopBefore(ChangeStreamDocument<?> change, BsonTimestamp time) {
    List<Event> events = new ArrayList<>();
    events.add(new Event.Logged(new LogEntry.Begin(ResumePositions.order(time), millis(change))));
    Stream.of(change.getNamespace(), change.getDestinationNamespace())
        .flatMap(name -> captured(name).stream())
        .map(
            shape ->
                new LogEntry.Stop(
                    shape.table(),
                    shape.table()
                        + " was dropped or renamed later on, and the source no longer has its documents as they were before that. If it is gone, take it out of source.tables."))
        .forEach(stop -> events.add(new Event.Logged(stop)));
    return events;
  }

  private Optional<TableLayout> captured(@Nullable MongoNamespace name) {
    return Optional.ofNullable(name).map(shapes::get);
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
        && array.stream().anyMatch(ChangeEvents::looksLikeExtendedJson);
  }

  static long millis(ChangeStreamDocument<?> change) {
    BsonDateTime wall = change.getWallTime();
    return wall == null
        ? requireNonNull(change.getClusterTime()).getTime() * 1000L
        : wall.getValue();
  }

  /** A document that has only the given one's {@code _id}. */
  static byte[] key(BsonDocument document) {
    return bson(new BsonDocument("_id", document.get("_id")));
  }

  static byte[] bson(BsonDocument document) {
    ByteBuffer bytes =
        (document instanceof RawBsonDocument raw
                ? raw
                : new RawBsonDocument(document, new BsonDocumentCodec()))
            .getByteBuffer()
            .asNIO();
    byte[] cell = new byte[bytes.remaining()];
    bytes.get(cell);
    return cell;
  }
}
