package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNull;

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
import io.rowferry.connectors.sql.translation.Literals;
import io.rowferry.connectors.sql.translation.SourceRules;
import io.rowferry.connectors.type.Kind;
import java.util.Locale;
import java.util.Map;

/** The date and time functions of MySQL and MariaDB. */
abstract class MySqlDateRules extends SourceRules {
  private static final Map<String, String> FORMAT_CODES =
      Map.of(
          "%Y",
          "%Y",
          "%m",
          "%m",
          "%d",
          "%d",
          "%H",
          "%H",
          "%i",
          "%M",
          "%s",
          "%S",
          "%S",
          "%S",
          "%T",
          "%H:%M:%S",
          "%M",
          "%B",
          "%W",
          "%A");
  private static final Map<String, Long> MICROSECONDS =
      Map.of(
          "second",
          1_000_000L,
          "minute",
          60_000_000L,
          "hour",
          3_600_000_000L,
          "day",
          86_400_000_000L,
          "week",
          604_800_000_000L);
  private static final Map<String, Long> MONTHS = Map.of("month", 1L, "quarter", 3L, "year", 12L);
  private static final Literal EPOCH = Literals.moment("1970-01-01");

  /** What TO_DAYS gives for {@link #EPOCH}. */
  private static final int EPOCH_DAYS = 719_528;

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "now", "current_timestamp" -> Calls.localNow(call.constantInteger(0, 0));
      case "curdate", "current_date" -> Coercions.date(Calls.localNow(0));
      case "curtime", "current_time" ->
          Calls.cast(
              Calls.localNow(call.constantInteger(0, 0)),
              ExpressionType.temporal(Kind.TIME, call.constantInteger(0, 0)));
      case "utc_timestamp" -> Calls.inUtc(Calls.now(call.constantInteger(0, 0)));
      case "year", "quarter", "month", "hour", "minute", "second" ->
          extract(unit(call.name()), call.only());
      case "extract" -> extract(unit(call.constant(0)), call.get(1));
      case "dayofmonth" -> extract(DateField.DAY, call.only());
      case "dayofyear" -> extract(DateField.DAY_OF_YEAR, call.only());
      case "weekday" -> Calls.plus(extract(DateField.DAY_OF_WEEK, call.only()), -1);
      case "dayofweek" ->
          Calls.plus(
              Calls.integer(
                  Operation.REMAINDER, extract(DateField.DAY_OF_WEEK, call.only()), Literal.of(7)),
              1);
      case "monthname" -> formatTime(Coercions.timestamp(call.only()), "%M", FORMAT_CODES);
      case "dayname" -> formatTime(Coercions.timestamp(call.only()), "%W", FORMAT_CODES);
      case "date_format" ->
          formatTime(Coercions.timestamp(call.expect(2).get(0)), call.constant(1), FORMAT_CODES);
      case "to_days" ->
          Calls.plus(
              Calls.integer(Operation.DAYS_BETWEEN, Coercions.date(call.only()), EPOCH),
              EPOCH_DAYS);
      case "last_day" ->
          Coercions.date(
              addInterval(
                  addInterval(
                      startOf(DateField.MONTH, Coercions.timestamp(call.only())),
                      Literal.of(1),
                      DateField.MONTH),
                  Literal.of(-1),
                  DateField.DAY));
      // An interval has no type of its own. It waits in an unfinished call for its + or -.
      case "interval" ->
          new Call(Operation.ADD_INTERVAL, call.expect(2).all(), ExpressionType.of(Kind.OTHER));
      case "+", "-" ->
          call.size() == 2
                  && Calls.is(call.get(1), Operation.ADD_INTERVAL)
                  && call.get(1).type().is(Kind.OTHER)
              ? interval(call)
              : super.call(call);
      case "timestampdiff" ->
          difference(
              call.expect(3).constant(0).toLowerCase(Locale.ROOT),
              Coercions.timestamp(call.get(1)),
              Coercions.timestamp(call.get(2)));
      case "unix_timestamp" -> unixTimestamp(call);
      default -> super.call(call);
    };
  }

  /** A date stays a date unless the unit is a time of day. */
  private Expression interval(Arguments call) {
    Expression start =
        call.get(0) instanceof Literal ? Literals.moment(call.constant(0)) : call.get(0);
    Arguments interval = new Arguments("INTERVAL", call.get(1).children());
    boolean weeks = interval.constant(1).equalsIgnoreCase("week");
    DateField unit = weeks ? DateField.DAY : unit(interval.constant(1));
    long factor = (weeks ? 7 : 1) * (call.name().equals("-") ? -1L : 1L);
    Expression amount =
        factor == 1
            ? interval.get(0)
            : Calls.integer(Operation.MULTIPLY, interval.integer(0), Literal.of(factor));
    Expression sum = addInterval(Coercions.timestamp(start), amount, unit);
    return start.type().is(Kind.DATE) && !unit.isTimeOfDay() ? Coercions.date(sum) : sum;
  }

  /** Counts complete units. A month is complete once the same day and time of day are reached. */
  private Expression difference(String unit, Expression from, Expression to) {
    Long length = MICROSECONDS.get(unit);
    if (length != null) {
      return Calls.integer(
          Operation.INTEGER_DIVIDE,
          Calls.integer(Operation.MICROSECONDS_BETWEEN, to, from),
          Literal.of(length));
    }
    Long months = MONTHS.get(unit);
    if (months == null) {
      throw new UnsupportedSqlException("the unit " + unit);
    }
    // Giving each month 32 days makes the whole quotient count only the complete months.
    long month = 32 * requireNonNull(MICROSECONDS.get("day"));
    return Calls.integer(
        Operation.INTEGER_DIVIDE,
        Calls.integer(Operation.SUBTRACT, inEvenMonths(to, month), inEvenMonths(from, month)),
        Literal.of(month * months));
  }

  private Expression inEvenMonths(Expression timestamp, long month) {
    Expression months =
        Calls.integer(
            Operation.ADD,
            Calls.integer(Operation.MULTIPLY, extract(DateField.YEAR, timestamp), Literal.of(12)),
            extract(DateField.MONTH, timestamp));
    return Calls.integer(
        Operation.ADD,
        Calls.integer(Operation.MULTIPLY, months, Literal.of(month)),
        Calls.integer(
            Operation.MICROSECONDS_BETWEEN, timestamp, startOf(DateField.MONTH, timestamp)));
  }

  private static Expression unixTimestamp(Arguments call) {
    Expression instant =
        call.size() == 0
            ? Calls.now(0)
            : Coercions.to(
                call.only(), ExpressionType.temporal(Kind.INSTANT, call.only().type().scale()));
    if (instant.type().scale() > 0 || Calls.is(instant, Operation.CAST)) {
      throw new UnsupportedSqlException(
          "unix_timestamp of anything but a TIMESTAMP in whole seconds");
    }
    return Calls.integer(
        Operation.INTEGER_DIVIDE,
        Calls.integer(
            Operation.MICROSECONDS_BETWEEN, Calls.inUtc(instant), Coercions.timestamp(EPOCH)),
        Literal.of(1_000_000));
  }

  private static Expression startOf(DateField period, Expression timestamp) {
    return Call.of(
        Operation.START_OF,
        ExpressionType.temporal(Kind.TIMESTAMP, 0),
        timestamp,
        period.literal());
  }
}
