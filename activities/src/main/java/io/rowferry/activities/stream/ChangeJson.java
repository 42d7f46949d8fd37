package io.rowferry.activities.stream;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.connectors.StoreException;

/** Writes and reads the JSON that a stream stores in Kafka and in the replica's ledger. */
public final class ChangeJson {
  private ChangeJson() {}

  public static String write(Object value) {
    return LedgerText.write(value);
  }

  /** Refuses a record whose field {@code format} is above the one that this release writes. */
  public static <T> T read(String json, int format, Class<T> type) {
    if (read(json, JsonNode.class).path("format").asInt() > format) {
      throw StoreException.permanent(
          "The stream's state was written by a later version of Rowferry.");
    }
    return read(json, type);
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      return LedgerText.JSON.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw StoreException.permanent(
          "A stored record of the stream cannot be read: " + e.getOriginalMessage());
    }
  }
}
