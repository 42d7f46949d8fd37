package io.rowferry.cdc.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Serializes records as Kafka Connect's JSON converter does, leaving NULL as it is. The converter
 * would rebuild the schema for each record, which is most of its work, so schemas are cached.
 */
final class ConnectJson {
  private static final int MAX_SCHEMAS = 10_000;

  private final JsonConverter converter = new JsonConverter();
  private final boolean withSchemas;
  private final IdentityHashMap<Schema, byte[]> prefixes = new IdentityHashMap<>();

  ConnectJson(boolean withSchemas) {
    this.withSchemas = withSchemas;
    converter.configure(
        Map.of("schemas.enable", "false", "replace.null.with.default", "false"), false);
  }

  byte @Nullable [] serialize(@Nullable Schema schema, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    byte[] payload = converter.fromConnectData("", schema, value);
    if (!withSchemas) {
      return payload;
    }
    if (prefixes.size() > MAX_SCHEMAS) {
      prefixes.clear();
    }
    byte[] prefix =
        prefixes.computeIfAbsent(
            schema,
            absent ->
                ("{\"schema\":" + converter.asJsonSchema(absent) + ",\"payload\":")
                    .getBytes(UTF_8));
    return ByteBuffer.allocate(prefix.length + payload.length + 1)
        .put(prefix)
        .put(payload)
        .put((byte) '}')
        .array();
  }

  List<Header> headers(SourceRecord record) {
    List<Header> headers = new ArrayList<>();
    record
        .headers()
        .forEach(
            header ->
                headers.add(
                    new RecordHeader(
                        header.key(),
                        converter.fromConnectData("", header.schema(), header.value()))));
    return headers;
  }
}
