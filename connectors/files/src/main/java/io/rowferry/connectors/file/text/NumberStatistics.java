package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;

/**
 * Tracks the precision and scale of a column's values when read in one {@link ValueFormat}, and
 * chooses a numeric type.
 */
final class NumberStatistics {
  /** The number of digits that a double, and every store's decimal, can keep. */
  private static final int SAFE_DIGITS = 15;

  private static final int MAX_BOUNDED_DIGITS = 38;

  private boolean possible = true;
  private boolean grouped;
  private boolean beyondLong;
  private boolean floating;
  private boolean doubles = true;
  private boolean padded;
  private int whole;
  private int minScale = Integer.MAX_VALUE;
  private int maxScale;

  boolean isPossible() {
    return possible;
  }

  void ruleOut() {
    possible = false;
  }

  /** Adds a number that {@link NumberText#pointOfPlain} accepts. */
  void addPlain(byte[] data, int from, int point, int to) {
    int before = point - from - (data[from] == '-' ? 1 : 0);
    int scale = Math.max(0, to - point - 1);
    whole = Math.max(whole, before);
    minScale = Math.min(minScale, scale);
    maxScale = Math.max(maxScale, scale);
    padded |= scale > 1 && data[to - 1] == '0';
    if (data[from] == '-' && data[from + 1] == '0') {
      floating |= new BigDecimal(new String(data, from, to - from, US_ASCII)).signum() == 0;
    }
    if (before + scale > SAFE_DIGITS) {
      String number = new String(data, from, to - from, US_ASCII);
      doubles = doubles && NumberText.isShortestOfFloat(number, 64);
      beyondLong |= scale == 0 && new BigInteger(number).bitLength() >= Long.SIZE;
    }
  }

  /**
   * Rules out a numeric type for codes such as 007, +49 or 12E3, which would lose information as
   * numbers.
   */
  void add(NumberText.Parts number) {
    String exponent = number.exponent();
    byte[] plain = number.text().replace(exponent, "").getBytes(US_ASCII);
    int point = NumberText.pointOfPlain(plain, 0, plain.length);
    boolean code = exponent.matches(".\\d+") && number.fraction().isEmpty();
    if (point < 0 || code || number.sign().equals("+")) {
      ruleOut();
    } else if (exponent.isEmpty()) {
      addPlain(plain, 0, point, plain.length);
    } else {
      floating = true;
      doubles = doubles && NumberText.isShortestOfFloat(number.text(), 64);
    }
    grouped |= number.grouped();
  }

  void addSpecial() {
    floating = true;
  }

  /**
   * Grouped digits count as numbers only if some value has decimals. So 192.168.100.200 and 555 123
   * stay text.
   */
  Optional<ValueType> type() {
    if (!possible || (grouped && maxScale == 0)) {
      return Optional.empty();
    }
    boolean mixedScales = minScale != maxScale;
    if (doubles && (floating || (mixedScales && !padded && whole + maxScale > SAFE_DIGITS))) {
      return Optional.of(ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY));
    }
    if (floating) {
      return Optional.of(ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY));
    }
    if (maxScale == 0 && !beyondLong) {
      return Optional.of(ValueType.precise(Kind.INTEGER, 64));
    }
    // 1.10 and 1.1 may be different versions, and a fixed scale would make them equal.
    return Optional.of(
        (mixedScales && padded) || whole + maxScale > MAX_BOUNDED_DIGITS
            ? ValueType.decimal(0, 0)
            : ValueType.decimal(Math.max(SAFE_DIGITS, whole + maxScale), maxScale));
  }
}
