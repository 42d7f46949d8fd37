package io.rowferry.cdc.change;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.connectors.StoreException;

/** How a stream spells what it stores, in Kafka and in the replica's ledger. */
public final class ChangeJson {
  private ChangeJson() {}

  public static String write(Object value) {
    return LedgerText.write(value);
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
