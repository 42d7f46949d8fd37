package io.rowferry.activities.value;

import io.rowferry.connectors.batch.Digits;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** Conversions to booleans, integers and decimals. */
final class NumberConversions {
  /**
   * PostgreSQL's limits, the widest of any store. They also keep {@code 1e999999999} from
   * expanding.
   */
  private static final int MAX_WHOLE_DIGITS = 131_072;

  private static final int MAX_SCALE = 16_383;
  private static final int DOUBLE_DIGITS = 15;
  private static final Pattern TRUE = Pattern.compile("(?i)t(rue)?");
  private static final Pattern FALSE = Pattern.compile("(?i)f(alse)?");
  private static final Pattern SPECIAL = Pattern.compile("(?i)nan|[+-]?inf(inity)?");

  /** In a store's printed numbers, only NaN and the infinities end in a letter. */
  static final Conversion.Check FINITE = (data, from, to) -> data[to - 1] <= '9';

  private NumberConversions() {}

  static Conversion toBoolean(ValueType from) {
    if (from.kind() == Kind.BOOLEAN && !from.has(Trait.LOOSE)) {
      return Conversion.NONE;
    }
    return Conversion.ofText(
        (data, start, end) -> end - start == 1 && (data[start] == '0' || data[start] == '1'),
        text -> {
          BigDecimal number = parse(asDigit(text), from);
          if (number.signum() != 0 && number.compareTo(BigDecimal.ONE) != 0) {
            throw new RefusedValue("is neither true nor false");
          }
          return String.valueOf(number.signum());
        });
  }

  static Conversion toInteger(ValueType from, ValueType to) {
    boolean year = to.has(Trait.YEAR);
    boolean unsigned = to.has(Trait.UNSIGNED);
    boolean narrower =
        from.kind() == Kind.INTEGER
            && from.signedBits() <= to.signedBits()
            && (from.has(Trait.UNSIGNED) || !unsigned);
    if ((narrower || from.kind() == Kind.BOOLEAN) && !year && !from.has(Trait.LOOSE)) {
      return Conversion.NONE;
    }
    BigInteger most = BigInteger.TWO.pow(to.signedBits() - 1).subtract(BigInteger.ONE);
    BigInteger least = unsigned ? BigInteger.ZERO : most.not();
    return Conversion.ofText(
        year || !isPrintedExactly(from)
            ? Conversion.NEVER
            : digits(most.toString().length() - 1, 0, unsigned),
        text -> {
          BigDecimal number = parse(text, from);
          if (number.stripTrailingZeros().scale() > 0) {
            throw new RefusedValue("is not a whole number");
          }
          BigInteger whole = number.toBigInteger();
          if (whole.compareTo(least) < 0 || whole.compareTo(most) > 0) {
            throw new RefusedValue("is outside the range " + least + " to " + most);
          }
          if (year && whole.signum() != 0 && (whole.intValue() < 1901 || whole.intValue() > 2155)) {
            throw new RefusedValue("is not a year from 1901 to 2155");
          }
          return whole.toString();
        });
  }

  static Conversion toDecimal(ValueType from, ValueType to) {
    boolean doubled = to.has(Trait.DOUBLE_BACKED);
    boolean bounded = to.precision() > 0 && !to.has(Trait.LOOSE);
    int wholeDigits = bounded ? to.precision() - to.scale() : MAX_WHOLE_DIGITS;
    int scale = bounded ? to.scale() : MAX_SCALE;
    Conversion.Check fits = digits(wholeDigits, scale, to.has(Trait.UNSIGNED));
    Conversion.Check unchanged =
        doubled
            ? (data, start, end) -> end - start <= DOUBLE_DIGITS && fits.passes(data, start, end)
            : fits;
    return Conversion.ofText(
        scale < 0 || !isPrintedExactly(from) ? Conversion.NEVER : unchanged,
        text -> {
          if (isSpecial(text)) {
            return special(text, to);
          }
          BigDecimal number = parse(text, from);
          BigDecimal shortest = number.stripTrailingZeros();
          if (number.signum() != 0 && shortest.scale() > scale) {
            throw new RefusedValue("would be rounded to " + scale + " decimal places");
          }
          if (number.signum() != 0 && shortest.precision() - shortest.scale() > wholeDigits) {
            throw new RefusedValue("has more than " + wholeDigits + " digits before the point");
          }
          if (number.signum() < 0 && to.has(Trait.UNSIGNED)) {
            throw new RefusedValue("is negative");
          }
          boolean integer =
              shortest.scale() <= 0 && shortest.toBigInteger().bitLength() < Long.SIZE;
          if (doubled && !integer && !FloatConversions.survives(number, 64)) {
            throw new RefusedValue("would be rounded, since the sink keeps it as a double");
          }
          return (doubled || number.scale() > scale ? shortest : number).toPlainString();
        });
  }

  /**
   * Parses a cell. A float is read as its shortest decimal form: 0.1, not 0.1000000000000000055.
   */
  static BigDecimal parse(String text, ValueType from) {
    try {
      if (from.kind() == Kind.BITS) {
        return new BigDecimal(new BigInteger(text, 2));
      }
      if (from.kind() == Kind.BOOLEAN) {
        text = asDigit(text);
      }
      BigDecimal number =
          new BigDecimal(isFloat(from) ? FloatConversions.shortest(text, from) : text);
      if (number.scale() > MAX_SCALE
          || (long) number.precision() - number.scale() > MAX_WHOLE_DIGITS) {
        throw new RefusedValue("has too many digits");
      }
      return number;
    } catch (NumberFormatException e) {
      throw new RefusedValue(isSpecial(text) ? "is not a finite number" : "is not a number");
    }
  }

  /** A store that does not enforce its booleans may hold them as words. */
  static String asDigit(String text) {
    return TRUE.matcher(text).matches() ? "1" : FALSE.matcher(text).matches() ? "0" : text;
  }

  static boolean isSpecial(String text) {
    return SPECIAL.matcher(text).matches();
  }

  /** Returns NaN or an infinity in the batch format. Refuses it if the target cannot hold it. */
  static String special(String text, ValueType to) {
    boolean nan = text.equalsIgnoreCase("nan");
    if (!to.has(nan ? Trait.NAN : Trait.INFINITY)) {
      throw new RefusedValue("is not a finite number");
    }
    return nan ? "NaN" : text.startsWith("-") ? "-Infinity" : "Infinity";
  }

  static boolean isFloat(ValueType type) {
    return type.kind() == Kind.FLOAT && !type.has(Trait.LOOSE);
  }

  private static boolean isPrintedExactly(ValueType from) {
    return from.kind() != Kind.BITS && !isFloat(from);
  }

  /** Accepts plain numbers with at most these many digits before and after the point. */
  private static Conversion.Check digits(int whole, int fraction, boolean unsigned) {
    return (data, from, to) -> {
      int first = from < to && data[from] == '-' && !unsigned ? from + 1 : from;
      int point = Digits.skip(data, first, to);
      if (point == first || point - first > whole) {
        return false;
      }
      return point == to
          || (data[point] == '.'
              && point + 1 < to
              && to - point - 1 <= fraction
              && Digits.skip(data, point + 1, to) == to);
    };
  }
}
