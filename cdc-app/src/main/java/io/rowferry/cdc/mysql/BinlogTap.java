package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.GtidSet;
import io.debezium.config.Configuration;
import io.debezium.connector.binlog.BinlogConnectorConfig;
import io.debezium.connector.mariadb.MariaDbConnector;
import io.debezium.connector.mariadb.MariaDbConnectorTask;
import io.debezium.connector.mariadb.MariaDbOffsetContext;
import io.debezium.connector.mariadb.MariaDbPartition;
import io.debezium.connector.mysql.MySqlConnector;
import io.debezium.connector.mysql.MySqlConnectorTask;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.cdc.log.Feed;
import io.rowferry.cdc.log.Internals;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.io.EOFException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** Sets Debezium's connector up so that a {@link BinlogReader} sees each event after it. */
final class BinlogTap implements Tap {
  /** Kept with each offset. */
  static final String DATABASES = "rowferry_databases";

  /** The server sends a heartbeat every few seconds. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

  private final StreamContext site;
  private final List<TableName> tables;
  private final String server;
  private final @Nullable LogPosition stored;
  private final String databases;
  private final Outlet outlet;
  private volatile @Nullable BinlogReader reader;
  private boolean labelsCompared;

  BinlogTap(
      StreamContext site,
      String server,
      List<TableName> tables,
      @Nullable LogPosition stored,
      Outlet outlet) {
    this.site = site;
    this.server = server;
    this.tables = tables;
    this.stored = stored;
    this.outlet = outlet;
    // No database's name has a slash.
    databases =
        stored == null
            ? tables.stream().map(TableName::schema).distinct().collect(joining("/"))
            : String.valueOf(stored.offset().get(DATABASES));
    labelsCompared = stored == null || stored.offset().containsKey(LogContinuity.FILE_CREATED);
  }

  /** The history has every table of the databases, so that one can be added to the stream later. */
  @Override
  public Map<String, String> settings() {
    boolean maria = site.sourceEngine().equals("mariadb");
    Map<String, String> settings = BinlogAddress.settings(site.sourceAddress(), maria);
    settings.putAll(
        Map.of(
            "connector.class", (maria ? Maria.class : My.class).getName(),
            // A second reader under one number ends the first.
            "database.server.id",
                String.valueOf(
                    (1L << 30)
                        + Long.parseLong(
                            LedgerText.digest(site.stream().prefix()).substring(0, 7), 16)),
            "database.include.list", Tap.exactly(Stream.of(databases.split("/", -1))),
            "table.include.list", Tap.exactly(tables.stream().map(TableName::toString)),
            "schema.history.internal.store.only.captured.databases.ddl", "true",
            // The client's own reconnection would go on in the middle of a transaction.
            "connect.keep.alive", "false",
            "connect.keep.alive.interval.ms", "5000",
            "enable.time.adjuster", "false",
            "bigint.unsigned.handling.mode", "precise",
            "driver.connectionTimeZone", "UTC"));
    if (!maria && stored != null && !stored.offset().containsKey("gtids")) {
      // An empty GTID set would let the server choose the file, and skip what has no GTID.
      settings.put(BinlogConnectorConfig.IGNORE_GTID_ON_RECOVERY.name(), "true");
    }
    return settings;
  }

  @Override
  public void beat(Consumer<LogEntry.Altered> noticed) {
    if (!labelsCompared) {
      compareLabels(noticed);
      labelsCompared = true;
    }
    BinlogReader running = reader;
    if (running != null && running.silence().compareTo(LONGEST_SILENCE) > 0) {
      throw StoreException.retryable("The source has sent nothing for a minute.");
    }
  }

  /**
   * Release 0.1 wrote a question mark for each emoji of a label. The replica sees that such a
   * table's labels are not those that it stored, and loads the table again.
   */
  private void compareLabels(Consumer<LogEntry.Altered> noticed) {
    List<TableName> suspects =
        site.asking(
            link ->
                link.query(
                    "SELECT DISTINCT table_schema, table_name FROM information_schema.columns WHERE data_type IN ('enum', 'set') AND column_type LIKE concat('%', ?, '%')",
                    row -> new TableName(row.getString(1), row.getString(2)), "?"));
    for (TableName table : suspects.stream().filter(tables::contains).toList()) {
      List<Column> columns = site.reading(session -> session.catalog().describe(table)).columns();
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

  @Override
  public boolean isInline() {
    return true;
  }

  private <C extends ChangeEventSourceCoordinator<?, ?>> C attach(SourceTask task, C coordinator) {
    outlet.attachTo(task);
    BinaryLogClient client =
        Internals.read(
            Internals.read(coordinator, "changeEventSourceFactory", Object.class),
            "binaryLogClient",
            BinaryLogClient.class);
    if (stored == null && site.sourceEngine().equals("mysql")) {
      allowEmptyGtidSet(client);
    }
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onConnect(BinaryLogClient connected) {
            BinlogReader started =
                new BinlogReader(site, coordinator, tables, databases, server, stored, outlet);
            reader = started;
            started.listenTo(connected);
          }

          @Override
          public void onDisconnect(BinaryLogClient gone) {
            outlet.fail(
                requireNonNullElse(
                    coordinator.getErrorHandler().getProducerThrowable(),
                    new EOFException("The source closed the connection.")));
          }
        });
    if (client.isConnected() && reader == null) {
      outlet.fail(StoreException.retryable("The log was opened before its reader was ready."));
    }
    return coordinator;
  }

  /** The client ignores an empty set that Debezium gives it, and then fails for lack of one. */
  private static void allowEmptyGtidSet(BinaryLogClient client) {
    synchronized (Internals.read(client, "gtidSetAccessLock", Object.class)) {
      if (client.getGtidSet() == null) {
        Internals.write(client, "gtidSet", new GtidSet(""));
      }
    }
  }

  /** Debezium's connector for MySQL, with the task below. */
  public static final class My extends MySqlConnector {
    @Override
    public Class<MyTask> taskClass() {
      return MyTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return Feed.asOf(MySqlConnector.class, super.taskConfigs(most));
    }
  }

  /** Debezium's task, whose client is tapped. */
  public static final class MyTask extends MySqlConnectorTask {
    @Override
    public ChangeEventSourceCoordinator<MySqlPartition, MySqlOffsetContext> start(
        Configuration settings) {
      return Feed.tapOf(settings, BinlogTap.class).attach(this, super.start(settings));
    }
  }

  /** The same connector for MariaDB. */
  public static final class Maria extends MariaDbConnector {
    @Override
    public Class<MariaTask> taskClass() {
      return MariaTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return Feed.asOf(MariaDbConnector.class, super.taskConfigs(most));
    }
  }

  /** The same task for MariaDB. */
  public static final class MariaTask extends MariaDbConnectorTask {
    @Override
    protected ChangeEventSourceCoordinator<MariaDbPartition, MariaDbOffsetContext> start(
        Configuration settings) {
      return Feed.tapOf(settings, BinlogTap.class).attach(this, super.start(settings));
    }
  }
}
