package io.rowferry.connectors.mongodb;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.batch.JsonRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HexFormat;
import org.bson.BsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/** Formats BSON values as relaxed Extended JSON. Not thread-safe. */
final class BsonToJson {
  private static final long YEAR_10000 = 253_402_300_800_000L;
  private static final JsonWriterSettings CANONICAL =
      JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();

  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private @Nullable JsonGenerator generator;
  private boolean malformed;

  byte[] format(BsonCursor field) {
    try {
      if (generator == null) {
        generator = JsonRows.FACTORY.createGenerator(buffer).setRootValueSeparator(null);
      }
      buffer.reset();
      malformed = false;
      write(generator, field);
      generator.flush();
      return buffer.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether the last value held text that is not UTF-8. */
  boolean wasMalformed() {
    return malformed;
  }

  private void write(JsonGenerator json, BsonCursor field) throws IOException {
    switch (field.type()) {
      case NULL -> json.writeNull();
      case BOOLEAN -> json.writeBoolean(field.data[field.value] != 0);
      case INT32, INT64 -> json.writeNumber(field.integer());
      case STRING -> {
        malformed |= !field.isUtf8(field.value + 4, field.end - 1);
        json.writeUTF8String(field.data, field.value + 4, field.end - field.value - 5);
      }
      case DOUBLE -> {
        String digits = NumberOutput.toString(field.floating(), true);
        if (Double.isFinite(field.floating())) {
          json.writeNumber(digits);
        } else {
          wrap(json, "$numberDouble", digits);
        }
      }
      case DECIMAL128 -> decimal(json, field.decimal());
      case OBJECT_ID ->
          wrap(json, "$oid", HexFormat.of().formatHex(field.data, field.value, field.end));
      case DATE_TIME -> {
        if (field.integer() >= 0 && field.integer() < YEAR_10000) {
          wrap(json, "$date", Instant.ofEpochMilli(field.integer()).toString());
        } else {
          canonical(json, field);
        }
      }
      case DOCUMENT -> {
        json.writeStartObject();
        for (BsonCursor member = new BsonCursor(field.data, field.value); member.next(); ) {
          malformed |= !member.isUtf8(member.start + 1, member.value - 1);
          json.writeFieldName(member.name());
          write(json, member);
        }
        json.writeEndObject();
      }
      case ARRAY -> {
        json.writeStartArray();
        for (BsonCursor member = new BsonCursor(field.data, field.value); member.next(); ) {
          write(json, member);
        }
        json.writeEndArray();
      }
      default -> canonical(json, field);
    }
  }

  /**
   * Writes a plain number if {@link JsonToBson} would read it back as a decimal. Long numbers that
   * came from JSON therefore return unchanged.
   */
  private static void decimal(JsonGenerator json, Decimal128 number) throws IOException {
    String digits = number.toString();
    if (number.isFinite() && JsonToBson.isOnlyDecimal(new BigDecimal(digits))) {
      json.writeNumber(digits);
    } else {
      wrap(json, "$numberDecimal", digits);
    }
  }

  private static void canonical(JsonGenerator json, BsonCursor field) throws IOException {
    String alone = new BsonDocument("", field.decoded()).toJson(CANONICAL);
    json.writeRawValue(alone.substring(alone.indexOf(':') + 1, alone.length() - 1).strip());
  }

  private static void wrap(JsonGenerator json, String type, String text) throws IOException {
    json.writeStartObject();
    json.writeStringField(type, text);
    json.writeEndObject();
  }
}
