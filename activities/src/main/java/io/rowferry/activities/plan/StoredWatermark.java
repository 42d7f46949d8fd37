package io.rowferry.activities.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.OpenTransactions.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A watermark in the ledger. It is stored as the bare value, or as JSON if it has a candidate.
 *
 * @param value the sink has every row below it; null if no such value is known
 * @param candidate becomes the value in the first run that starts after {@code awaited} have ended
 */
record StoredWatermark(
    @Nullable String value, @Nullable String candidate, List<Transaction> awaited) {
  static final StoredWatermark NONE = at(null);

  private static final int VERSION = 1;
  private static final JsonMapper JSON = new JsonMapper();

  static StoredWatermark at(@Nullable String value) {
    return new StoredWatermark(value, null, List.of());
  }

  static StoredWatermark read(String text) {
    if (!text.startsWith("{")) {
      return at(text);
    }
    JsonNode stored;
    try {
      stored = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw unreadable(e.getOriginalMessage());
    }
    if (stored.path("version").asInt() != VERSION) {
      throw unreadable("it has a newer format");
    }
    List<Transaction> awaited = new ArrayList<>();
    for (JsonNode open : stored.path("awaited")) {
      awaited.add(new Transaction(open.path("id").asText(), open.path("prepared").asBoolean(), ""));
    }
    return new StoredWatermark(
        stored.path("value").textValue(), stored.path("candidate").textValue(), awaited);
  }

  String write() {
    if (value != null && candidate == null) {
      return value;
    }
    ObjectNode stored =
        JSON.createObjectNode()
            .put("version", VERSION)
            .put("value", value)
            .put("candidate", candidate);
    ArrayNode list = stored.putArray("awaited");
    awaited.forEach(open -> list.addObject().put("id", open.id()).put("prepared", open.prepared()));
    return stored.toString();
  }

  private static StoreException unreadable(String reason) {
    return StoreException.permanent(
        "The sink's rowferry_ledger holds a watermark that this version cannot read: " + reason);
  }
}
