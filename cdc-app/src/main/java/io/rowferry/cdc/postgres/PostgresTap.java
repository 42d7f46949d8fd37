package io.rowferry.cdc.postgres;

import static java.util.Objects.requireNonNull;

import io.debezium.DebeziumException;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnector;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.rowferry.cdc.log.Feed;
import io.rowferry.cdc.log.Internals;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Sets Debezium's connector up so that a {@link PgOutputReader} sees each message first. */
final class PostgresTap implements Tap {
  /** Those under which a load reads, so that a value has one spelling. */
  private static final String[] SPELLING = {
    "SET TimeZone = 'UTC'",
    "SET DateStyle = 'ISO, YMD'",
    "SET IntervalStyle = postgres",
    "SET extra_float_digits = 3",
    "SET bytea_output = hex",
    "SET lc_monetary = 'C'"
  };

  private final StreamContext site;
  private final String slot;
  private final List<TableName> tables;
  private final long start;
  private final Outlet outlet;
  private final HeartbeatWriter beacon;
  private volatile @Nullable SourceTask task;

  PostgresTap(
      StreamContext site,
      String slot,
      List<TableName> tables,
      @Nullable LogPosition stored,
      Outlet outlet) {
    this.site = site;
    this.slot = slot;
    this.tables = tables;
    this.start = stored == null ? 0 : LogPosition.low(stored.order());
    this.outlet = outlet;
    this.beacon = new HeartbeatWriter(site, slot, tables);
  }

  @Override
  public Map<String, String> settings() {
    StoreAddress address = site.sourceAddress();
    Properties given =
        requireNonNull(Driver.parseURL(address.url(), SqlDialect.properties(address, Map.of())));
    Map<String, String> settings = new HashMap<>();
    given.stringPropertyNames().stream()
        .filter(name -> !name.matches("PG[A-Z]+"))
        .forEach(
            name ->
                settings.put(
                    (name.matches("user|password|ssl(mode|cert|key|password|rootcert|factory)")
                            ? "database."
                            : "driver.")
                        + name,
                    given.getProperty(name)));
    settings.putAll(
        Map.of(
            "database.hostname", given.getProperty("PGHOST").replaceFirst(",.*", ""),
            "database.port", given.getProperty("PGPORT").replaceFirst(",.*", ""),
            "database.dbname", given.getProperty("PGDBNAME"),
            "database.user", site.asking(link -> link.text("SELECT session_user").orElseThrow()),
            "table.include.list", Tap.exactly(tables.stream().map(TableName::toString))));
    settings.putAll(
        Map.of(
            "connector.class", Connector.class.getName(),
            "plugin.name", "pgoutput",
            "slot.name", slot,
            "slot.max.retries", "1",
            "slot.retry.delay.ms", "500",
            "publication.name", slot,
            "publication.autocreate.mode", "disabled",
            "include.unknown.datatypes", "true"));
    return settings;
  }

  @Override
  public void beat(Consumer<LogEntry.Altered> noticed) {
    beacon.beat();
  }

  @Override
  public void confirm(LogPosition position) {
    SourceTask running = task;
    if (running != null) {
      ChangeEventSourceCoordinator<?, ?> coordinator =
          Internals.read(running, "coordinator", ChangeEventSourceCoordinator.class);
      coordinator.commitOffset(Map.of(), Map.of("lsn_commit", LogPosition.low(position.order())));
    }
  }

  @Override
  public boolean reportsSchemaChanges() {
    return false;
  }

  @Override
  public boolean isInline() {
    return true;
  }

  private void attach(SourceTask starting, ReplicationConnection connection) {
    try {
      ((JdbcConnection) connection).execute(SPELLING);
    } catch (SQLException e) {
      throw new DebeziumException(e);
    }
    Map<Long, TableName> known = new HashMap<>();
    site.asking(link -> new Relations(link).prints(slot))
        .forEach((table, print) -> known.put(print.oid(), table));
    MessageDecoder debezium = Internals.read(connection, "messageDecoder", MessageDecoder.class);
    Internals.write(
        connection,
        "messageDecoder",
        new PgOutputReader(
            debezium,
            new PgOutputReader.Scope(
                slot, Set.copyOf(tables), known, start, site.stream().kafka().tableTopics()),
            outlet,
            () -> {
              outlet.attachTo(starting);
              task = starting;
            }));
  }

  /** Debezium's connector, with the task below. */
  public static final class Connector extends PostgresConnector {
    @Override
    public Class<Task> taskClass() {
      return Task.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return Feed.asOf(PostgresConnector.class, super.taskConfigs(most));
    }
  }

  /** Debezium's task, whose replication connection is tapped. */
  public static final class Task extends PostgresConnectorTask {
    private Configuration settings = Configuration.empty();

    @Override
    public ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> start(
        Configuration given) {
      settings = given;
      return super.start(given);
    }

    @Override
    public ReplicationConnection createReplicationConnection(
        PostgresConnectorConfig config, int retries, Duration pause) {
      ReplicationConnection connection = super.createReplicationConnection(config, retries, pause);
      Feed.tapOf(settings, PostgresTap.class).attach(this, connection);
      return connection;
    }
  }
}
