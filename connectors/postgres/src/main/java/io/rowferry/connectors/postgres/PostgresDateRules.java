package io.rowferry.connectors.postgres;

import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.translation.Arguments;
import io.rowferry.connectors.sql.translation.Calls;
import io.rowferry.connectors.sql.translation.Coercions;
import io.rowferry.connectors.sql.translation.SourceRules;
import io.rowferry.connectors.type.Kind;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The date and time functions of PostgreSQL. */
abstract class PostgresDateRules extends SourceRules {
  private static final Pattern INTERVAL_PART =
      Pattern.compile(
          "\\G ?(?:([-+]?\\d{1,9}) (year|mon|day)s?|([-+]?)(\\d{2,6}):(\\d\\d):(\\d\\d))");
  private static final Pattern FORMAT_PART =
      Pattern.compile("YYYY|MM|DD|HH24|MI|SS|FMMonth|FMDay|[-/:., ]");
  private static final Map<String, String> FORMAT_CODES =
      Map.of(
          "YYYY", "%Y", "MM", "%m", "DD", "%d", "HH24", "%H", "MI", "%M", "SS", "%S", "FMMonth",
          "%B", "FMDay", "%A");

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "now", "current_timestamp", "transaction_timestamp", "statement_timestamp" -> now(call);
      case "localtimestamp" -> Coercions.timestamp(now(call));
      case "current_date" -> Coercions.date(Calls.now(0));
      case "date" -> Coercions.date(call.only());
      case "timezone" -> {
        if (!call.expect(2).constant(0).equalsIgnoreCase("utc")
            || !call.get(1).type().is(Kind.INSTANT)) {
          throw new UnsupportedSqlException(
              "AT TIME ZONE, except to give a timestamp with a time zone in UTC");
        }
        yield Calls.inUtc(call.get(1));
      }
      case "extract" -> Coercions.to(field(call), ExpressionType.decimal(0));
      case "date_part" -> Coercions.to(field(call), ExpressionType.DOUBLE);
      case "date_trunc" ->
          Coercions.to(
              Call.of(
                  Operation.START_OF,
                  ExpressionType.temporal(Kind.TIMESTAMP, 0),
                  local(call.expect(2).get(1)),
                  unit(call.constant(0)).literal()),
              call.get(1).type());
      case "to_char" ->
          Call.of(
              Operation.FORMAT_TIME,
              ExpressionType.text(defaultCollation()),
              local(call.expect(2).get(0)),
              Literal.of(format(call.constant(1))));
      case "+", "-" ->
          call.size() == 2 && call.get(0).type().hasDate()
              ? dateArithmetic(call)
              : super.call(call);
      default -> super.call(call);
    };
  }

  private Expression now(Arguments call) {
    if (!call.name().equals("statement_timestamp")) {
      differs(
          "The current time is the start of the statement on the target, and no longer of the transaction.");
    }
    return Calls.now(call.constantInteger(0, 6));
  }

  /**
   * Skips the round trip of a date through the session's zone, which the catalog prints as a cast.
   */
  private static Expression local(Expression value) {
    boolean wasDate =
        Calls.is(value, Operation.CAST) && value.children().get(0).type().is(Kind.DATE);
    return Coercions.timestamp(wasDate ? value.children().get(0) : value);
  }

  private Expression field(Arguments call) {
    Expression value = call.expect(2).get(1);
    String name = call.constant(0).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "isodow" -> extract(DateField.DAY_OF_WEEK, value);
      case "dow" ->
          Calls.integer(Operation.REMAINDER, extract(DateField.DAY_OF_WEEK, value), Literal.of(7));
      case "doy" -> extract(DateField.DAY_OF_YEAR, value);
      case "year", "quarter", "month", "day", "hour", "minute" -> extract(unit(name), value);
      default -> throw new UnsupportedSqlException("the date field " + name);
    };
  }

  private Expression dateArithmetic(Arguments call) {
    Expression left = call.get(0);
    Expression right = call.get(1);
    int sign = call.name().equals("-") ? -1 : 1;
    if (left.type().is(Kind.DATE) && right.type().is(Kind.DATE) && sign < 0) {
      return Calls.integer(Operation.DAYS_BETWEEN, left, right);
    }
    if (left.type().is(Kind.DATE) && right.type().is(Kind.INTEGER)) {
      return Coercions.date(
          addInterval(
              Coercions.timestamp(left),
              sign < 0 ? Calls.integer(Operation.NEGATE, right) : right,
              DateField.DAY));
    }
    if (!right.type().is(Kind.OTHER) || !(right instanceof Literal)) {
      throw new UnsupportedSqlException("an interval that is not a constant");
    }
    String interval = call.constant(1);
    long months = 0;
    long days = 0;
    long seconds = 0;
    int end = 0;
    for (Matcher part = INTERVAL_PART.matcher(interval); part.find(); end = part.end()) {
      if (part.group(2) == null) {
        seconds =
            (part.group(3).equals("-") ? -1 : 1)
                * (Long.parseLong(part.group(4)) * 3600
                    + Long.parseLong(part.group(5)) * 60
                    + Long.parseLong(part.group(6)));
      } else if (part.group(2).equals("day")) {
        days = Long.parseLong(part.group(1));
      } else {
        months += Long.parseLong(part.group(1)) * (part.group(2).equals("year") ? 12 : 1);
      }
    }
    if (end < interval.length()) {
      throw new UnsupportedSqlException("the interval '" + interval + "'");
    }
    // The server adds the months first, then the days, and then the time.
    Expression sum =
        add(
            add(
                add(Coercions.timestamp(left), sign * months, DateField.MONTH),
                sign * days,
                DateField.DAY),
            sign * seconds,
            DateField.SECOND);
    return left.type().is(Kind.INSTANT) ? instant(sum, left) : sum;
  }

  /** Computes in UTC, which differs from the session's zone only across a change of the clocks. */
  private Expression instant(Expression localSum, Expression start) {
    if (localSum instanceof Call step && step.operation() == Operation.ADD_INTERVAL) {
      if (!DateField.of(step.arguments().get(2)).isTimeOfDay()) {
        differs(
            "Days and months are added in UTC, so the result may differ by an hour across a change of the clocks.");
      }
      return Call.of(
          Operation.ADD_INTERVAL,
          start.type(),
          instant(step.arguments().get(0), start),
          step.arguments().get(1),
          step.arguments().get(2));
    }
    return start;
  }

  private Expression add(Expression timestamp, long amount, DateField unit) {
    return amount == 0 ? timestamp : addInterval(timestamp, Literal.of(amount), unit);
  }

  private static String format(String pattern) {
    if (!FORMAT_PART.matcher(pattern).replaceAll("").isEmpty()
        || pattern.contains("DDD")
        || pattern.contains("SSSS")) {
      throw new UnsupportedSqlException("the date format " + pattern);
    }
    return FORMAT_PART
        .matcher(pattern)
        .replaceAll(part -> FORMAT_CODES.getOrDefault(part.group(), part.group()));
  }
}
