package io.rowferry.connectors.change;

import io.rowferry.connectors.StoreException;
import java.util.HexFormat;
import java.util.Map;

/**
 * A place between two transactions of a source's log.
 *
 * @param order sorts, as text, in the log's order
 * @param offset what the reader needs to go on from here
 */
public record LogPosition(String order, Map<String, Object> offset) {
  /** Comes before every place. */
  public static final String START = "";

  /** Comes after every place. */
  public static final String END = "g";

  /** The order of a place that 96 bits can number. */
  public static String order(int high, long low) {
    return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
  }

  public static long low(String order) {
    return HexFormat.fromHexDigitsToLong(order, order.length() - 16, order.length());
  }

  public static int high(String order) {
    return HexFormat.fromHexDigits(order, 0, 8);
  }

  /** Why a stream cannot go on, with what to do about it. */
  public static StoreException lost(String why) {
    return StoreException.permanent(
        "The stream has lost its place in the log: "
            + why
            + ". Changes may be missing, so it does not go on. Start it over from a new snapshot with POST /api/cdc/streams/{name}/reload.");
  }
}
