package io.rowferry.connectors.mysql.log;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;

/**
 * Formats a double as MySQL does. That matters wherever the replica keeps it as text or in JSON.
 */
final class BinlogDoubles {
  private static final int MAX_PLAIN_PLACES = 15;

  private BinlogDoubles() {}

  static String text(double value) {
    if (value == 0) {
      return 1 / value < 0 ? "-0" : "0";
    }
    BigDecimal shortest = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    int point = shortest.precision() - shortest.scale();
    if (point > -MAX_PLAIN_PLACES && (point <= MAX_PLAIN_PLACES || shortest.scale() > 0)) {
      return shortest.toPlainString();
    }
    return shortest.movePointLeft(point - 1).stripTrailingZeros().toPlainString()
        + "e"
        + (point - 1);
  }
}
