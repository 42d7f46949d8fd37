package io.rowferry.cdc.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.time.MicroTimestamp;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.oracle.log.LogMinerSource;
import io.rowferry.connectors.table.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** No Oracle server runs, so the records are built as Debezium's manual shows them. */
class EnvelopeDecoderTest {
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
    SourceRecord delete = change("d", row("1.50", null), null);
    delete.headers().addString("__debezium.newkey", "2.50");
    List<LogEvent> events = new ArrayList<>();
    EnvelopeDecoder decoder =
        new EnvelopeDecoder(
            new LogMinerSource(Map.of(), List.of(TABLE)), List.of(TABLE), events::add);
    for (SourceRecord record :
        List.of(
            record(new Struct(STATUS).put("status", "BEGIN")),
            delete,
            record(new Struct(SchemaBuilder.struct().build())),
            change("c", null, row("2.50", "__debezium_unavailable_value")),
            record(new Struct(STATUS).put("status", "END")))) {
      decoder.decode(record);
    }

    List<LogEntry.Row> rows =
        events.stream()
            .filter(
                event ->
                    event instanceof LogEvent.Entry logged
                        && logged.entry() instanceof LogEntry.Row)
            .map(event -> (LogEntry.Row) ((LogEvent.Entry) event).entry())
            .toList();
    assertThat(rows).hasSize(1);
    assertThat(texts(rows.get(0).before()))
        .containsExactly("1.50", "1969-12-31 23:59:59.999999", null);
    assertThat(texts(rows.get(0).after())).startsWith("2.50");
    assertThat(rows.get(0).after()[2]).isSameAs(LogEntry.Row.UNCHANGED);
    assertThat(events)
        .filteredOn(LogEvent.Boundary.class::isInstance)
        .containsExactly(events.get(events.size() - 1));
    assertThat(((LogEvent.Boundary) events.get(events.size() - 1)).position().order())
        .isEqualTo(LogPosition.order(0, 901));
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
