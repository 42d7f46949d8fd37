package io.rowferry.connectors.oracle.log;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.DebeziumRunner;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.change.RowDecoder;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.log.ComputedColumns;
import io.rowferry.connectors.sql.log.EnvelopeColumns;
import io.rowferry.connectors.sql.log.SourceSql;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Oracle's redo log, through LogMiner. An order is a system change number. */
public final class OracleLog implements SourceLog {
  private static final List<String> PRIVILEGES =
      List.of(
          "LOGMINING",
          "SELECT ANY TRANSACTION",
          "FLASHBACK ANY TABLE",
          "LOCK ANY TABLE",
          "CREATE TABLE");
  private static final List<String> ROLES = List.of("SELECT_CATALOG_ROLE", "EXECUTE_CATALOG_ROLE");

  /** Nanoseconds since 1970 end in 2262, and an interval becomes an approximate duration. */
  private static final String LOSSY = "(?i)TIMESTAMP\\([789]\\)|INTERVAL.*";

  private final LogContext context;

  public OracleLog(LogContext context) {
    this.context = context;
  }

  @Override
  public void checkServer(CheckFindings findings) {
    EnvelopeColumns.checkSettings(context.logOptions(), findings);
    SourceSql.run(
        context,
        connection -> {
          List<String> held =
              connection.texts(
                  "SELECT privilege FROM session_privs UNION SELECT role FROM session_roles");
          List<String> missing =
              Stream.concat(PRIVILEGES.stream(), ROLES.stream())
                  .filter(needed -> !held.contains(needed))
                  .toList();
          if (!missing.isEmpty()) {
            findings.problem(
                "The account may not mine the log.",
                "GRANT "
                    + String.join(", ", missing)
                    + " TO "
                    + connection
                        .dialect()
                        .quote(connection.text("SELECT USER FROM dual").orElseThrow())
                    + ";");
            return;
          }
          findings.unless(
              connection.text("SELECT 1 FROM v$database WHERE log_mode = 'ARCHIVELOG'").isPresent(),
              "The source does not archive its log.",
              "SHUTDOWN IMMEDIATE; STARTUP MOUNT; ALTER DATABASE ARCHIVELOG; ALTER DATABASE OPEN;");
          findings.unless(
              connection
                  .text("SELECT 1 FROM v$database WHERE supplemental_log_data_min <> 'NO'")
                  .isPresent(),
              "The source has no supplemental logging.",
              "ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;");
        });
  }

  @Override
  public void checkTable(SourceSession session, CapturedTable table, CheckFindings findings) {
    SqlConnection connection = SourceSql.connection(session);
    TableName name = table.table().name();
    findings.unless(
        connection
            .text(
                "SELECT 1 FROM all_log_groups WHERE owner = ? AND table_name = ? AND log_group_type = 'ALL COLUMN LOGGING'",
                name.schema(),
                name.name())
            .isPresent(),
        "The log does not have every column of " + name + ".",
        "ALTER TABLE "
            + connection.dialect().qualified(name)
            + " ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS;");
    String ofTable = " FROM all_tables WHERE owner = ? AND table_name = ?";
    findings.unless(
        connection.text("SELECT iot_type" + ofTable, name.schema(), name.name()).isEmpty(),
        "Debezium ignores " + name + ", because it is index-organized.",
        "Make it a heap table, or leave it out with source.exclude.");
    findings.unless(
        connection
            .text(
                "SELECT 1"
                    + ofTable
                    + " AND logging = 'NO' AND EXISTS (SELECT 1 FROM v$database WHERE force_logging = 'NO')",
                name.schema(),
                name.name())
            .isEmpty(),
        name + " is NOLOGGING, so the log lacks the rows of a direct-path load.",
        "ALTER TABLE " + connection.dialect().qualified(name) + " LOGGING;");
    OracleTableChecks.check(table.table(), findings);
    ComputedColumns.check(context, table.table(), virtualColumns(table.table()), findings);
    EnvelopeColumns.checkColumns(context.logOptions(), table.table(), LOSSY, findings);
  }

  @Override
  public CapturedTable describe(SourceSession session, TableName table) {
    return CapturedTable.of(session.catalog().describe(table), "", Map.of());
  }

  /** Debezium refuses a position whose archived log is gone. */
  @Override
  public Optional<LogSnapshot> establish(List<TableName> tables, @Nullable LogPosition stored) {
    return Optional.empty();
  }

  @Override
  public LogReader reader(LogStart start) {
    return DebeziumRunner.find()
        .reader(new LogMinerSource(debeziumSettings(start), start.tables()), start);
  }

  @Override
  public Map<String, String> debeziumSettings(LogStart start) {
    Map<String, String> settings =
        settings(
            context.sourceAddress(),
            SourceSql.query(
                context,
                connection -> connection.text("SELECT name FROM v$database").orElseThrow()));
    Set<TableName> present = context.tables();
    settings.putAll(
        ComputedColumns.excluding(
            context.reading(
                session ->
                    start.tables().stream()
                        .filter(present::contains)
                        .collect(
                            toMap(
                                table -> table,
                                table -> virtualColumns(session.catalog().describe(table)))))));
    return settings;
  }

  public static Map<String, String> settings(StoreAddress address, String database) {
    Map<String, String> settings = new HashMap<>();
    address.parameters().forEach((name, value) -> settings.put("driver." + name, value));
    settings.putAll(
        Map.of(
            "connector.class",
            "io.debezium.connector.oracle.OracleConnector",
            "database.url",
            address.url(),
            "database.user",
            requireNonNullElse(address.user(), ""),
            "database.password",
            requireNonNullElse(address.password(), ""),
            "database.dbname",
            database,
            "lob.enabled",
            "true",
            // By default, a transaction that is open at the first start loses what it did before.
            "internal.log.mining.transaction.snapshot.boundary.mode",
            "all"));
    return settings;
  }

  private static List<String> virtualColumns(Table table) {
    return Column.names(table.columns().stream().filter(Column::generated).toList());
  }

  @Override
  public String present() {
    return LogPosition.order(
        0,
        SourceSql.query(
            context, connection -> connection.number("SELECT current_scn FROM v$database")));
  }

  @Override
  public String show(String order) {
    return Long.toString(LogPosition.low(order));
  }

  @Override
  public LogSnapshot snapshot(List<TableName> tables) {
    String number =
        context.reading(
            session ->
                session
                    .find(Snapshots.class)
                    .orElseThrow(
                        () ->
                            StoreException.permanent(
                                "A first load needs a snapshot. Fix: GRANT EXECUTE ON DBMS_FLASHBACK TO the account."))
                    .export(tables));
    return new LogSnapshot(
        number, table -> LogPosition.order(0, Long.parseLong(number) + 1), () -> {});
  }

  @Override
  public RowDecoder decoder(TableLayout layout, Selection selection) {
    return RowDecoder.ofCells(
        layout,
        selection,
        column ->
            EnvelopeColumns.converter(
                column,
                time ->
                    column.nativeType().contains("LOCAL")
                        ? EnvelopeColumns.timestamp(
                            time.withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime())
                        : time.toString()));
  }
}
