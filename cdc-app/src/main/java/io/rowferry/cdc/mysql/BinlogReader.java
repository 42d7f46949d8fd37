package io.rowferry.cdc.mysql;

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
import com.github.shyiko.mysql.binlog.event.deserialization.QueryEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.google.common.primitives.Bytes;
import io.debezium.connector.binlog.BinlogOffsetContext;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.debezium.relational.RelationalDatabaseSchema;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.Internals;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns the binary log's events into entries, each after Debezium has dealt with it. Whatever could
 * change a captured row unseen ends the reading.
 */
final class BinlogReader implements BinaryLogClient.EventListener {
  /** Flags of MariaDB's GTID event. */
  private static final int STANDALONE = 1;

  private static final int PREPARED_XA = 64;

  /** The flag of an event that the server made for this reader, and that is in no file. */
  private static final int ARTIFICIAL = 0x20;

  private static final String STATEMENT =
      "a statement in place of its rows, from a session whose binlog_format is not ROW";

  private final StreamContext site;
  private final ChangeEventSourceCoordinator<?, ?> coordinator;
  private final BinlogOffsetContext<?> offsets;
  private final TableDefinitions definitions;
  private final LogContinuity continuity;
  private final LoggedStatements statements;
  private final CapturedRows rows;
  private final String databases;
  private final Outlet outlet;
  private final String firstFile;
  private final long firstPosition;

  private volatile long lastHeard = System.nanoTime();
  private String file;
  private long position;
  private long eventStart;
  private long millis;
  private String boundary = LogPosition.START;
  private boolean announced;
  private boolean open;
  private boolean distributed;
  private boolean changed;

  BinlogReader(
      StreamContext site,
      ChangeEventSourceCoordinator<?, ?> coordinator,
      List<TableName> tables,
      String databases,
      String server,
      @Nullable LogPosition stored,
      Outlet outlet) {
    this.site = site;
    this.coordinator = coordinator;
    this.offsets =
        (BinlogOffsetContext<?>) coordinator.getStreamingSource().orElseThrow().getOffsetContext();
    this.definitions =
        new TableDefinitions(
            Internals.read(coordinator, "schema", RelationalDatabaseSchema.class), tables);
    this.continuity = new LogContinuity(server, stored);
    this.statements = new LoggedStatements(site, definitions, stored);
    this.rows = new CapturedRows(site, definitions);
    this.databases = databases;
    this.outlet = outlet;
    file = offsets.getSource().binlogFilename();
    position = offsets.getSource().binlogPosition();
    firstFile = file;
    firstPosition = position;
  }

  /** Called on the client's thread, before its first event. */
  void listenTo(BinaryLogClient client) {
    EventDeserializer events = Internals.read(client, "eventDeserializer", EventDeserializer.class);
    for (EventType type : EventType.values()) {
      if (EventType.isRowMutation(type)) {
        EventDataDeserializer<?> debezium = events.getEventDataDeserializer(type);
        events.setEventDataDeserializer(
            type, input -> rows.read(type, input.read(input.available()), debezium));
      }
    }
    events.setEventDataDeserializer(EventType.EXECUTE_LOAD_QUERY, BinlogReader::loadAsQuery);
    client.registerEventListener(this);
  }

  /** The event of a LOAD DATA is that of a statement, with 13 bytes more after its first 13. */
  private static QueryEventData loadAsQuery(ByteArrayInputStream input) throws IOException {
    byte[] load = input.read(input.available());
    byte[] query = Bytes.concat(Arrays.copyOf(load, 13), Arrays.copyOfRange(load, 26, load.length));
    return new QueryEventDataDeserializer().deserialize(new ByteArrayInputStream(query));
  }

  static boolean beginsTransaction(EventType type) {
    return type == EventType.GTID
        || type == EventType.ANONYMOUS_GTID
        || type == EventType.GTID_TAGGED
        || type == EventType.MARIADB_GTID;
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

  private void handle(EventHeaderV4 header, @Nullable EventData data) throws InterruptedException {
    EventType type = header.getEventType();
    boolean artificial = (header.getFlags() & ARTIFICIAL) != 0;
    if (type == EventType.HEARTBEAT || (artificial && type == EventType.MARIADB_GTID_LIST)) {
      return;
    }
    continuity.check(file, header);
    if (data instanceof RotateEventData next) {
      file = next.getBinlogFilename();
      position = next.getBinlogPosition();
      continuity.continuesAt(position);
    } else if (header.getNextPosition() > 0) {
      eventStart = header.getPosition();
      position = header.getNextPosition();
      millis = header.getTimestamp();
    }
    if (boundary.equals(LogPosition.START)) {
      // Only a file's first event shows that it is the file which the stream was reading.
      if (type == EventType.FORMAT_DESCRIPTION) {
        millis = System.currentTimeMillis();
        boundary(firstFile, firstPosition);
      }
    } else if (data instanceof TableMapEventData map) {
      rows.map(map);
    } else if (EventType.isRowMutation(type)) {
      for (LogEntry.Row row : rows.last()) {
        add(row);
        Optional<String> loss = rows.envelopeLoss(row);
        if (loss.isPresent()) {
          outlet.add(new Event.Unspelt(row, loss.get()));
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
    } else if (beginsTransaction(type)) {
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
    String database = query.getDatabase();
    if (LoggedStatements.isWrite(query.getSql(), tokens)) {
      for (TableName table :
          statements.tablesReached(tokens, database).orElseThrow(this::unknownReach)) {
        add(
            new LogEntry.Stop(
                table,
                "At %s:%d the binary log has %s, and it may have changed %s."
                    .formatted(file, position, STATEMENT, table)));
      }
    } else if (statements.isPutInDoubtBy(tokens, database)) {
      throw unreadable(
          "the removal of something that an earlier write may have used. That write was "
              + STATEMENT);
    } else {
      for (LogEntry.Change change : definitions.changesOf(query.getSql(), tokens, database)) {
        add(change);
        if (change instanceof LogEntry.Altered altered && site.stream().replica() == null) {
          reportUnlogged(altered, tokens);
        }
      }
      for (TableName table : definitions.subjectOf(tokens, database)) {
        Optional<String> gap =
            site.asking(
                link -> new BinlogChecks(link, new CheckFindings()).gapAfter(table, tokens));
        if (gap.isPresent()) {
          add(new LogEntry.Stop(table, gap.get()));
        }
      }
    }
    if (!open || (tokens.size() == 1 && tokens.get(0).matches("(?i)COMMIT|ROLLBACK"))) {
      boundary();
    }
  }

  /** A replica's table is loaded again after such a statement, but a topic cannot be. */
  private void reportUnlogged(LogEntry.Altered altered, List<String> tokens)
      throws InterruptedException {
    if (!altered.rewrites()) {
      return;
    }
    boolean renamedOnto =
        !altered.shape().columns().isEmpty()
            && (Statements.begins(tokens, "RENAME")
                || Statements.has(tokens, "RENAME", "TO")
                || Statements.has(tokens, "RENAME", "AS"));
    if (renamedOnto
        || Statements.has(tokens, "CONVERT", "TABLE")
        || (Statements.has(tokens, "IMPORT") && Statements.has(tokens, "TABLESPACE"))) {
      add(new LogEntry.Stale(altered.table(), "took rows from another table, which the log lacks"));
    } else if (!Statements.begins(tokens, "CREATE")) {
      outlet.add(
          new Event.Warning(
              "A statement in the topic of schema changes may have changed rows of "
                  + altered.table()
                  + ". The table's own topic does not show that."));
    }
  }

  private void add(LogEntry.Change change) throws InterruptedException {
    if (distributed) {
      throw unreadable("an XA transaction on " + change.table() + ", which may yet be rolled back");
    }
    if (!changed) {
      outlet.add(new LogEntry.Begin(Binlog.order(file, eventStart), millis));
      changed = true;
    }
    outlet.add(change);
  }

  private void boundary() throws InterruptedException {
    boundary(file, position);
  }

  private void boundary(String inFile, long atPosition) throws InterruptedException {
    announced = false;
    open = false;
    distributed = false;
    changed = false;
    rows.forgetMaps();
    boundary = Binlog.order(inFile, atPosition);
    Map<String, Object> offset =
        new HashMap<>(Map.of(BinlogTap.DATABASES, databases, "file", inFile, "pos", atPosition));
    continuity.describe(inFile, offset);
    statements.describe(boundary, offset);
    Optional.ofNullable(offsets.gtidSet()).ifPresent(gtids -> offset.put("gtids", gtids));
    outlet.add(new Event.Boundary(new LogPosition(boundary, offset), millis));
  }

  private StoreException unknownReach() {
    return StoreException.permanent(
        ("At %s:%d the binary log has %s. The stream cannot prove that it left the captured tables alone."
                + " If the account lacks them, GRANT SELECT, SHOW VIEW, TRIGGER ON *.* to it and start the stream again."
                + " Otherwise start over with POST /api/cdc/streams/{name}/reload.")
            .formatted(file, position, STATEMENT));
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
