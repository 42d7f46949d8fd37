package io.rowferry.connectors.file.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.batch.Digits;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses numbers in common written forms. */
final class NumberText {
  static final String AMBIGUOUS =
      "may have a decimal separator or a thousands separator; give the parameter "
          + TextSettings.DECIMAL
          + "=point or comma";

  private static final Pattern WITH_POINT = pattern(",", "\\.");
  private static final Pattern WITH_COMMA = pattern(".", ",");

  private NumberText() {}

  /**
   * The parts of a number.
   *
   * @param fraction includes its point, or is empty
   * @param exponent includes its letter, or is empty
   */
  record Parts(String sign, String whole, String fraction, String exponent, boolean grouped) {
    String text() {
      return (sign.isEmpty() || sign.equals("+") ? "" : "-") + whole + fraction + exponent;
    }
  }

  private static Pattern pattern(String grouper, String mark) {
    return Pattern.compile(
        ("([-+\u2212]?)(?=%2$s?\\d)(?:([1-9]\\d{0,2}(?:[%1$s'\u2019 \u00a0\u202f]\\d{3}){1,20})|(\\d*+))"
                + "(?:%2$s(\\d*+))?([eE][-+]?\\d{1,4})?")
            .formatted(grouper, mark));
  }

  /**
   * Finds the decimal point of a number that is in a row batch's format, with no leading zeros.
   * Returns {@code to} if there is no point, and -1 if the text is not such a number.
   */
  static int pointOfPlain(byte[] data, int from, int to) {
    int first = from < to && data[from] == '-' ? from + 1 : from;
    int point = Digits.skip(data, first, to);
    if (point == first || (data[first] == '0' && point > first + 1)) {
      return -1;
    }
    return point == to
            || (data[point] == '.' && point + 1 < to && Digits.skip(data, point + 1, to) == to)
        ? point
        : -1;
  }

  static Optional<Parts> parse(String text, ValueFormat valueFormat) {
    Matcher parts = (valueFormat == ValueFormat.COMMA ? WITH_COMMA : WITH_POINT).matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    boolean grouped = parts.group(2) != null;
    return Optional.of(
        new Parts(
            parts.group(1),
            grouped ? parts.group(2).replaceAll("\\D", "") : parts.group(3),
            parts.group(4) == null ? "" : "." + parts.group(4),
            requireNonNullElse(parts.group(5), ""),
            grouped));
  }

  /**
   * Returns a text that {@link BigDecimal} can parse, or NaN or an infinity in a row batch's
   * format.
   */
  static String read(String text, ValueFormat valueFormat) {
    Optional<Parts> parts = parse(text, valueFormat);
    if (parts.isPresent()) {
      boolean ambiguous =
          valueFormat == ValueFormat.UNKNOWN_SEPARATOR
              || (valueFormat == ValueFormat.UNSPECIFIED && text.contains(","));
      if (ambiguous && !parse(text, ValueFormat.COMMA).or(() -> parts).equals(parts)) {
        throw new InvalidFieldException(AMBIGUOUS);
      }
      return parts.get().text();
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      case "true" -> "1";
      case "false" -> "0";
      default ->
          throw new InvalidFieldException(
              parse(text, valueFormat == ValueFormat.COMMA ? ValueFormat.POINT : ValueFormat.COMMA)
                      .isPresent()
                  ? "is not a number with a decimal "
                      + (valueFormat == ValueFormat.COMMA ? "comma" : "point")
                      + "; see the parameter "
                      + TextSettings.DECIMAL
                  : "is not a number");
    };
  }

  static boolean isSpecial(String number) {
    return number.equals("NaN") || number.endsWith("Infinity");
  }

  /** Whether the nearest float prints as exactly this number. */
  static boolean isShortestOfFloat(String number, int bits) {
    double value = nearest(number, bits);
    return Double.isFinite(value)
        && new BigDecimal(
                    bits == 32
                        ? NumberOutput.toString((float) value, true)
                        : NumberOutput.toString(value, true))
                .compareTo(new BigDecimal(number))
            == 0;
  }

  /**
   * Like {@link #isShortestOfFloat}, but also accepts a float printed with more or fewer digits, as
   * by %.17g.
   */
  static boolean isFloat(String number, int bits) {
    double value = nearest(number, bits);
    BigDecimal meant = new BigDecimal(number);
    return isShortestOfFloat(number, bits)
        || (Double.isFinite(value)
            && new BigDecimal(value).round(new MathContext(meant.precision())).compareTo(meant)
                == 0);
  }

  private static double nearest(String number, int bits) {
    return bits == 32 ? Float.parseFloat(number) : Double.parseDouble(number);
  }
}
