package io.rowferry.cdc.change;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.connectors.StoreException;

/** How a stream spells what it stores, in Kafka and in the replica's ledger. */
public final class Json {
  private Json() {}

  public static String write(Object value) {
    return Ledger.write(value);
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      return Ledger.JSON.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw StoreException.permanent(
          "A stored record of the stream cannot be read: " + e.getOriginalMessage());
    }
  }
}
