package io.rowferry.cdc.bridge;

import io.rowferry.connectors.change.ShortDigest;
import io.rowferry.connectors.change.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Records of schema changes for a source whose log has no DDL, in the form of Debezium's own. */
public final class LayoutRecords {
  private static final Schema COLUMN =
      SchemaBuilder.struct()
          .field("name", Schema.STRING_SCHEMA)
          .field("position", Schema.INT32_SCHEMA)
          .field("nativeType", Schema.INT64_SCHEMA)
          .field("typeModifier", Schema.INT32_SCHEMA)
          .build();
  private static final Schema TABLE =
      SchemaBuilder.struct()
          .optional()
          .field("columns", SchemaBuilder.array(COLUMN).build())
          .build();
  private static final Schema CHANGE =
      SchemaBuilder.struct()
          .field("type", Schema.STRING_SCHEMA)
          .field("id", Schema.STRING_SCHEMA)
          .field("table", TABLE)
          .build();
  private static final Schema VALUE =
      SchemaBuilder.struct()
          .name("io.rowferry.SchemaChangeValue")
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("schemaName", Schema.STRING_SCHEMA)
          .field("ddl", Schema.OPTIONAL_STRING_SCHEMA)
          .field("tableChanges", SchemaBuilder.array(CHANGE).build())
          .build();

  private LayoutRecords() {}

  /** Stored, to publish a layout only once. Existing streams have digests of exactly this text. */
  public static String digest(TableLayout layout) {
    return ShortDigest.of(
        "Shape[table=%s, columns=%s, types=%s]"
            .formatted(layout.table(), layout.columns(), layout.types()));
  }

  /** Each type is PostgreSQL's number for it and its modifier, with a slash between them. */
  static SourceRecord of(TableLayout layout, boolean first, long millis) {
    List<Struct> columns =
        IntStream.range(0, layout.columns().size())
            .mapToObj(
                i -> {
                  String[] type = layout.types().get(i).split("/", 2);
                  return new Struct(COLUMN)
                      .put("name", layout.columns().get(i))
                      .put("position", i + 1)
                      .put("nativeType", Long.parseLong(type[0]))
                      .put("typeModifier", Integer.parseInt(type[1]));
                })
            .toList();
    Struct change =
        new Struct(CHANGE)
            .put("type", columns.isEmpty() ? "DROP" : first ? "CREATE" : "ALTER")
            .put("id", "\"" + layout.table().schema() + "\".\"" + layout.table().name() + "\"")
            .put("table", columns.isEmpty() ? null : new Struct(TABLE).put("columns", columns));
    Struct value =
        new Struct(VALUE)
            .put("ts_ms", millis)
            .put("schemaName", layout.table().schema())
            .put("tableChanges", List.of(change));
    return new SourceRecord(Map.of(), Map.of(), "", VALUE, value);
  }
}
