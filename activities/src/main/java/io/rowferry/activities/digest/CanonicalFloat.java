package io.rowferry.activities.digest;

import com.dynatrace.hash4j.hashing.HashSink;
import com.fasterxml.jackson.core.io.NumberInput;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Hashes the bits of a floating-point number, at the sink's precision. */
final class CanonicalFloat implements CanonicalForm {
  private final ValueType type;
  private final char[] text = new char[64];

  CanonicalFloat(ValueType type) {
    this.type = type;
  }

  @Override
  public void put(byte[] data, int from, int to, HashSink hash) {
    int length = to - from;
    if (length > text.length) {
      CanonicalForm.raw(data, from, to, hash);
      return;
    }
    for (int i = 0; i < length; i++) {
      text[i] = (char) (data[from + i] & 0xff);
    }
    double value;
    try {
      value =
          type.precision() == 32
              ? NumberInput.parseFloat(text, 0, length, true)
              : NumberInput.parseDouble(text, 0, length, true);
    } catch (NumberFormatException notANumber) {
      CanonicalForm.raw(data, from, to, hash);
      return;
    }
    // A column with a scale rounds in binary, so its value may not be the nearest double.
    if (type.scale() >= 0 && Double.isFinite(value)) {
      value = new BigDecimal(value).setScale(type.scale(), RoundingMode.HALF_EVEN).doubleValue();
    }
    hash.putLong(Double.doubleToLongBits(value)).putInt(DOUBLE);
  }
}
