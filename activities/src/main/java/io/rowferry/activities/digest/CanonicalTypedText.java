package io.rowferry.activities.digest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dynatrace.hash4j.hashing.HashSink;
import io.rowferry.activities.value.Conversion;
import io.rowferry.activities.value.RefusedValue;
import io.rowferry.connectors.type.ValueType;
import java.util.Arrays;

/**
 * Hashes a date, boolean or UUID that the sink stores as free text, which another program may have
 * written in another format.
 */
final class CanonicalTypedText implements CanonicalForm {
  private final Conversion conversion;
  private final CanonicalForm strict;

  /** The usual format. 9 stands for a digit, and f for a hexadecimal digit. */
  private final byte[] usual;

  private final int shortest;

  CanonicalTypedText(ValueType type, CanonicalForm strict) {
    this.conversion = Conversion.between(type, type).orElseThrow();
    this.strict = strict;
    String pattern =
        switch (type.kind()) {
          case BOOLEAN -> "9";
          case UUID -> "ffffffff-ffff-ffff-ffff-ffffffffffff";
          case DATE -> "9999-99-99";
          case TIME -> "99:99:99.999999999";
          default -> "9999-99-99 99:99:99.999999999";
        };
    this.usual = pattern.getBytes(US_ASCII);
    this.shortest = pattern.contains(".") ? pattern.indexOf('.') : pattern.length();
  }

  @Override
  public void put(byte[] data, int from, int to, HashSink hash) {
    if (isUsual(data, from, to)) {
      strict.put(data, from, to, hash);
      return;
    }
    try {
      byte[] reformatted = conversion.exact().apply(Arrays.copyOfRange(data, from, to));
      strict.put(reformatted, 0, reformatted.length, hash);
    } catch (RefusedValue noValueOfTheType) {
      CanonicalForm.raw(data, from, to, hash);
    }
  }

  private boolean isUsual(byte[] data, int from, int to) {
    if (to - from < shortest || to - from > usual.length) {
      return false;
    }
    for (int i = from; i < to; i++) {
      byte wanted = usual[i - from];
      boolean digit = data[i] >= '0' && data[i] <= '9';
      boolean fits =
          wanted == '9'
              ? digit
              : wanted == 'f' ? digit || (data[i] >= 'a' && data[i] <= 'f') : data[i] == wanted;
      if (!fits) {
        return false;
      }
    }
    return true;
  }
}
