package io.rowferry.connectors.mongodb.log;

import static java.util.Objects.requireNonNull;

import com.mongodb.MongoNamespace;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.OperationType;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogOptions;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/** Turns a change stream's events into entries, and into raw events for the envelopes. */
final class ChangeEvents {
  /** The positions of a row's two cells. Each is a BSON document. */
  static final int KEY = 0;

  static final int DOCUMENT = 1;

  private final LogOptions options;
  private final String database;
  private final Map<MongoNamespace, TableLayout> layouts = new HashMap<>();

  ChangeEvents(LogOptions options, String database, List<TableName> tables) {
    this.options = options;
    this.database = database;
    tables.forEach(table -> layouts.put(new MongoNamespace(database, table.name()), layout(table)));
  }

  static TableLayout layout(TableName table) {
    return new TableLayout(table, List.of("key", "document"), List.of());
  }

  /** A document that existed when the stream began. */
  LogEvent snapshot(TableName table, RawBsonDocument document) {
    LogEntry.Row row =
        new LogEntry.Row(layout(table), null, new byte[][] {key(document), bson(document)});
    return new LogEvent.Raw(new MongoNamespace(database, table.name()), 0, List.of(row));
  }

  List<LogEvent> of(
      ChangeStreamDocument<RawBsonDocument> change, @Nullable RawBsonDocument document) {
    List<LogEvent> events = new ArrayList<>();
    events.add(
        new LogEvent.Entry(
            new LogEntry.Begin(
                ResumePositions.order(requireNonNull(change.getClusterTime())), millis(change))));
    if (change.getDocumentKey() == null) {
      dropOrRename(change, events);
      return events;
    }
    LogEntry.Row row = row(change, document);
    events.add(new LogEvent.Entry(row));
    if (options.envelopes()) {
      events.add(new LogEvent.Raw(change, 0, List.of(row)));
    }
    return events;
  }

  /**
   * A restart skips entries by counting them, so each change is always exactly one entry. If an
   * updated document has since been deleted, its entry has no effect.
   */
  private LogEntry.Row row(ChangeStreamDocument<?> change, @Nullable RawBsonDocument document) {
    TableLayout layout = captured(change.getNamespace()).orElseThrow();
    byte[] key = key(requireNonNull(change.getDocumentKey()));
    if (change.getOperationType() == OperationType.DELETE) {
      return new LogEntry.Row(layout, new byte[][] {key, null}, null);
    }
    return new LogEntry.Row(
        layout, new byte[0][], document == null ? null : new byte[][] {key, bson(document)});
  }

  private void dropOrRename(ChangeStreamDocument<?> change, List<LogEvent> events) {
    MongoNamespace from = requireNonNull(change.getNamespace());
    MongoNamespace to = change.getDestinationNamespace();
    String statement = to == null ? "drop " + from : "renameCollection " + from + " to " + to;

    captured(from)
        .ifPresent(
            layout ->
                events.add(new LogEvent.Entry(new LogEntry.Altered(layout, statement, true))));
    captured(to)
        .map(
            layout ->
                !options.hasReplica()
                    ? new LogEntry.Stale(
                        layout.table(),
                        "took the documents of " + from + " by a rename, which its topic lacks")
                    : new LogEntry.Altered(layout, statement, true))
        .ifPresent(entry -> events.add(new LogEvent.Entry(entry)));
    events.add(new LogEvent.Raw(change));
  }

  /**
   * Stops the stream at a time whose documents cannot be read, because of a later drop or rename.
   */
  List<LogEvent> stopBefore(ChangeStreamDocument<?> change, BsonTimestamp time) {
    List<LogEvent> events = new ArrayList<>();
    events.add(new LogEvent.Entry(new LogEntry.Begin(ResumePositions.order(time), millis(change))));
    Stream.of(change.getNamespace(), change.getDestinationNamespace())
        .flatMap(name -> captured(name).stream())
        .map(
            layout ->
                new LogEntry.Stop(
                    layout.table(),
                    layout.table()
                        + " was dropped or renamed later on, and the source no longer has its documents as they were before that. If it is gone, take it out of source.tables."))
        .forEach(stop -> events.add(new LogEvent.Entry(stop)));
    return events;
  }

  private Optional<TableLayout> captured(@Nullable MongoNamespace name) {
    return Optional.ofNullable(name).map(layouts::get);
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
