package io.rowferry.cdc.mongo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.mongodb.ConnectionString;
import io.debezium.connector.mongodb.MongoDbConnector;
import io.rowferry.cdc.change.Entry;
import io.rowferry.cdc.change.Shape;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.Position;
import io.rowferry.cdc.log.Site;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.mongo.ChangedDocuments;
import io.rowferry.connectors.table.TableName;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/**
 * Makes entries of the records of Debezium's connector for MongoDB. An update is the whole document
 * as it was looked up afterwards; one that was gone by then is left to its delete.
 */
final class ChangeStreamTap implements Tap {
  /** A row's cells, each a BSON document. */
  static final int KEY = 0;

  static final int DOCUMENT = 1;

  private final Site site;
  private final Map<String, Shape> shapes = new LinkedHashMap<>();
  private final Map<String, String> identities = new HashMap<>();
  private Event.@Nullable Boundary pending;
  private String transaction = "";

  ChangeStreamTap(Site site, List<TableName> tables) {
    this.site = site;
    tables.forEach(
        table -> shapes.put(table.name(), new Shape(table, List.of("key", "document"), List.of())));
  }

  @Override
  public Map<String, String> settings() {
    ConnectionString url = ChangedDocuments.url(site.sourceAddress());
    String database = requireNonNull(url.getDatabase());
    return Map.of(
        "connector.class", MongoDbConnector.class.getName(),
        "mongodb.connection.string", withReplicaSet(url),
        "mongodb.server.selection.timeout.ms", "5000",
        "capture.scope", "database",
        "capture.target", database,
        "filters.match.mode", "literal",
        "collection.include.list",
            shapes.keySet().stream().map(name -> database + "." + name).collect(joining(",")),
        "cursor.max.await.time.ms", "100",
        "heartbeat.interval.ms", "200");
  }

  @Override
  public void interpret(SourceRecord record, Consumer<Event> events) {
    Map<String, Object> offset = new HashMap<>(record.sourceOffset());
    boolean resumable = !offset.containsKey("initsync");
    if (!(record.value() instanceof Struct envelope) || envelope.schema().field("op") == null) {
      if (record.value() == null) {
        events.accept(new Event.Envelope(record));
      } else if (resumable) {
        heartbeat(offset, events);
      }
      return;
    }
    Struct source = envelope.getStruct("source");
    String own =
        source.get("txnNumber") == null ? "" : source.get("lsid") + " " + source.get("txnNumber");
    if (resumable && (own.isEmpty() || !own.equals(transaction))) {
      endTransaction(events);
      events.accept(new Event.Logged(new Entry.Begin(order(offset), millis(source))));
    }
    events.accept(new Event.Envelope(record));
    if (resumable) {
      events.accept(new Event.Logged(row(record, envelope)));
      transaction = own;
      // A tombstone is still to come after a delete, so even a lone change waits for what follows.
      pending = new Event.Boundary(new Position(order(offset), offset), millis(source));
    }
  }

  /** The change stream has no drops and no renames, so they are looked for here. */
  @Override
  public void beat(Consumer<Entry.Altered> noticed) {
    Map<String, String> present;
    try (Database database = new Database(site)) {
      present = database.identities();
    }
    shapes.forEach(
        (name, shape) -> {
          String identity = present.getOrDefault(name, "");
          if (!identity.equals(identities.put(name, identity))) {
            noticed.accept(
                identity.isEmpty()
                    ? Entry.Altered.dropped(shape.table(), "")
                    : new Entry.Altered(shape, "", false));
          }
        });
  }

  /** Debezium insists on the set's name, which the driver would find out. */
  private String withReplicaSet(ConnectionString url) {
    try (Database database = new Database(site)) {
      BsonDocument hello = database.run("hello");
      String given = url.getConnectionString();
      return url.getRequiredReplicaSetName() != null || !hello.containsKey("setName")
          ? given
          : given
              + (given.contains("?") ? "&" : "?")
              + "replicaSet="
              + URLEncoder.encode(hello.getString("setName").getValue(), UTF_8);
    }
  }

  /**
   * One that follows a change at once has that change's offset, and may fall inside its
   * transaction.
   */
  private void heartbeat(Map<String, Object> offset, Consumer<Event> events) {
    boolean idle = ((Number) requireNonNull(offset.get("sec"))).intValue() <= 0;
    if (idle || transaction.isEmpty()) {
      endTransaction(events);
      if (offset.containsKey("resume_token")) {
        events.accept(
            new Event.Boundary(new Position(order(offset), offset), System.currentTimeMillis()));
      }
    }
  }

  private void endTransaction(Consumer<Event> events) {
    if (pending != null) {
      events.accept(pending);
    }
    pending = null;
    transaction = "";
  }

  /**
   * Each change is one entry at every reading, if only one that says nothing, since they are
   * counted.
   */
  private Entry.Row row(SourceRecord record, Struct envelope) {
    Shape shape = requireNonNull(shapes.get(envelope.getStruct("source").getString("collection")));
    if (envelope.getString("op").equals("d")) {
      byte[] key =
          bson(BsonDocument.parse("{_id: " + ((Struct) record.key()).getString("id") + "}"));
      return new Entry.Row(shape, new byte[][] {key, null}, null);
    }
    String after = envelope.getString("after");
    if (after == null) {
      return new Entry.Row(shape, new byte[0][], null);
    }
    RawBsonDocument document = RawBsonDocument.parse(after);
    return new Entry.Row(
        shape,
        new byte[0][],
        new byte[][] {bson(new BsonDocument("_id", document.get("_id"))), bson(document)});
  }

  private static byte[] bson(BsonDocument document) {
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

  /** A resume token begins with a type's byte and the cluster time. */
  private static String order(Map<String, Object> offset) {
    String token =
        new RawBsonDocument(Base64.getDecoder().decode(String.valueOf(offset.get("resume_token"))))
            .getString("_data")
            .getValue();
    return Position.order(0, HexFormat.fromHexDigitsToLong(token, 2, 18));
  }

  private static long millis(Struct source) {
    return requireNonNullElse(source.getInt64("wallTime"), source.getInt64("ts_ms"));
  }
}
