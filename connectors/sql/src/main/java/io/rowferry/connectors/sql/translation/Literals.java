package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.type.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads constants, and converts them to other types. */
public final class Literals {
  public static final Literal NULL = new Literal(null, ExpressionType.TEXT);

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,3})?");
  private static final Pattern MOMENT =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d)(:\\d\\d(?:\\.(\\d{1,9}))?)?)?(\\+00(?::00)?|Z)?");
  private static final Pattern TIME = Pattern.compile("\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?");

  private Literals() {}

  /** A number with an exponent is a double, and one with a point is a decimal. */
  public static Literal number(String text) {
    if (!NUMBER.matcher(text).matches()) {
      throw new UnsupportedSqlException("the text '" + text + "' as a number");
    }
    BigDecimal number = new BigDecimal(text);
    if (text.contains("e") || text.contains("E")) {
      return new Literal(Double.toString(number.doubleValue()), ExpressionType.DOUBLE);
    }
    boolean integer = !text.contains(".") && number.toBigInteger().bitLength() < Long.SIZE;
    return new Literal(
        number.toPlainString(),
        integer ? ExpressionType.INTEGER : ExpressionType.decimal(number.scale()));
  }

  /** Reads a DATE, or a TIMESTAMP if the text has a time of day. A zone must be UTC. */
  public static Literal moment(String text) {
    Matcher parts = MOMENT.matcher(text);
    if (parts.matches()) {
      String time =
          requireNonNullElse(parts.group(2), "00:00") + requireNonNullElse(parts.group(3), ":00");
      if (isValid(parts.group(1), time)) {
        return parts.group(2) == null
            ? new Literal(parts.group(1), ExpressionType.DATE)
            : new Literal(
                parts.group(1) + " " + time,
                ExpressionType.temporal(
                    parts.group(5) == null ? Kind.TIMESTAMP : Kind.INSTANT,
                    requireNonNullElse(parts.group(4), "").length()));
      }
    }
    throw new UnsupportedSqlException("the text '" + text + "' as a date");
  }

  /** Converts a constant as storing it would. A time without a zone is taken to be in UTC. */
  public static Literal convert(Literal literal, ExpressionType type) {
    String value = literal.value();
    ExpressionType from = literal.type();
    if (value == null) {
      return new Literal(null, type);
    }
    if ((from.is(Kind.BINARY) || from.is(Kind.BITS))
        && (type.isNumber() || type.is(Kind.BOOLEAN) || type.is(Kind.BITS))) {
      value = new BigInteger("0" + value, from.is(Kind.BITS) ? 2 : 16).toString();
    } else if (from.is(Kind.BINARY) && !type.is(Kind.BINARY)) {
      throw unsuitable(value, type);
    }
    String converted =
        switch (type.kind()) {
          case BOOLEAN ->
              switch (value.toLowerCase(Locale.ROOT)) {
                case "1", "t", "true" -> "1";
                case "0", "f", "false" -> "0";
                default -> throw unsuitable(value, type);
              };
          case INTEGER -> whole(value, type).toString();
          case DECIMAL -> decimal(value).toPlainString();
          case FLOAT -> number(value).value();
          case BINARY ->
              from.is(Kind.BINARY)
                  ? value
                  : HexFormat.of().formatHex(value.getBytes(StandardCharsets.UTF_8));
          case BITS ->
              bits(
                  from.is(Kind.TEXT) && value.matches("[01]+")
                      ? new BigInteger(value, 2)
                      : whole(value, type),
                  type);
          case DATE -> requireNonNull(moment(value).value()).substring(0, "2000-01-01".length());
          case TIMESTAMP, INSTANT -> {
            Literal moment = moment(value);
            yield moment.value() + (moment.type().is(Kind.DATE) ? " 00:00:00" : "");
          }
          case TIME -> {
            if (!TIME.matcher(value).matches()) {
              throw unsuitable(value, type);
            }
            yield value;
          }
          case UUID -> value.toLowerCase(Locale.ROOT);
          case TEXT, JSON, OTHER -> value;
        };
    return new Literal(converted, type);
  }

  public static boolean isNull(Expression expression) {
    return expression instanceof Literal literal && literal.value() == null;
  }

  /** The value of an integer constant. */
  public static Optional<Long> integer(Expression expression) {
    return expression instanceof Literal literal && literal.type().is(Kind.INTEGER)
        ? Optional.ofNullable(literal.value())
            .filter(value -> value.matches("-?\\d{1,18}"))
            .map(Long::valueOf)
        : Optional.empty();
  }

  /** The value of an argument that must be a constant. {@code role} names it in the refusal. */
  public static String constant(Expression expression, String role) {
    if (expression instanceof Literal literal && literal.value() != null) {
      return literal.value();
    }
    throw new UnsupportedSqlException(role + " that is not a constant");
  }

  /** The value of an argument that must be a constant whole number. */
  public static int constantInteger(Expression expression, String role) {
    return integer(expression)
        .filter(value -> Math.abs(value) <= Integer.MAX_VALUE)
        .orElseThrow(() -> new UnsupportedSqlException(role + " that is not a constant integer"))
        .intValue();
  }

  private static boolean isValid(String date, String time) {
    try {
      return LocalDateTime.parse(date + "T" + time).getYear() > 0;
    } catch (DateTimeException invalid) {
      return false;
    }
  }

  private static BigDecimal decimal(String value) {
    return new BigDecimal(requireNonNull(number(value).value()));
  }

  private static BigInteger whole(String value, ExpressionType type) {
    BigDecimal number = decimal(value).stripTrailingZeros();
    if (number.scale() > 0) {
      throw unsuitable(value, type);
    }
    return number.toBigInteger();
  }

  private static String bits(BigInteger number, ExpressionType type) {
    String digits = number.toString(2);
    return "0".repeat((int) Math.max(0, type.value().length() - digits.length())) + digits;
  }

  private static UnsupportedSqlException unsuitable(String value, ExpressionType type) {
    return new UnsupportedSqlException(
        "the constant '" + value + "' as " + Coercions.describe(type));
  }
}
