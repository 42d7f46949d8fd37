package io.rowferry.activities.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;

/** Conversions to binary floating point. */
final class FloatConversions {
  private FloatConversions() {}

  static Conversion toFloat(ValueType from, ValueType to) {
    boolean alike =
        NumberConversions.isFloat(from)
            && from.precision() == 64
            && to.precision() == 64
            && to.scale() < 0
            && !to.has(Trait.UNSIGNED);
    Conversion.Check plain =
        to.has(Trait.ONE_ZERO)
            ? (data, start, end) ->
                NumberConversions.FINITE.passes(data, start, end)
                    && !(data[start] == '-' && data[end - 1] == '0')
            : NumberConversions.FINITE;
    return Conversion.ofText(
        alike ? plain : Conversion.NEVER,
        text -> {
          if (NumberConversions.isSpecial(text)) {
            return NumberConversions.special(text, to);
          }
          double value =
              NumberConversions.isFloat(from)
                  ? parse(text, from.precision())
                  : nearest(
                      NumberConversions.parse(text, from),
                      from.kind() == Kind.FLOAT ? 64 : to.precision());
          if (to.has(Trait.ONE_ZERO) && Double.compare(value, -0.0) == 0) {
            throw new RefusedValue("would lose its sign");
          }
          if (to.precision() == 32 && (float) value != value) {
            throw new RefusedValue("would be rounded to single precision");
          }
          if (to.scale() >= 0
              && new BigDecimal(shortest(value, to.precision())).stripTrailingZeros().scale()
                  > to.scale()) {
            throw new RefusedValue("would be rounded to " + to.scale() + " decimal places");
          }
          // Print as a double even for 32 bits. MySQL parses a double first, and 3.4028235E38 is
          // then too large.
          return shortest(value, 64);
        });
  }

  /** Whether the nearest float equals the number, or is printed as the number. */
  static boolean survives(BigDecimal number, int bits) {
    double value = parse(number.toString(), bits);
    return Double.isFinite(value)
        && (new BigDecimal(shortest(value, bits)).compareTo(number) == 0
            || new BigDecimal(value).compareTo(number) == 0);
  }

  static String shortest(String text, ValueType type) {
    return shortest(parse(text, type.precision()), type.precision());
  }

  /** Not {@code Double.toString}, which before Java 19 may print a digit too many. */
  private static String shortest(double value, int bits) {
    return bits == 32
        ? NumberOutput.toString((float) value, true)
        : NumberOutput.toString(value, true);
  }

  private static double parse(String text, int bits) {
    return bits == 32 ? Float.parseFloat(text) : Double.parseDouble(text);
  }

  private static double nearest(BigDecimal number, int bits) {
    if (!survives(number, bits)) {
      throw new RefusedValue("would be rounded in " + bits + "-bit floating point");
    }
    return parse(number.toString(), bits);
  }
}
