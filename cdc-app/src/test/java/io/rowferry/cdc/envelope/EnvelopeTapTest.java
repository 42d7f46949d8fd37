package io.rowferry.cdc.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.config.Configuration;
import io.debezium.connector.sqlserver.SqlServerConnectorConfig;
import io.debezium.relational.TableId;
import io.debezium.time.MicroTimestamp;
import io.rowferry.cdc.log.Event;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.table.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/**
 * With no Oracle and no SQL Server at hand, on records that are made as their manuals show them.
 */
class EnvelopeTapTest {
  private static final TableName TABLE = new TableName("SHOP", "T");
  private static final Schema ROW =
      SchemaBuilder.struct()
          .optional()
          .field("ID", Decimal.schema(2))
          .field("AT", MicroTimestamp.builder().optional().build())
          .field("BODY", SchemaBuilder.string().optional().defaultValue("dflt").build())
          .build();
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("commit_scn", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .build();
  private static final Schema ENVELOPE =
      SchemaBuilder.struct()
          .field("before", ROW)
          .field("after", ROW)
          .field("source", SOURCE)
          .field("op", Schema.STRING_SCHEMA)
          .build();
  private static final Schema STATUS =
      SchemaBuilder.struct().field("status", Schema.STRING_SCHEMA).build();

  @Test
  void aKeyChangeIsOneEntryAndOnlyATransactionsEndIsABoundary() {
    EnvelopeTap tap = new EnvelopeTap(Map.of(), List.of(TABLE), OracleLog::order);
    SourceRecord delete = change("d", row("1.50", null), null);
    delete.headers().addString("__debezium.newkey", "2.50");
    List<Event> events = new ArrayList<>();
    for (SourceRecord record :
        List.of(
            record(new Struct(STATUS).put("status", "BEGIN")),
            delete,
            record(new Struct(SchemaBuilder.struct().build())),
            change("c", null, row("2.50", "__debezium_unavailable_value")),
            record(new Struct(STATUS).put("status", "END")))) {
      tap.interpret(record, events::add);
    }

    List<LogEntry.Row> rows =
        events.stream()
            .filter(
                event ->
                    event instanceof Event.Logged logged && logged.entry() instanceof LogEntry.Row)
            .map(event -> (LogEntry.Row) ((Event.Logged) event).entry())
            .toList();
    assertThat(rows).hasSize(1);
    assertThat(texts(rows.get(0).before()))
        .containsExactly("1.50", "1969-12-31 23:59:59.999999", null);
    assertThat(texts(rows.get(0).after())).startsWith("2.50");
    assertThat(rows.get(0).after()[2]).isSameAs(LogEntry.Row.UNCHANGED);
    assertThat(events)
        .filteredOn(Event.Boundary.class::isInstance)
        .containsExactly(events.get(events.size() - 1));
    assertThat(((Event.Boundary) events.get(events.size() - 1)).position().order())
        .isEqualTo(LogPosition.order(0, 901));
  }

  @Test
  void debeziumAcceptsSqlServersSettings() {
    Map<String, String> settings =
        new EnvelopeTap(
                SqlServerLog.settings(
                    new StoreAddress(
                        "jdbc:sqlserver://db:1444;databaseName=shop;encrypt=strict;password={a;}}b}",
                        "app",
                        null,
                        Map.of())),
                List.of(TABLE),
                place -> Optional.empty())
            .settings();
    SqlServerConnectorConfig read =
        new SqlServerConnectorConfig(
            Configuration.from(settings)
                .edit()
                .with("database.names", "shop")
                .with("topic.prefix", "p")
                .build());

    assertThat(read.getJdbcConfig().asMap())
        .containsAllEntriesOf(
            Map.of(
                "hostname",
                "db",
                "port",
                "1444",
                "user",
                "app",
                "password",
                "a;}b",
                "encrypt",
                "strict"));
    assertThat(
            read.getTableFilters()
                .dataCollectionFilter()
                .isIncluded(new TableId("shop", "SHOP", "T")))
        .isTrue();
    assertThat(
            read.getTableFilters()
                .dataCollectionFilter()
                .isIncluded(new TableId("shop", "SHOP", "TT")))
        .isFalse();
  }

  /** It is packaged without its optional libraries. */
  @Test
  void oraclesConnectorLoadsAndKnowsEachSetting() throws Exception {
    SourceConnector connector =
        Class.forName("io.debezium.connector.oracle.OracleConnector")
            .asSubclass(SourceConnector.class)
            .getConstructor()
            .newInstance();

    assertThat(connector.taskClass().getConstructor().newInstance().version()).isNotBlank();
    assertThat(connector.config().names())
        .contains(
            "database.url",
            "database.dbname",
            "database.pdb.name",
            "lob.enabled",
            "provide.transaction.metadata");
  }

  private static Struct row(String id, String body) {
    return new Struct(ROW).put("ID", new BigDecimal(id)).put("AT", -1L).put("BODY", body);
  }

  private static SourceRecord change(String operation, Struct before, Struct after) {
    Struct source =
        new Struct(SOURCE)
            .put("schema", "SHOP")
            .put("table", "T")
            .put("commit_scn", "901")
            .put("ts_ms", 1L);
    return record(
        new Struct(ENVELOPE)
            .put("before", before)
            .put("after", after)
            .put("source", source)
            .put("op", operation));
  }

  private static SourceRecord record(Struct value) {
    return new SourceRecord(
        Map.of(),
        Map.of("scn", "880", "commit_scn", "901:1:0a00,890:2:0b00"),
        "topic",
        value.schema(),
        value);
  }

  private static List<String> texts(byte[][] cells) {
    return Stream.of(cells).map(cell -> cell == null ? null : new String(cell, UTF_8)).toList();
  }
}
