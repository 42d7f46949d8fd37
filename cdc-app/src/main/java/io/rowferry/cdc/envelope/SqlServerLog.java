package io.rowferry.cdc.envelope;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.log.Tap;
import io.rowferry.cdc.log.TappedLog;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.RowDecoder;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.net.URL;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQL Server's change tables. An order is a log sequence number of ten bytes. */
public final class SqlServerLog implements TappedLog {
  private static final Pattern URL =
      Pattern.compile("jdbc:sqlserver://([^:;\\\\]+)(?:\\\\([^:;]+))?(?::(\\d+))?(.*)");
  private static final Pattern PROPERTY =
      Pattern.compile(";\\s*(\\w+)\\s*=\\s*(?:\\{((?:[^}]|}})*)}|([^;]*))");

  /** Debezium counts a datetime2(7) in nanoseconds since 1970, which end in 2262. */
  private static final String LOSSY =
      "(?i)datetime2(\\(7\\))?|geometry|geography|hierarchyid|sql_variant";

  /** Kept with each offset: which tables were being captured at it. */
  private static final String TABLES = "rowferry_tables";

  private final StreamContext site;

  public SqlServerLog(StreamContext site) {
    this.site = site;
  }

  @Override
  public void checkServer(CheckFindings findings) {
    EnvelopeCells.checkSettings(site.stream(), findings);
    site.telling(
        link -> {
          if (link.number("SELECT is_cdc_enabled FROM sys.databases WHERE database_id = DB_ID()")
              == 0) {
            findings.problem(
                "Change data capture is off in the database.", "EXEC sys.sp_cdc_enable_db;");
          } else {
            findings.unless(
                highest(link).isPresent(),
                "Nothing has been captured yet, so the SQL Server Agent may not be running.",
                "Start the Agent, and EXEC sys.sp_cdc_start_job;");
          }
        });
  }

  @Override
  public void checkTable(SourceSession session, CapturedTable table, CheckFindings findings) {
    SqlConnection link = StreamContext.link(session);
    TableName name = table.table().name();
    ComputedColumns.check(site, table.table(), checkCapture(link, name, findings), findings);
    findings.unless(
        site.stream().replica() == null || !table.key().isEmpty(),
        name
            + " has no key, and SQL Server shares no snapshot, so its first load could double rows.",
        "Give it a primary key.");
    EnvelopeCells.checkColumns(site.stream(), table.table(), LOSSY, findings);
  }

  /** Gives the table's computed columns. */
  private static List<String> checkCapture(
      SqlConnection link, TableName table, CheckFindings findings) {
    String enable =
        "EXEC sys.sp_cdc_enable_table @source_schema = %s, @source_name = %s, @role_name = NULL, @allow_partition_switch = 0"
            .formatted(
                link.dialect().literal(table.schema()), link.dialect().literal(table.name()));
    Optional<CaptureInstance> instance =
        link.number(
                    "SELECT count(*) FROM sys.tables WHERE object_id = OBJECT_ID(?) AND is_tracked_by_cdc = 1",
                    link.dialect().qualified(table))
                == 0
            ? Optional.empty()
            : CaptureInstance.read(link, table);
    findings.unless(
        instance.isPresent(), "The changes of " + table + " are not captured.", enable + ";");
    instance.ifPresent(
        found -> found.check(table, enable + ", @capture_instance = '<a new name>';", findings));
    return instance.map(CaptureInstance::computedNames).orElse(List.of());
  }

  /** Throws if a capture instance no longer fits its table, or the table is gone. */
  private Map<TableName, List<String>> computedColumns(List<TableName> tables) {
    CheckFindings findings = new CheckFindings();
    Map<TableName, List<String>> computed =
        site.asking(link -> Maps.toMap(tables, table -> checkCapture(link, table, findings)));
    findings.throwIfAny();
    return computed;
  }

  @Override
  public CapturedTable describe(SourceSession session, TableName table) {
    return CapturedTable.of(session.catalog().describe(table), "", Map.of());
  }

  @Override
  public Optional<LogSnapshot> establish(List<TableName> tables, @Nullable LogPosition stored) {
    Optional<String> oldest =
        site.asking(
                link ->
                    link.text(
                        "SELECT CONVERT(varchar(20), MIN(start_lsn), 2) FROM cdc.change_tables"))
            .map(SqlServerLog::order);
    if (stored != null && oldest.filter(order -> order.compareTo(stored.order()) > 0).isPresent()) {
      throw LogPosition.lost("the source's clean-up job has deleted changes after it");
    }
    if (stored != null && stored.offset().get(TABLES) instanceof String followed) {
      tables.stream()
          .filter(table -> followed.contains(digest(table)))
          .filter(table -> capturedSince(table).compareTo(stored.order()) > 0)
          .findFirst()
          .ifPresent(
              table -> {
                throw LogPosition.lost("the capture instances of " + table + " begin after it");
              });
    }
    return Optional.empty();
  }

  private String capturedSince(TableName table) {
    return site.asking(
            link ->
                link.text(
                    "SELECT CONVERT(varchar(20), MIN(start_lsn), 2) FROM cdc.change_tables WHERE source_object_id = OBJECT_ID(?)",
                    link.dialect().qualified(table)))
        .map(SqlServerLog::order)
        .orElse(LogPosition.START);
  }

  private static String digest(TableName table) {
    return LedgerText.digest(table).substring(0, 8);
  }

  @Override
  public Tap tap(List<TableName> tables, @Nullable LogPosition stored, Outlet outlet) {
    Map<String, String> settings = settings(site.sourceAddress());
    settings.put(
        "database.names", site.asking(link -> link.text("SELECT DB_NAME()").orElseThrow()));
    Map<TableName, List<String>> computed = computedColumns(tables);
    settings.putAll(ComputedColumns.excluding(computed));
    return new EnvelopeTap(
        settings,
        tables,
        place ->
            Optional.ofNullable(place.get("commit_lsn"))
                .map(Object::toString)
                .filter(lsn -> !lsn.equals("NULL"))
                .map(SqlServerLog::order),
        Map.of(TABLES, tables.stream().map(SqlServerLog::digest).collect(joining(" "))),
        () -> {
          // The change tables do not show a change of the table's own columns.
          if (!computedColumns(tables).equals(computed)) {
            throw StoreException.retryable("A table's computed columns have changed.");
          }
        });
  }

  static Map<String, String> settings(StoreAddress address) {
    Matcher url = URL.matcher(address.url());
    if (!url.matches()) {
      throw StoreException.permanent("To read changes, the URL must begin jdbc:sqlserver://host.");
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    PROPERTY
        .matcher(url.group(4))
        .results()
        .forEach(
            property ->
                options.put(
                    property.group(1),
                    property.group(2) == null
                        ? property.group(3)
                        : property.group(2).replace("}}", "}")));
    SqlDialect.properties(address, Map.of())
        .forEach((name, value) -> options.put(name.toString(), value.toString()));
    options.keySet().removeIf(name -> name.matches("(?i)database(Name)?"));
    Map<String, String> settings = new HashMap<>();
    options.forEach(
        (name, value) ->
            settings.put(
                name.matches("(?i)user|password")
                    ? "database." + name.toLowerCase(Locale.ROOT)
                    : "driver." + name,
                value));
    settings.put("connector.class", "io.debezium.connector.sqlserver.SqlServerConnector");
    settings.put("database.hostname", url.group(1));
    Optional.ofNullable(url.group(2))
        .ifPresent(instance -> settings.put("database.instance", instance));
    Optional.ofNullable(url.group(3)).ifPresent(port -> settings.put("database.port", port));
    return settings;
  }

  /** As far as the capture job has come, which is some seconds behind the commits. */
  @Override
  public String present() {
    return site.asking(SqlServerLog::highest).orElse(LogPosition.START);
  }

  @Override
  public String show(String order) {
    return order.replaceFirst("^0{4}", "0x");
  }

  @Override
  public LogSnapshot snapshot(List<TableName> tables) {
    String now = present();
    return LogSnapshot.after(table -> now);
  }

  @Override
  public RowDecoder decoder(TableLayout shape, Selection selection) {
    return RowDecoder.ofCells(
        shape,
        selection,
        column ->
            EnvelopeCells.spelling(
                column,
                time ->
                    EnvelopeCells.moment(time.toLocalDateTime())
                        + DateTimeFormatter.ofPattern(" xxx", Locale.ROOT).format(time)));
  }

  private static Optional<String> highest(SqlConnection link) {
    return link.text(
            "SELECT CONVERT(varchar(20), MAX(start_lsn), 2) FROM cdc.lsn_time_mapping WHERE tran_id <> 0x00")
        .map(SqlServerLog::order);
  }

  private static String order(String lsn) {
    return "0000" + lsn.replace(":", "").toLowerCase(Locale.ROOT);
  }
}
