package io.rowferry.connectors.mysql.log;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.change.DebeziumRunner;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.sql.log.SourceSql;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds where to start in the binary log, and connects a {@link BinlogDecoder} to the server. */
final class BinlogReader implements LogReader {
  /** The keys of an offset. The first three are Debezium's. */
  static final String FILE = "file";

  static final String POSITION = "pos";
  static final String GTIDS = "gtids";

  /** The databases whose DDL is followed, with slashes between them. No name has a slash. */
  static final String DATABASES = "rowferry_databases";

  private final LogStart start;
  private final String server;
  private final Supplier<Map<String, String>> debeziumSettings;
  private boolean labelsCompared;

  BinlogReader(LogStart start, String server, Supplier<Map<String, String>> debeziumSettings) {
    this.start = start;
    this.server = server;
    this.debeziumSettings = debeziumSettings;
    LogPosition stored = start.position();
    labelsCompared = stored == null || stored.offset().containsKey(BinlogContinuity.FILE_CREATED);
  }

  /** Every table of these is followed, so that any of them can join the stream later. */
  static List<String> databases(LogStart start) {
    LogPosition stored = start.position();
    return stored == null
        ? start.tables().stream().map(TableName::schema).distinct().toList()
        : List.of(String.valueOf(stored.offset().get(DATABASES)).split("/", -1));
  }

  static boolean ignoresCase(LogContext context) {
    return SourceSql.query(
            context, connection -> connection.number("SELECT @@lower_case_table_names"))
        != 0;
  }

  @Override
  public void read(LogContext context, Consumer<LogEvent> events) {
    TableDefinitions definitions = new TableDefinitions(databases(start), ignoresCase(context));
    LogPosition stored = start.position();
    List<String> history = new ArrayList<>(stored == null ? List.of() : start.history());
    List<HistoryRecord> created = List.of();
    Map<String, Object> offset = new HashMap<>();
    if (stored != null) {
      offset.putAll(stored.offset());
    } else if (context.logOptions().snapshot()) {
      offset.putAll(
          DebeziumRunner.find()
              .snapshot(
                  context,
                  debeziumSettings.get(),
                  event -> {
                    if (event instanceof LogEvent.History record) {
                      history.add(record.record());
                    }
                    events.accept(event);
                  }));
    } else {
      BinlogOrigin origin = BinlogOrigin.read(context, databases(start));
      offset.putAll(origin.offset());
      created = origin.definitions();
    }
    Stream.concat(history.stream().map(HistoryRecord::parse), created.stream())
        .forEach(record -> definitions.apply(record.ddl(), record.database()));
    if (!SourceSql.query(context, BinlogOrigin::hasGtids)) {
      offset.remove(GTIDS);
    }
    offset.put(DATABASES, String.join("/", databases(start)));
    boolean mariaDb = SourceSql.query(context, BinlogOrigin::isMariaDb);
    BinlogDecoder decoder =
        new BinlogDecoder(
            context,
            start,
            definitions,
            new BinlogContinuity(server, stored),
            offset,
            mariaDb,
            events);
    decoder.announce(created);
    // A new stream's position is exact, and starting there spares the server a search.
    String gtids = stored == null ? "" : Objects.toString(offset.get(GTIDS), "");
    new BinlogConnection(context, mariaDb)
        .read(
            context,
            String.valueOf(offset.get(FILE)),
            ((Number) requireNonNull(offset.get(POSITION))).longValue(),
            gtids,
            decoder::decode);
  }

  @Override
  public void heartbeat(LogContext context, Consumer<LogEntry.Altered> noticed) {
    if (!labelsCompared) {
      compareLabels(context, noticed);
      labelsCompared = true;
    }
  }

  /**
   * Release 0.1 wrote a question mark for each emoji of a label. The replica sees that such a
   * table's labels are not those that it stored, and loads the table again.
   */
  private void compareLabels(LogContext context, Consumer<LogEntry.Altered> noticed) {
    List<TableName> suspects =
        SourceSql.query(
            context,
            connection ->
                connection.query(
                    "SELECT DISTINCT table_schema, table_name FROM information_schema.columns WHERE data_type IN ('enum', 'set') AND column_type LIKE concat('%', ?, '%')",
                    row -> new TableName(row.getString(1), row.getString(2)), "?"));
    for (TableName table : suspects.stream().filter(start.tables()::contains).toList()) {
      List<Column> columns =
          context.reading(session -> session.catalog().describe(table)).columns();
      if (columns.stream()
          .flatMap(column -> column.type().labels().stream())
          .flatMapToInt(String::codePoints)
          .anyMatch(Character::isSupplementaryCodePoint)) {
        noticed.accept(
            new LogEntry.Altered(
                new TableLayout(table, Column.names(columns), List.of()), "", false));
      }
    }
  }
}
