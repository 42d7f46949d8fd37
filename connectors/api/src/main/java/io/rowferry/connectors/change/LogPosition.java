package io.rowferry.connectors.change;

import io.rowferry.connectors.StoreException;
import java.util.HexFormat;
import java.util.Map;

/**
 * A position between two transactions of a source's log.
 *
 * @param order sorts, as text, in the log's order
 * @param offset what the reader needs to resume here
 */
public record LogPosition(String order, Map<String, Object> offset) {
  /** Sorts before every order. */
  public static final String START = "";

  /** Sorts after every order. */
  public static final String END = "g";

  /** The order of a position that fits in 96 bits. */
  public static String order(int high, long low) {
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }

  public static long low(String order) {
    return HexFormat.fromHexDigitsToLong(order, order.length() - 16, order.length());
  }

  public static int high(String order) {
    return HexFormat.fromHexDigits(order, 0, 8);
  }

  /** The error for a stream that cannot resume. */
  public static StoreException lost(String why) {
    return StoreException.permanent(
        "The stream has lost its place in the log: "
            + why
            + ". Changes may be missing, so it does not go on. Start it over from a new snapshot with POST /api/cdc/streams/{name}/reload.");
  }
}
