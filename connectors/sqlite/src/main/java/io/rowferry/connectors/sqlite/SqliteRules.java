package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.translation.Arguments;
import io.rowferry.connectors.sql.translation.Calls;
import io.rowferry.connectors.sql.translation.Coercions;
import io.rowferry.connectors.sql.translation.Literals;
import io.rowferry.connectors.sql.translation.MaskedSql;
import io.rowferry.connectors.sql.translation.Patterns;
import io.rowferry.connectors.sql.translation.SourceRules;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What operators and functions mean in SQLite, for values that have their columns' declared types.
 */
final class SqliteRules extends SourceRules {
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
          "%M",
          "%M",
          "%S",
          "%S",
          "%F",
          "%Y-%m-%d",
          "%T",
          "%H:%M:%S",
          "%%",
          "%%");
  private static final Pattern MODIFIER =
      Pattern.compile("([-+]?\\d{1,9}) (day|hour|minute|second)s?|start of (year|month|day)");

  private final ToIntFunction<ColumnReference> storedLength;

  /**
   * {@code storedLength} gives the length of the texts in a column of timestamps, or 0 if it is
   * unknown.
   */
  SqliteRules(ToIntFunction<ColumnReference> storedLength) {
    this.storedLength = storedLength;
  }

  @Override
  protected MaskedSql.Quoting quoting() {
    return MaskedSql.Quoting.BRACKETS;
  }

  @Override
  protected void prepare(MaskedSql sql) {
    sql.replace("==", "=");
    sql.replace("\\bx('s\\d+')", bytes -> "0x" + sql.unmask(bytes.group(1)));
    sql.replace(
        "\\bIS\\s++(NOT\\s++)?+(?!NULL\\b|TRUE\\b|FALSE\\b|DISTINCT\\b)",
        is -> is.group(1) == null ? "IS NOT DISTINCT FROM " : "IS DISTINCT FROM ");
    // The parser does not know GLOB, and SQLite has no ILIKE.
    sql.replace("\\bGLOB\\b", "ILIKE");
    sql.replace("\\b(date|time|datetime)\\s*\\((?!\\s*\\d)", call -> sql.name(call.group(1)) + "(");
  }

  @Override
  protected boolean readsUnknownNameAsString() {
    return true;
  }

  @Override
  protected Expression collate(Expression text, String collation) {
    return collation.matches("(?i)binary|nocase|rtrim")
        ? Call.of(Operation.COLLATE, ExpressionType.text(SqliteCollations.of(collation)), text)
        : super.collate(text, collation);
  }

  @Override
  protected Collation strongest(List<Collation> collations) {
    return collations.get(0);
  }

  /** Only a bare column or a COLLATE clause gives a comparison its collation. */
  @Override
  protected ExpressionType textType(List<Expression> texts) {
    return super.textType(
        texts.stream()
            .filter(text -> text instanceof ColumnReference || Calls.is(text, Operation.COLLATE))
            .toList());
  }

  @Override
  protected ExpressionType textResult(List<Expression> texts) {
    return ExpressionType.TEXT;
  }

  @Override
  protected List<Expression> comparable(List<Expression> values) {
    if (values.stream()
        .anyMatch(value -> value.type().is(Kind.TIMESTAMP) || value.type().is(Kind.INSTANT))) {
      differs(
          "The source compares timestamps as texts, so the result may differ where two are written in different formats.");
    }
    // A TEXT column turns an integer constant into a text.
    boolean textColumn =
        values.stream()
            .anyMatch(
                value ->
                    value instanceof ColumnReference
                        && value.type().is(Kind.TEXT)
                        && !value.type().value().has(Trait.UNTYPED)
                        && !value.type().value().has(Trait.NUMERIC_AFFINITY));
    boolean noAffinity =
        values.stream()
            .noneMatch(
                value -> value instanceof ColumnReference || Calls.is(value, Operation.CAST));
    if (noAffinity
        && values.stream().anyMatch(value -> value.type().isNumber())
        && values.stream()
            .anyMatch(value -> value.type().is(Kind.TEXT) && !Literals.isNull(value))) {
      throw Coercions.mismatch(ExpressionType.TEXT, ExpressionType.INTEGER);
    }
    return super.comparable(
        values.stream()
            .map(value -> textColumn && Literals.integer(value).isPresent() ? text(value) : value)
            .toList());
  }

  /** A number with a fraction is always a double. */
  @Override
  protected List<Expression> numbers(Arguments call) {
    return super.numbers(
        new Arguments(call.name(), call.all().stream().map(SqliteRules::computed).toList()));
  }

  /** A decimal is printed as the double that holds it, so it has no fixed form. */
  @Override
  protected Expression text(Expression value) {
    if (value.type().is(Kind.DECIMAL)) {
      throw Coercions.mismatch(ExpressionType.DOUBLE, ExpressionType.TEXT);
    }
    if (value.type().is(Kind.TIMESTAMP) && value.type().scale() == 0) {
      return Calls.cast(value, ExpressionType.TEXT);
    }
    return super.text(value.type().is(Kind.BOOLEAN) ? Coercions.integer(value) : value);
  }

  /** The current time is a text in UTC, whatever column it goes into. */
  @Override
  protected Expression assign(Expression value, ExpressionType column) {
    return column.is(Kind.INSTANT) && Calls.is(value, Operation.IN_UTC)
        ? value.children().get(0)
        : super.assign(value, column);
  }

  @Override
  protected Expression cast(Expression value, TypeName name) {
    ValueType type = SqliteTypes.parse(name.name());
    if (type.kind() == Kind.INTEGER) {
      if (Calls.is(value, Operation.FORMAT_TIME)
          && Literals.constant(value.children().get(1), "a format").matches("(%[YmdHMS])+")) {
        return Calls.cast(value, ExpressionType.INTEGER);
      }
      boolean fraction = value.type().is(Kind.FLOAT) || value.type().is(Kind.DECIMAL);
      return fraction
          ? Calls.cast(
              Call.of(Operation.TRUNCATE, ExpressionType.DOUBLE, computed(value), Literal.of(0)),
              ExpressionType.INTEGER)
          : convert(value, ExpressionType.INTEGER);
    }
    if (type.kind() == Kind.FLOAT) {
      return convert(value, ExpressionType.DOUBLE);
    }
    if (type.kind() == Kind.TEXT && !type.has(Trait.NUMERIC_AFFINITY) && !type.has(Trait.UNTYPED)) {
      return text(value);
    }
    throw new UnsupportedSqlException("a cast to " + name.name());
  }

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "<", "<=", ">", ">=" -> super.call(new Arguments(textOrder(call), call.all()));
      case "/" -> {
        // A NUMERIC column stores 7.0 as the integer 7, which then divides as an integer.
        if (call.all().stream().noneMatch(SqliteRules::isAlwaysReal)
            && !numbers(call).get(0).type().is(Kind.INTEGER)) {
          throw new UnsupportedSqlException(
              "the division of a NUMERIC column, which drops the fraction only when both values are whole");
        }
        yield division(
            numbers(call).get(0).type().is(Kind.INTEGER)
                ? Operation.INTEGER_DIVIDE
                : Operation.DIVIDE,
            numbers(call),
            true);
      }
      case "%" -> division(Operation.REMAINDER, numbers(call), true);
      case "&" -> Calls.integer(Operation.BIT_AND, call.integer(0), call.integer(1));
      case "round" -> {
        int scale = Math.max(0, call.expect(1, 2).constantInteger(1, 0));
        if (scale > 0) {
          differs(
              "A double that lies within its last digit of a half may be rounded the other way on the target.");
        }
        yield Calls.cast(
            convert(
                Coercions.to(call.number(0), ExpressionType.DOUBLE), ExpressionType.decimal(scale)),
            ExpressionType.DOUBLE);
      }
      case "ifnull" -> oneOf(Operation.COALESCE, call.expect(2).all());
      case "iif", "if" -> choose(call.expect(3).all());
      case "max" -> oneOf(Operation.GREATEST, call.all());
      case "min" -> oneOf(Operation.LEAST, call.all());
      case "||" -> concat(Operation.CONCAT, call.all());
      case "concat" ->
          concat(
              Operation.CONCAT,
              call.all().stream().map(value -> Calls.orEmpty(text(value))).toList());
      case "like" ->
          like(
              call.get(0),
              call.get(1),
              call.size() == 3 ? call.constant(2) : Patterns.NO_ESCAPE,
              SqliteCollations.NOCASE);
      case "ilike" ->
          Calls.test(
              Operation.MATCHES,
              exact(call.expect(2).get(0)),
              Literal.of(Patterns.wildcards(call.constant(1), '*', '?')));
      case "lower" -> textual(Operation.LOWER_ASCII, call.only());
      case "upper" -> textual(Operation.UPPER_ASCII, call.only());
      case "length" ->
          call.only().type().is(Kind.BINARY)
              ? Calls.integer(Operation.BYTE_LENGTH, call.only())
              : Calls.integer(Operation.CHARACTER_LENGTH, text(call.only()));
      case "substr", "substring" -> substring(call.expect(2, 3));
      case "instr" ->
          Calls.integer(Operation.POSITION, exact(call.expect(2).get(0)), exact(call.get(1)));
      case "trim" -> trim(Operation.TRIM, call);
      case "ltrim" -> trim(Operation.TRIM_LEADING, call);
      case "rtrim" -> trim(Operation.TRIM_TRAILING, call);
      case "replace" ->
          textual(Operation.REPLACE, call.expect(3).get(0), text(call.get(1)), text(call.get(2)));
      case "json_valid" -> Calls.test(Operation.IS_JSON, text(call.only()));
      case "current_timestamp" -> Calls.inUtc(Calls.now(0));
      case "current_date" -> Coercions.date(Calls.inUtc(Calls.now(0)));
      case "date" -> Coercions.date(moment(call.all()));
      case "datetime" -> wholeSeconds(moment(call.all()));
      case "unixepoch" -> epoch(moment(call.all()));
      case "strftime" -> {
        Expression moment = moment(call.expect(1, Integer.MAX_VALUE).all().subList(1, call.size()));
        yield call.constant(0).equals("%s")
            ? text(epoch(moment))
            : formatTime(moment, call.constant(0), FORMAT_CODES);
      }
      default -> super.call(call);
    };
  }

  @Override
  protected Expression aggregate(Arguments call, AggregateBuilder build) {
    return switch (call.name()) {
      case "sum" -> super.aggregate(new Arguments("sum", List.of(computed(call.only()))), build);
      case "avg" ->
          build.of(
              AggregateFunction.AVERAGE,
              ExpressionType.DOUBLE,
              List.of(Coercions.to(call.number(0), ExpressionType.DOUBLE)));
      case "total" ->
          oneOf(
              Operation.COALESCE,
              List.of(
                  build.of(
                      AggregateFunction.SUM,
                      ExpressionType.DOUBLE,
                      List.of(Coercions.to(call.number(0), ExpressionType.DOUBLE))),
                  Literal.of(0)));
      case "group_concat", "string_agg" ->
          build.of(
              AggregateFunction.LIST,
              ExpressionType.TEXT,
              List.of(
                  text(call.expect(1, 2).get(0)),
                  Literal.of(call.size() == 2 ? call.constant(1) : ",")));
      default -> super.aggregate(call, build);
    };
  }

  /**
   * Timestamps are compared as texts. Of two texts for the same time, such as {@code 2024-01-31}
   * and {@code 2024-01-31 00:00:00}, the longer is the greater. Returns the operator that agrees
   * with that.
   */
  private String textOrder(Arguments call) {
    if (call.all().stream().noneMatch(value -> value.type().hasDate())) {
      return call.name();
    }
    int left = textLength(call.get(0));
    int right = textLength(call.get(1));
    if (left == 0 || right == 0 || left == right) {
      return call.name();
    }
    String strict = call.name().substring(0, 1);
    return strict.equals(left > right ? ">" : "<") ? strict + "=" : strict;
  }

  private int textLength(Expression value) {
    if (value instanceof ColumnReference column) {
      return column.type().hasDate() ? storedLength.applyAsInt(column) : 0;
    }
    if (value instanceof Literal literal) {
      return literal.value() == null ? 0 : literal.value().length();
    }
    if (value.type().is(Kind.DATE)) {
      return "2024-01-31".length();
    }
    return value.type().is(Kind.TIMESTAMP) && value.type().scale() == 0
        ? "2024-01-31 00:00:00".length()
        : 0;
  }

  private Expression exact(Expression value) {
    return Coercions.to(text(value), ExpressionType.TEXT);
  }

  private static Expression computed(Expression value) {
    return value.type().is(Kind.DECIMAL) ? Coercions.to(value, ExpressionType.DOUBLE) : value;
  }

  /** Whether the value is a double in every row, and never an integer. */
  private static boolean isAlwaysReal(Expression value) {
    if (value instanceof Literal) {
      return value.type().is(Kind.DECIMAL) || value.type().is(Kind.FLOAT);
    }
    if (!value.type().is(Kind.FLOAT)) {
      return false;
    }
    if (Calls.is(value, Operation.CAST)) {
      // The casts that these rules add are those of NUMERIC columns.
      return !(value.children().get(0) instanceof ColumnReference column
          && column.type().is(Kind.DECIMAL));
    }
    return value instanceof ColumnReference
        || value.children().stream()
            .filter(
                part ->
                    !(part instanceof Literal constant)
                        || !String.valueOf(constant.value()).matches("-?\\d+"))
            .anyMatch(SqliteRules::isAlwaysReal);
  }

  /**
   * A negative start counts from the end, and a negative length takes the characters before the
   * start.
   */
  private Expression substring(Arguments call) {
    Expression text = text(call.get(0));
    Expression given = call.integer(1);
    Expression start =
        Literals.integer(given).orElse(-1L) >= 0
            ? given
            : Calls.choose(
                Calls.test(Operation.LESS, given, Literal.of(0)),
                Calls.integer(
                    Operation.ADD,
                    Calls.plus(Calls.integer(Operation.CHARACTER_LENGTH, text), 1),
                    given),
                given);
    if (call.size() == 2) {
      return textual(Operation.SUBSTRING, text, Calls.atLeast(start, 1));
    }
    long length = Literals.integer(call.get(2)).orElse(-1L);
    if (length >= 0) {
      return between(text, start, Calls.plus(start, length));
    }
    Expression other = Calls.integer(Operation.ADD, start, call.integer(2));
    return between(
        text,
        Calls.integer(Operation.LEAST, start, other),
        Calls.integer(Operation.GREATEST, start, other));
  }

  /**
   * Reads a time value and its modifiers. Months are refused, because SQLite lets a day overflow
   * into the next.
   */
  private Expression moment(List<Expression> arguments) {
    Expression first = arguments.isEmpty() ? Literal.of("now") : arguments.get(0);
    boolean now = first instanceof Literal literal && "now".equalsIgnoreCase(literal.value());
    Expression moment =
        now
            ? Calls.inUtc(Calls.now(0))
            : first.type().is(Kind.INSTANT)
                ? Calls.inUtc(first)
                : convert(first, ExpressionType.temporal(Kind.TIMESTAMP, 6));
    for (Expression argument : arguments.subList(Math.min(1, arguments.size()), arguments.size())) {
      String modifier = Literals.constant(argument, "a date modifier").toLowerCase(Locale.ROOT);
      Matcher parts = MODIFIER.matcher(modifier);
      if (modifier.equals("localtime") && Calls.is(moment, Operation.IN_UTC)) {
        differs(
            "The local time is that of the session's zone on the target, and no longer that of the application's host.");
        moment = Coercions.timestamp(moment.children().get(0));
      } else if (!parts.matches()) {
        throw new UnsupportedSqlException("the date modifier '" + modifier + "'");
      } else if (parts.group(3) == null) {
        moment =
            addInterval(moment, Literal.of(Long.parseLong(parts.group(1))), unit(parts.group(2)));
      } else {
        moment = startOf(unit(parts.group(3)), moment);
      }
    }
    return moment;
  }

  private static Expression wholeSeconds(Expression moment) {
    return moment.type().scale() == 0 ? moment : startOf(DateField.SECOND, moment);
  }

  private static Expression startOf(DateField period, Expression moment) {
    return Call.of(
        Operation.START_OF, ExpressionType.temporal(Kind.TIMESTAMP, 0), moment, period.literal());
  }

  private static Expression epoch(Expression moment) {
    return Calls.integer(
        Operation.INTEGER_DIVIDE,
        Calls.integer(
            Operation.MICROSECONDS_BETWEEN,
            wholeSeconds(moment),
            Literals.moment("1970-01-01 00:00:00")),
        Literal.of(1_000_000));
  }
}
