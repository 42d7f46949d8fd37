package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.MariadbGtidEventData;
import com.github.shyiko.mysql.binlog.event.QueryEventData;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.debezium.DebeziumException;
import io.debezium.connector.binlog.BinlogOffsetContext;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.debezium.relational.RelationalDatabaseSchema;
import io.rowferry.cdc.change.Entry;
import io.rowferry.cdc.change.Shape;
import io.rowferry.cdc.change.Statements;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.FeedErrors;
import io.rowferry.cdc.log.Internals;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.Position;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the binary log's events into entries, each after Debezium has dealt with it. Whatever could
 * change a captured row unseen ends the reading.
 */
final class BinlogReader implements BinaryLogClient.EventListener {
  /** Flags of MariaDB's GTID event. */
  private static final int STANDALONE = 1;

  private static final int PREPARED_XA = 64;

  private final ChangeEventSourceCoordinator<?, ?> coordinator;
  private final BinlogOffsetContext<?> offsets;
  private final Definitions definitions;
  private final Map<String, Object> kept;
  private final boolean envelopes;
  private final Outlet outlet;
  private final Map<Long, TableMapEventData> maps = new HashMap<>();

  private volatile long lastHeard = System.nanoTime();
  private String file;
  private long position;
  private long eventStart;
  private long millis;
  private String boundary = Position.START;
  private boolean announced;
  private boolean open;
  private boolean distributed;
  private boolean changed;
  private List<Entry.Row> rows = List.of();
  private @Nullable String unspelt;

  BinlogReader(
      ChangeEventSourceCoordinator<?, ?> coordinator,
      List<TableName> tables,
      Map<String, Object> kept,
      boolean envelopes,
      Outlet outlet) {
    this.coordinator = coordinator;
    this.offsets =
        (BinlogOffsetContext<?>) coordinator.getStreamingSource().orElseThrow().getOffsetContext();
    this.definitions =
        new Definitions(
            Internals.read(coordinator, "schema", RelationalDatabaseSchema.class), tables);
    this.kept = kept;
    this.envelopes = envelopes;
    this.outlet = outlet;
    file = offsets.getSource().binlogFilename();
    position = offsets.getSource().binlogPosition();
    millis = System.currentTimeMillis();
  }

  /** Called on the client's thread, before its first event. */
  void listenTo(BinaryLogClient client) {
    EventDeserializer events = Internals.read(client, "eventDeserializer", EventDeserializer.class);
    for (EventType type : EventType.values()) {
      if (EventType.isRowMutation(type)) {
        EventDataDeserializer<?> debezium = events.getEventDataDeserializer(type);
        events.setEventDataDeserializer(
            type, input -> read(type, input.read(input.available()), debezium));
      }
    }
    client.registerEventListener(this);
    guarded(this::boundary);
  }

  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - lastHeard);
  }

  @Override
  public void onEvent(com.github.shyiko.mysql.binlog.event.Event event) {
    guarded(
        () ->
            handle(
                event.getHeader(), EventDeserializer.EventDataWrapper.internal(event.getData())));
    lastHeard = System.nanoTime();
  }

  private interface Step {
    void run() throws InterruptedException;
  }

  /** The client logs what a listener throws, and goes on. */
  private void guarded(Step step) {
    try {
      Throwable debezium = coordinator.getErrorHandler().getProducerThrowable();
      if (debezium != null) {
        outlet.fail(debezium);
      }
      step.run();
    } catch (RuntimeException | InterruptedException e) {
      outlet.fail(e);
    }
  }

  /** Debezium is given no row of a table that is not captured, nor one that it cannot read. */
  private EventData read(EventType type, byte[] body, EventDataDeserializer<?> debezium)
      throws IOException {
    RowsEvent event = new RowsEvent(type, body);
    TableMapEventData map = requireNonNull(maps.get(event.table()));
    Optional<Shape> shape = definitions.shape(new TableName(map.getDatabase(), map.getTable()));
    unspelt = null;
    rows = shape.map(captured -> event.rows(captured, map)).orElse(List.of());
    if (shape.isPresent() && envelopes) {
      try {
        return debezium.deserialize(new ByteArrayInputStream(body));
      } catch (DebeziumException e) {
        unspelt = FeedErrors.explain(e);
      }
    }
    return debezium.deserialize(new ByteArrayInputStream(event.withoutRows()));
  }

  private void handle(EventHeaderV4 header, @Nullable EventData data) throws InterruptedException {
    EventType type = header.getEventType();
    if (type == EventType.HEARTBEAT) {
      return;
    }
    if (data instanceof RotateEventData next) {
      file = next.getBinlogFilename();
      position = next.getBinlogPosition();
    } else if (header.getNextPosition() > 0) {
      eventStart = header.getPosition();
      position = header.getNextPosition();
      millis = header.getTimestamp();
    }
    if (data instanceof TableMapEventData map) {
      maps.put(map.getTableId(), map);
    } else if (EventType.isRowMutation(type)) {
      for (Entry.Row row : rows) {
        add(row);
        if (unspelt != null) {
          outlet.add(new Event.Unspelt(row, unspelt));
        }
      }
    } else if (data instanceof QueryEventData query) {
      statement(query);
    } else if (type == EventType.XID || type == EventType.XA_PREPARE) {
      boundary();
    } else if (data instanceof MariadbGtidEventData gtid) {
      announced = true;
      open = (gtid.getFlags() & STANDALONE) == 0;
      distributed = (gtid.getFlags() & PREPARED_XA) != 0;
    } else if (type == EventType.GTID
        || type == EventType.ANONYMOUS_GTID
        || type == EventType.GTID_TAGGED) {
      announced = true;
    } else if (type == EventType.TRANSACTION_PAYLOAD
        || type == EventType.PARTIAL_UPDATE_ROWS_EVENT
        || type == EventType.INCIDENT
        || (type == EventType.UNKNOWN && (open || announced))) {
      throw unreadable("an event that is compressed, partial or unknown (" + type + ")");
    } else if (!open && !announced && Binlog.order(file, position).compareTo(boundary) > 0) {
      boundary();
    }
  }

  private void statement(QueryEventData query) throws InterruptedException {
    List<String> tokens = Statements.tokens(query.getSql());
    if (Statements.begins(tokens, "BEGIN") || Statements.begins(tokens, "XA", "START")) {
      open = true;
      distributed = Statements.begins(tokens, "XA");
      return;
    }
    if (Statements.begins(tokens, "ROLLBACK") && changed) {
      throw unreadable(
          "changes that were rolled back after a table without transactions had been written");
    }
    boolean writes =
        Stream.of("INSERT", "UPDATE", "DELETE", "REPLACE", "LOAD")
            .anyMatch(verb -> Statements.begins(tokens, verb));
    if (writes && !definitions.mentionedBy(tokens, query.getDatabase()).isEmpty()) {
      throw unreadable(
          "a statement in place of its rows, from a session whose binlog_format is not ROW");
    }
    for (Entry.Change change :
        writes
            ? List.<Entry.Change>of()
            : definitions.changesOf(query.getSql(), tokens, query.getDatabase())) {
      add(change);
    }
    if (!open || (tokens.size() == 1 && tokens.get(0).matches("(?i)COMMIT|ROLLBACK"))) {
      boundary();
    }
  }

  private void add(Entry.Change change) throws InterruptedException {
    if (distributed) {
      throw unreadable("an XA transaction on " + change.table() + ", which may yet be rolled back");
    }
    if (!changed) {
      outlet.add(new Entry.Begin(Binlog.order(file, eventStart), millis));
      changed = true;
    }
    outlet.add(change);
  }

  private void boundary() throws InterruptedException {
    announced = false;
    open = false;
    distributed = false;
    changed = false;
    maps.clear();
    boundary = Binlog.order(file, position);
    Map<String, Object> offset = new HashMap<>(kept);
    offset.put("file", file);
    offset.put("pos", position);
    Optional.ofNullable(offsets.gtidSet()).ifPresent(gtids -> offset.put("gtids", gtids));
    outlet.add(new Event.Boundary(new Position(boundary, offset), millis));
  }

  private StoreException unreadable(String what) {
    return StoreException.permanent(
        "At "
            + file
            + ":"
            + position
            + " the binary log has "
            + what
            + ". The stream cannot tell what changed. Keep that from happening again, then start over with POST /api/cdc/streams/{name}/reload.");
  }
}
