package io.rowferry.activities.stream;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.connectors.StoreException;

/**
 * Writes and reads the JSON that a stream stores in Kafka and in the replica's ledger. A reader
 * ignores the fields that it does not know, so a field can be added without a new format.
 */
public final class ChangeJson {
  private static final ObjectReader READER =
      LedgerText.JSON.reader().without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private ChangeJson() {}

  public static String write(StreamRecord record) {
    return LedgerText.write(record);
  }

  public static String writeText(String text) {
    return LedgerText.write(text);
  }

  /** Refuses a record whose field {@code format} is above the one that this release writes. */
  public static <T extends StreamRecord> T read(String json, int format, Class<T> type) {
    refuseLaterFormat(readTree(json).path("format").asInt(), format);
    return read(json, type);
  }

  public static <T extends StreamRecord> T read(String json, Class<T> type) {
    return parse(json, type);
  }

  public static String readText(String json) {
    return parse(json, String.class);
  }

  public static JsonNode readTree(String json) {
    return parse(json, JsonNode.class);
  }

  public static void refuseLaterFormat(int found, int known) {
    if (found > known) {
      throw StoreException.permanent(
          "The stream's state was written by a later version of Rowferry.");
    }
  }

  private static <T> T parse(String json, Class<T> type) {
    try {
      return READER.forType(type).readValue(json);
    } catch (JsonProcessingException e) {
      throw StoreException.permanent(
          "A stored record of the stream cannot be read: " + e.getOriginalMessage());
    }
  }
}
