package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;

/** What a column's values have in common as numbers of one {@link ValueFormat}. */
final class NumberStatistics {
  /** A double keeps this many, and so does every store's decimal. */
  private static final int SAFE = 15;

  private static final int MOST_BOUNDED = 38;

  private boolean possible = true;
  private boolean grouped;
  private boolean beyondLong;
  private boolean floating;
  private boolean doubles = true;
  private boolean padded;
  private int whole;
  private int leastScale = Integer.MAX_VALUE;
  private int mostScale;

  boolean isPossible() {
    return possible;
  }

  void ruleOut() {
    possible = false;
  }

  /** Digits that {@link NumberText#pointOfPlain} accepts. */
  void addPlain(byte[] data, int from, int point, int to) {
    int before = point - from - (data[from] == '-' ? 1 : 0);
    int scale = Math.max(0, to - point - 1);
    whole = Math.max(whole, before);
    leastScale = Math.min(leastScale, scale);
    mostScale = Math.max(mostScale, scale);
    padded |= scale > 1 && data[to - 1] == '0';
    if (data[from] == '-' && data[from + 1] == '0') {
      floating |= new BigDecimal(new String(data, from, to - from, US_ASCII)).signum() == 0;
    }
    if (before + scale > SAFE) {
      String number = new String(data, from, to - from, US_ASCII);
      doubles = doubles && NumberText.isShortestOfFloat(number, 64);
      beyondLong |= scale == 0 && new BigInteger(number).bitLength() >= Long.SIZE;
    }
  }

  /** A code such as 007, +49 or 12E3 would lose something as a number. */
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

  /** Without any decimal separator, 192.168.100.200 and 555 123 are no numbers. */
  Optional<ValueType> type() {
    if (!possible || (grouped && mostScale == 0)) {
      return Optional.empty();
    }
    boolean ragged = leastScale != mostScale;
    if (doubles && (floating || (ragged && !padded && whole + mostScale > SAFE))) {
      return Optional.of(ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY));
    }
    if (floating) {
      return Optional.of(ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY));
    }
    if (mostScale == 0 && !beyondLong) {
      return Optional.of(ValueType.precise(Kind.INTEGER, 64));
    }
    // 1.10 beside 1.1 may be a version, and one scale would make them equal.
    return Optional.of(
        (ragged && padded) || whole + mostScale > MOST_BOUNDED
            ? ValueType.decimal(0, 0)
            : ValueType.decimal(Math.max(SAFE, whole + mostScale), mostScale));
  }
}
