package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import org.postgresql.util.ByteConverter;

/**
 * Decodes the binary format of {@code numeric}. It consists of 16-bit numbers: the count of groups,
 * the first group's power of 10,000, the sign, the scale, and then groups of four decimal digits.
 * The driver's decoder would allocate a BigDecimal for each value.
 */
final class BinaryNumeric {
  static final long DOES_NOT_FIT = Long.MIN_VALUE;

  private static final int WEIGHT = 2;
  private static final int SIGN = 4;
  private static final int SCALE = 6;
  private static final int GROUPS = 8;
  private static final int GROUP_DIGITS = 4;

  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xc000;
  private static final int INFINITY = 0xd000;

  private BinaryNumeric() {}

  /** Returns the value times ten to the power of the scale. The precision is at most 18. */
  static long unscaled(byte[] data, int at, int precision, int scale) {
    int sign = unsigned(data, at + SIGN);
    if (sign > NEGATIVE || unsigned(data, at + SCALE) != scale) {
      return DOES_NOT_FIT;
    }
    long value = 0;
    int power = GROUP_DIGITS * ByteConverter.int2(data, at + WEIGHT) + scale;
    for (int group = 0, count = unsigned(data, at); group < count; group++) {
      int digits = unsigned(data, at + GROUPS + 2 * group);
      if (power < 0) {
        // Only the last group can reach beyond the scale, and it has zeros there.
        value += digits / (int) CellParser.tenTo(-power);
      } else if (power < precision && digits < CellParser.tenTo(precision - power)) {
        value += digits * CellParser.tenTo(power);
      } else {
        return DOES_NOT_FIT;
      }
      power -= GROUP_DIGITS;
    }
    return sign == NEGATIVE ? -value : value;
  }

  /** Adds the text that the server would print. */
  static void addAsText(RowBatch batch, byte[] data, int at) {
    int sign = unsigned(data, at + SIGN);
    if (sign > NEGATIVE) {
      batch.addText(sign == NAN ? "NaN" : sign == INFINITY ? "Infinity" : "-Infinity");
      return;
    }
    int scale = unsigned(data, at + SCALE);
    int weight = ByteConverter.int2(data, at + WEIGHT);
    int wholeGroups = Math.max(weight, 0) + 1;
    byte[] out = batch.reserve(2 + GROUP_DIGITS * (wholeGroups + 1) + scale);
    int start = batch.sizeInBytes();
    int end = start;
    if (sign == NEGATIVE) {
      out[end++] = '-';
    }
    int first = group(data, at, weight - wholeGroups + 1);
    end = print(out, end, first, first < 10 ? 1 : first < 100 ? 2 : first < 1000 ? 3 : 4);
    for (int group = 1; group < wholeGroups; group++) {
      end = print(out, end, group(data, at, group), GROUP_DIGITS);
    }
    if (scale > 0) {
      out[end++] = '.';
      for (int place = 0; place < scale; place += GROUP_DIGITS) {
        print(out, end + place, group(data, at, weight + 1 + place / GROUP_DIGITS), GROUP_DIGITS);
      }
      end += scale;
    }
    batch.addWritten(end - start);
  }

  /** The server leaves out leading and trailing groups of zeros. */
  private static int group(byte[] data, int at, int index) {
    return index >= 0 && index < unsigned(data, at) ? unsigned(data, at + GROUPS + 2 * index) : 0;
  }

  private static int print(byte[] out, int start, int group, int digits) {
    int rest = group;
    for (int at = start + digits - 1; at >= start; at--) {
      out[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    return start + digits;
  }

  private static int unsigned(byte[] data, int at) {
    return Short.toUnsignedInt(ByteConverter.int2(data, at));
  }
}
