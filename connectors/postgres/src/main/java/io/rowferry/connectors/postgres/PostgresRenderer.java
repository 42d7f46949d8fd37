package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.sql.translation.Calls;
import io.rowferry.connectors.sql.translation.Coercions;
import io.rowferry.connectors.sql.translation.ExpressionRenderer;
import io.rowferry.connectors.sql.translation.Literals;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Writes the typed tree for PostgreSQL. A text is of the type {@code text} inside an expression,
 * and becomes {@code citext} where a query returns or groups one that ignores case.
 */
final class PostgresRenderer extends ExpressionRenderer {
  private static final Pattern STRING = Pattern.compile("'(?:[^']++|'')*+'");
  private static final String SMALL = "'abcdefghijklmnopqrstuvwxyz'";
  private static final String CAPITALS = SMALL.toUpperCase(Locale.ROOT);
  private static final Map<String, String> FORMAT_CODES =
      Map.of(
          "%Y",
          "YYYY", "%m", "MM", "%d", "DD", "%H", "HH24", "%M", "MI", "%S", "SS", "%B", "FMMonth",
          "%A", "FMDay");
  private static final Map<String, String> FORMAT_FIELDS =
      Map.of(
          "%Y", "year", "%m", "month", "%d", "day", "%H", "hour", "%M", "minute", "%S", "second");

  private final PostgresCaseFolding folding;

  PostgresRenderer(
      SqlDialect dialect, Usage usage, TargetNames names, PostgresCaseFolding folding) {
    super(dialect, usage, names);
    this.folding = folding;
  }

  /** A citext column follows the database's own locale. */
  @Override
  protected boolean columnsFold(CaseRule rule) {
    return rule != CaseRule.IGNORED || folding.isDefault();
  }

  @Override
  protected String literal(Literal literal) {
    String value = literal.value();
    ExpressionType type = literal.type();
    if (value == null) {
      return usage == Usage.QUERY && !type.is(Kind.OTHER) && !type.is(Kind.TIME)
          ? "NULL::" + typeName(type)
          : "NULL";
    }
    if (value.indexOf('\0') >= 0) {
      throw new UnsupportedSqlException("a text with a NUL character");
    }
    return switch (type.kind()) {
      case BOOLEAN -> value.equals("1") ? "true" : "false";
      case INTEGER, DECIMAL -> value.startsWith("-") ? "(" + value + ")" : value;
      case FLOAT -> dialect.literal(value) + "::" + typeName(type);
      case BINARY -> "'\\x" + value + "'::bytea";
      case BITS -> "B'" + value + "'";
      case DATE, TIMESTAMP -> dialect.literal(value) + "::" + typeName(type);
      case INSTANT -> dialect.literal(value + "+00") + "::timestamptz";
      case TEXT, TIME, UUID, JSON, OTHER -> dialect.literal(value);
    };
  }

  @Override
  protected String adapt(String column, ExpressionType actual, ExpressionType wanted) {
    List<String> labels = actual.value().labels();
    if (wanted.is(Kind.TEXT) && actual.is(Kind.TEXT)) {
      if (!labels.isEmpty() && usage == Usage.STORED && !actual.value().has(Trait.LABEL_SET)) {
        // The cast of an enum to text is not immutable, because labels can be renamed.
        return labels.stream()
            .map(dialect::literal)
            .map(label -> " WHEN " + label + " THEN " + label)
            .collect(joining("", "CASE " + column, " END"));
      }
      return actual.collation().ignoresCase()
              || !labels.isEmpty()
              || actual.value().has(Trait.PADDED)
          ? column + "::text"
          : column;
    }
    if (actual.is(Kind.BOOLEAN) && (wanted.is(Kind.INTEGER) || wanted.is(Kind.BITS))) {
      return column + (wanted.is(Kind.BITS) ? "::int::bit(1)" : "::int");
    }
    if (wanted.is(Kind.JSON)) {
      return actual.is(Kind.JSON) && actual.value().has(Trait.NORMALIZED)
          ? column
          : column + "::jsonb";
    }
    if (actual.kind() == wanted.kind()
        || (wanted.is(Kind.INTEGER) && actual.is(Kind.DECIMAL))
        || (wanted.is(Kind.TIME) && actual.is(Kind.OTHER))) {
      return column;
    }
    if ((actual.isNumber() && wanted.isNumber())
        || (wanted.is(Kind.TEXT) && (actual.is(Kind.JSON) || actual.is(Kind.UUID)))
        || (wanted.is(Kind.BOOLEAN) && actual.is(Kind.INTEGER))) {
      return column + "::" + (wanted.is(Kind.BOOLEAN) ? "int::boolean" : typeName(wanted));
    }
    throw new UnsupportedSqlException(
        "a column that is "
            + Coercions.describe(wanted)
            + " on the source and "
            + Coercions.describe(actual)
            + " on the target");
  }

  @Override
  protected String foldedText(String text, Collation collation) {
    // In a generated column, the server evaluates lower() of a constant before that has a
    // collation.
    if (collation.ignoresCase() && STRING.matcher(text).matches()) {
      boolean all = collation.caseRule() == CaseRule.IGNORED && !folding.collation().equals("C");
      return text.codePoints()
          .mapToObj(
              letter ->
                  Character.toString(all || letter < 0x80 ? Character.toLowerCase(letter) : letter))
          .collect(joining());
    }
    return switch (collation.caseRule()) {
      case SENSITIVE -> text;
      case IGNORED_IN_ASCII -> "lower(" + text + " COLLATE \"C\")";
      case IGNORED -> "lower(" + withAllLetters(text) + ")";
    };
  }

  @Override
  protected String inCodePointOrder(String foldedText) {
    return "(" + foldedText + " COLLATE \"C\")";
  }

  @Override
  protected String collatedText(String text, Collation collation) {
    if (!collation.ignoresCase()) {
      return text;
    }
    if (collation.caseRule() == CaseRule.IGNORED_IN_ASCII && folding.isDefault()) {
      differs(
          "The target also ignores the case of letters outside ASCII when it groups these texts or a query compares them.");
    }
    require("CREATE EXTENSION IF NOT EXISTS citext");
    return text + "::citext";
  }

  @Override
  protected String sortKey(String value, boolean descending, boolean nullsFirst) {
    return value
        + (descending ? " DESC" : "")
        + (nullsFirst == descending ? "" : nullsFirst ? " NULLS FIRST" : " NULLS LAST");
  }

  @Override
  protected String recursiveColumn(String value, ExpressionType type) {
    return type.is(Kind.TEXT) && type.collation().ignoresCase()
        ? collatedText(value, type.collation())
        : value + "::" + typeName(type);
  }

  @Override
  protected String call(Call call) {
    List<Expression> arguments = call.arguments();
    return switch (call.operation()) {
      case NOT_DISTINCT ->
          "("
              + equalityKey(arguments.get(0))
              + " IS NOT DISTINCT FROM "
              + equalityKey(arguments.get(1))
              + ")";
      case LIKE -> {
        Collation collation = arguments.get(0).type().collation();
        noteAccents(collation);
        yield fill(
            switch (collation.caseRule()) {
              case SENSITIVE -> "({0} LIKE {1})";
              case IGNORED_IN_ASCII -> "({0} COLLATE \"C\" ILIKE {1} COLLATE \"C\")";
              case IGNORED -> "(" + withAllLetters("{0}") + " ILIKE " + withAllLetters("{1}") + ")";
            },
            call);
      }
      case MATCHES ->
          fill(
              arguments.get(0).type().collation().ignoresCase()
                  ? "(" + withAllLetters("{0}") + " ~* {1})"
                  : "({0} ~ {1})",
              call);
      case REPLACE_MATCHES ->
          fill(
              "regexp_replace({0}, {1}, {2}, '"
                  + (arguments.get(0).type().collation().ignoresCase() ? "gi" : "g")
                  + "')",
              call);
      // These two skip NULLs here.
      case GREATEST, LEAST ->
          arguments.stream()
              .filter(value -> !(value instanceof Literal) || Literals.isNull(value))
              .map(value -> value(value) + " IS NULL")
              .reduce((left, right) -> left + " OR " + right)
              .map(anyNull -> "CASE WHEN " + anyNull + " THEN NULL ELSE " + extreme(call) + " END")
              .orElseGet(() -> extreme(call));
      case CAST -> cast(call);
      case ADD -> arithmetic("+", call);
      case SUBTRACT -> arithmetic("-", call);
      case MULTIPLY -> arithmetic("*", call);
      // A quotient has at least as many fractional digits as its dividend.
      case DIVIDE ->
          fill(
              call.type().is(Kind.FLOAT) ? "({0} / {1})" : "(round({0}::numeric, 40) / {1})", call);
      case INTEGER_DIVIDE -> fill("div({0}, {1})", call);
      case REMAINDER -> fill("({0} % {1})", call);
      case NEGATE -> "(- " + widened(arguments.get(0)) + ")";
      case ABS -> "abs(" + widened(arguments.get(0)) + ")";
      case ROUND, TRUNCATE -> rounded(call);
      case BIT_AND -> fill("({0}::bigint & {1}::bigint)", call);
      case RANDOM -> "random()";
      case RANDOM_UUID -> "gen_random_uuid()";
      case CONCAT -> "(" + list(arguments, " || ") + ")";
      // concat_ws is not immutable. This form puts a separator before each text, and drops the
      // first.
      case CONCAT_WITH_SEPARATOR ->
          usage != Usage.STORED
              ? "concat_ws(" + list(arguments, ", ") + ")"
              : arguments.stream()
                  .skip(1)
                  .map(
                      text ->
                          "coalesce(" + value(arguments.get(0)) + " || " + value(text) + ", '')")
                  .collect(joining(" || ", "substr(", fill(", char_length({0}) + 1)", call)));
      case LOWER, UPPER -> {
        String changed =
            call.operation().name().toLowerCase(Locale.ROOT)
                + "("
                + withAllLetters(value(arguments.get(0)))
                + ")";
        // The coalesce keeps a later cast outside the COLLATE, so that GROUP BY still finds it.
        yield folding.isDefault() ? changed : "coalesce(" + changed + " COLLATE \"default\")";
      }
      case LOWER_ASCII -> fill("translate({0}, " + CAPITALS + ", " + SMALL + ")", call);
      case UPPER_ASCII -> fill("translate({0}, " + SMALL + ", " + CAPITALS + ")", call);
      case BYTE_LENGTH -> fill("octet_length({0})", call);
      case SUBSTRING -> withCounts("substr", call);
      case RIGHT -> withCounts("right", call);
      case REPEAT -> withCounts("repeat", call);
      case POSITION -> {
        Collation collation = arguments.get(0).type().collation();
        noteAccents(collation);
        yield "strpos("
            + foldedText(value(arguments.get(0)), collation)
            + ", "
            + foldedText(value(arguments.get(1)), collation)
            + ")";
      }
      case BEFORE_FIRST -> fill("split_part({0}, {1}, 1)", call);
      case PAD_LEFT -> fill("lpad({0}, {1}, {2})", call);
      case PAD_RIGHT -> fill("rpad({0}, {1}, {2})", call);
      case MD5 -> fill("md5({0})", call);
      case NOW -> now(call.type().scale());
      case IN_UTC -> fill("({0} AT TIME ZONE 'UTC')", call);
      case EXTRACT ->
          fill(
              switch (DateField.of(arguments.get(1))) {
                case DAY_OF_WEEK -> "extract(isodow FROM {0})::int";
                case DAY_OF_YEAR -> "extract(doy FROM {0})::int";
                case SECOND -> "floor(extract(second FROM {0}))::int";
                case YEAR, QUARTER, MONTH, DAY, HOUR, MINUTE ->
                    "extract(" + DateField.of(arguments.get(1)) + " FROM {0})::int";
              },
              call);
      case START_OF -> fill("date_trunc({1}, {0})", call);
      case ADD_INTERVAL ->
          fill(
              "({0} + {1} * interval '"
                  + (DateField.of(arguments.get(2)) == DateField.QUARTER
                      ? "3 MONTH"
                      : "1 " + DateField.of(arguments.get(2)))
                  + "')",
              call);
      case DAYS_BETWEEN -> fill("({0} - {1})", call);
      case MICROSECONDS_BETWEEN -> fill("(extract(epoch FROM {0} - {1}) * 1000000)::bigint", call);
      case FORMAT_TIME ->
          formatted(value(arguments.get(0)), Literals.constant(arguments.get(1), "a format"));
      case JSON_ELEMENT -> "(" + list(arguments, " -> ") + ")";
      case JSON_TEXT -> fill("({0} #>> '{}')", call);
      // IS JSON needs version 16. The cast raises an error for any other text, which a check may
      // do.
      case IS_JSON -> {
        if (usage != Usage.CHECK) {
          throw new UnsupportedSqlException("json_valid outside a check");
        }
        yield fill("({0}::json IS NOT NULL OR NULL)", call);
      }
      default -> throw new IllegalStateException("The base class writes " + call.operation());
    };
  }

  @Override
  protected String aggregate(Aggregate aggregate, String over) {
    List<Expression> arguments = aggregate.arguments();
    String name =
        aggregate.function() == AggregateFunction.AVERAGE
            ? "avg"
            : aggregate.function().name().toLowerCase(Locale.ROOT);
    String distinct = aggregate.distinct() ? "DISTINCT " : "";
    if (arguments.isEmpty()) {
      return name + (aggregate.function() == AggregateFunction.COUNT ? "(*)" : "()") + over;
    }
    Expression first = arguments.get(0);
    return switch (aggregate.function()) {
      case LIST -> joined(aggregate, over);
      case COUNT ->
          "count("
              + distinct
              + (aggregate.distinct() ? equalityKey(first) : unadapted(first))
              + ")"
              + over;
      case MIN, MAX -> {
        if (first.type().is(Kind.TEXT)) {
          noteOrder(first.type().collation());
          yield "("
              + name
              + "("
              + collatedText(value(first), first.type().collation())
              + " COLLATE \"C\")"
              + over
              + "::text COLLATE \"default\")";
        }
        yield (first.type().is(Kind.BOOLEAN)
                ? aggregate.function() == AggregateFunction.MIN ? "bool_and" : "bool_or"
                : name)
            + "("
            + value(first)
            + ")"
            + over;
      }
      default -> name + "(" + distinct + list(arguments, ", ") + ")" + over;
    };
  }

  private String joined(Aggregate aggregate, String over) {
    Expression item = aggregate.arguments().get(0);
    String separator = value(aggregate.arguments().get(1));
    String order = aggregate.order().isEmpty() ? "" : " ORDER BY " + sortKeys(aggregate.order());
    if (!aggregate.distinct()) {
      return "string_agg(" + value(item) + ", " + separator + order + ")" + over;
    }
    // string_agg cannot remove duplicates by one value and sort by another.
    return "(SELECT string_agg(item::text, "
        + separator
        + " ORDER BY place) FROM (SELECT DISTINCT ON (item) item, place FROM unnest(array_agg("
        + distinctKey(item)
        + order
        + ")) WITH ORDINALITY AS items(item, place) ORDER BY item, place) AS first_items)";
  }

  /** Gives a text a collation that knows the case of letters outside ASCII. */
  private String withAllLetters(String text) {
    if (folding.collation().equals("C")) {
      differs(
          "The target knows the case of no letters but A to Z, because it has no locale other than C.");
    }
    return folding.isDefault() ? text : text + " COLLATE " + dialect.quote(folding.collation());
  }

  private String extreme(Call call) {
    return call.operation().name().toLowerCase(Locale.ROOT)
        + "("
        + list(call.arguments(), ", ")
        + ")";
  }

  private String arithmetic(String operator, Call call) {
    return "("
        + widened(call.arguments().get(0))
        + " "
        + operator
        + " "
        + value(call.arguments().get(1))
        + ")";
  }

  /**
   * PostgreSQL computes in the width of the operands, where a small integer would soon overflow.
   */
  private String widened(Expression number) {
    ExpressionType type = number.type();
    boolean wide =
        (number instanceof ColumnReference && type.value().signedBits() > 64)
            || number instanceof Aggregate
            || Stream.of(
                    Operation.ADD,
                    Operation.SUBTRACT,
                    Operation.MULTIPLY,
                    Operation.NEGATE,
                    Operation.INTEGER_DIVIDE)
                .anyMatch(operation -> Calls.is(number, operation));
    return value(number) + (type.is(Kind.INTEGER) && !wide ? "::bigint" : "");
  }

  private String withCounts(String function, Call call) {
    return call.arguments().stream()
        .map(
            value ->
                value(value)
                    + (value.type().is(Kind.INTEGER) && !(value instanceof Literal) ? "::int" : ""))
        .collect(joining(", ", function + "(", ")"));
  }

  /** A double can only be rounded to a whole number, so it is scaled first. */
  private String rounded(Call call) {
    String function = call.operation() == Operation.ROUND ? "round" : "trunc";
    int scale = Literals.constantInteger(call.arguments().get(1), "a scale");
    if (!call.type().is(Kind.FLOAT)) {
      return fill(function + "({0}, {1})", call);
    }
    String factor = "1e" + Math.abs(scale) + "::float8";
    return fill(
        scale == 0
            ? function + "({0})"
            : "("
                + function
                + (scale > 0 ? "({0} * " + factor + ") / " : "({0} / " + factor + ") * ")
                + factor
                + ")",
        call);
  }

  /**
   * CURRENT_TIMESTAMP is the start of the transaction, and its short forms round up into the
   * future.
   */
  private static String now(int digits) {
    return digits >= 6
        ? "statement_timestamp()"
        : digits == 0
            ? "date_trunc('second', statement_timestamp())"
            : "date_bin('"
                + BigInteger.TEN.pow(6 - digits)
                + " microseconds', statement_timestamp(), '2000-01-01 00:00:00+00')";
  }

  private String formatted(String timestamp, String pattern) {
    List<String> parts =
        Pattern.compile("%.|[^%]+", Pattern.DOTALL)
            .matcher(pattern)
            .results()
            .map(part -> part.group())
            .toList();
    if (usage != Usage.STORED) {
      return "to_char("
          + timestamp
          + ", "
          + dialect.literal(
              parts.stream()
                  .map(
                      part ->
                          FORMAT_CODES.getOrDefault(
                              part,
                              part.matches("[-/:]")
                                  ? part
                                  : '"'
                                      + part.replace("%%", "%").replaceAll("[\"\\\\]", "\\\\$0")
                                      + '"'))
                  .collect(joining())
                  .replace("MMMI", "MM\"\"MI")
                  .replace("DDDD", "DD\"\"DD")
                  .replace("SSSS", "SS\"\"SS"))
          + ")";
    }
    // to_char is not immutable.
    return parts.stream()
        .map(
            part -> {
              if (part.equals("%B") || part.equals("%A")) {
                refuseIfStored("the name of a month or a day");
              }
              return FORMAT_FIELDS.containsKey(part)
                  ? "lpad(floor(extract("
                      + FORMAT_FIELDS.get(part)
                      + " FROM "
                      + timestamp
                      + "))::int::text, "
                      + (part.equals("%Y") ? 4 : 2)
                      + ", '0')"
                  : dialect.literal(part.replace("%%", "%"));
            })
        .collect(joining(" || ", "(", ")"));
  }

  private String cast(Call call) {
    Expression argument = call.arguments().get(0);
    ExpressionType from = argument.type();
    ExpressionType to = call.type();
    String value = value(argument);
    if (from.is(Kind.INSTANT) != to.is(Kind.INSTANT)) {
      refuseIfStored("a conversion that depends on the session's time zone");
    }
    if (from.is(Kind.TEXT) && to.hasDate()) {
      refuseIfStored("the conversion of a text to a date");
    }
    if (to.is(Kind.TEXT) && from.hasDate()) {
      if (from.scale() > 0) {
        refuseIfStored("the conversion of fractions of a second to a text");
        return "left(to_char("
            + value
            + ", 'YYYY-MM-DD HH24:MI:SS.US'), "
            + (20 + from.scale())
            + ")";
      }
      return formatted(
          from.is(Kind.DATE) ? value + "::timestamp" : value,
          from.is(Kind.DATE) ? "%Y-%m-%d" : "%Y-%m-%d %H:%M:%S");
    }
    if (to.is(Kind.TEXT) && from.is(Kind.DECIMAL)) {
      return "round(" + value + ", " + from.scale() + ")::text";
    }
    if (to.is(Kind.OTHER)
        || to.is(Kind.BINARY)
        || to.is(Kind.BITS)
        || (to.is(Kind.TEXT) && (from.is(Kind.FLOAT) || from.is(Kind.BINARY)))) {
      throw Coercions.mismatch(from, to);
    }
    // A direct cast of a double to numeric keeps only 15 digits.
    return value
        + (from.is(Kind.FLOAT) && to.is(Kind.DECIMAL) ? "::text" : "")
        + "::"
        + (from.is(Kind.BOOLEAN) && to.isNumber() ? "int" : typeName(to));
  }

  private static String typeName(ExpressionType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "boolean";
      case INTEGER -> "bigint";
      case DECIMAL -> "numeric";
      case FLOAT -> type.value().precision() == 32 ? "real" : "float8";
      case TEXT, OTHER -> "text";
      case BINARY -> "bytea";
      case BITS -> "varbit";
      case DATE -> "date";
      case TIME -> "time";
      case TIMESTAMP -> "timestamp";
      case INSTANT -> "timestamptz";
      case UUID -> "uuid";
      case JSON -> "jsonb";
    };
  }
}
