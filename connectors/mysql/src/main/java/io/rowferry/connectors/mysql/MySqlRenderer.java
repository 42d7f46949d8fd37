package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.translation.Calls;
import io.rowferry.connectors.sql.translation.Coercions;
import io.rowferry.connectors.sql.translation.ExpressionRenderer;
import io.rowferry.connectors.sql.translation.Literals;
import io.rowferry.connectors.sql.translation.Patterns;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Writes the typed tree for MySQL and MariaDB. An instant is written as a DATETIME in UTC. */
final class MySqlRenderer extends ExpressionRenderer {
  private static final String WIDEST_DECIMAL = "decimal(65,30)";
  private static final Map<String, String> FORMAT_CODES =
      Map.of("%M", "%i", "%B", "%M", "%A", "%W");

  private final ServerFlavor server;

  MySqlRenderer(MySqlDialect dialect, Usage usage, TargetNames names) {
    super(dialect, usage, names);
    server = dialect.server();
  }

  @Override
  protected String literal(Literal literal) {
    String value = literal.value();
    if (value == null) {
      return "NULL";
    }
    return switch (literal.type().kind()) {
      case BOOLEAN, INTEGER, DECIMAL -> value;
      case FLOAT -> value.matches(".*[eE].*") ? value : value + "e0";
      case BINARY -> "x'" + value + "'";
      case BITS -> "b'" + value + "'";
      case DATE -> (usage == Usage.DEFAULT ? "" : "DATE ") + dialect.literal(value);
      case TIMESTAMP, INSTANT ->
          (usage == Usage.DEFAULT ? "" : "TIMESTAMP ") + dialect.literal(value);
      case TEXT, TIME, UUID, JSON, OTHER -> dialect.literal(value);
    };
  }

  /**
   * Only CURRENT_TIMESTAMP and constants may stand without parentheses, and not in a TEXT or BLOB
   * column.
   */
  @Override
  protected String defaultValue(Expression value, ExpressionType column) {
    boolean localNow =
        Calls.is(value, Operation.CAST)
            && value.type().is(Kind.TIMESTAMP)
            && Calls.is(value.children().get(0), Operation.NOW);
    if (localNow || (Calls.is(value, Operation.NOW) && column.is(Kind.INSTANT))) {
      return "CURRENT_TIMESTAMP(" + column.scale() + ")";
    }
    boolean large =
        column.is(Kind.JSON)
            || ((column.is(Kind.TEXT) || column.is(Kind.BINARY))
                && column.value().length() == 0
                && column.value().labels().isEmpty());
    if (value instanceof Literal) {
      return large && !Literals.isNull(value) ? "(" + value(value) + ")" : value(value);
    }
    return "(" + bare(value) + ")";
  }

  @Override
  protected String adapt(String column, ExpressionType actual, ExpressionType wanted) {
    if (actual.is(Kind.TEXT) && wanted.isNumber()) {
      throw new UnsupportedSqlException("a number that the target stores as a text");
    }
    if (actual.is(Kind.INSTANT) && wanted.is(Kind.INSTANT) && usage != Usage.QUERY) {
      throw new UnsupportedSqlException("a TIMESTAMP column outside a view");
    }
    // Otherwise a negative difference would be an error.
    return actual.is(Kind.INTEGER) && actual.value().has(Trait.UNSIGNED)
        ? "cast(" + column + " AS decimal(20))"
        : column;
  }

  @Override
  protected String foldedText(String text, Collation collation) {
    if (collation.caseRule() == CaseRule.IGNORED_IN_ASCII) {
      differs("The target also ignores the case of letters outside ASCII.");
    }
    return exact(collation.ignoresCase() ? "lower(" + text + ")" : text);
  }

  @Override
  protected String inCodePointOrder(String foldedText) {
    return foldedText;
  }

  @Override
  protected String collatedText(String text, Collation collation) {
    if (!collation.ignoresCase()) {
      return exact(text);
    }
    if (server.equals(ServerFlavor.MARIADB)) {
      differs("The target also ignores accents in these texts.");
    }
    return "(convert("
        + text
        + " USING utf8mb4) COLLATE "
        + (server.equals(ServerFlavor.MARIADB) ? "utf8mb4_general_nopad_ci" : "utf8mb4_0900_as_ci")
        + ")";
  }

  /** NULL always sorts first, and there is no NULLS LAST. */
  @Override
  protected String sortKey(String value, boolean descending, boolean nullsFirst) {
    String direction = descending ? " DESC" : "";
    return (nullsFirst == descending ? "(" + value + " IS NULL)" + direction + ", " : "")
        + value
        + direction;
  }

  /** The first branch decides the width of each column. */
  @Override
  protected String recursiveColumn(String value, ExpressionType type) {
    if (type.is(Kind.TEXT)) {
      differs("A text in a recursive query holds at most 4,096 characters on the target.");
      return collatedText("cast(" + value + " AS char(4096))", type.collation());
    }
    return type.is(Kind.INTEGER)
        ? "cast(" + value + " AS signed)"
        : type.is(Kind.DECIMAL) ? "cast(" + value + " AS " + WIDEST_DECIMAL + ")" : value;
  }

  @Override
  protected String joinKeyword(Query.JoinType type) {
    if (type == Query.JoinType.FULL) {
      throw new UnsupportedSqlException("FULL JOIN, which the target lacks");
    }
    return super.joinKeyword(type);
  }

  @Override
  protected String call(Call call) {
    List<Expression> arguments = call.arguments();
    return switch (call.operation()) {
      case NOT_DISTINCT ->
          "(" + equalityKey(arguments.get(0)) + " <=> " + equalityKey(arguments.get(1)) + ")";
      case LIKE -> {
        Collation collation = arguments.get(0).type().collation();
        yield "("
            + foldedText(value(arguments.get(0)), collation)
            + " LIKE "
            + foldedText(value(arguments.get(1)), collation)
            + ")";
      }
      case MATCHES -> "(" + exact(value(arguments.get(0))) + " REGEXP " + regex(call) + ")";
      case REPLACE_MATCHES ->
          "regexp_replace("
              + exact(value(arguments.get(0)))
              + ", "
              + regex(call)
              + ", "
              + value(arguments.get(2))
              + ")";
      case GREATEST, LEAST, CONCAT, ABS, LOWER, UPPER ->
          call.operation().name().toLowerCase(Locale.ROOT) + "(" + list(arguments, ", ") + ")";
      case CAST -> cast(call);
      case ADD -> fill("({0} + {1})", call);
      case SUBTRACT -> fill("({0} - {1})", call);
      case MULTIPLY -> fill("({0} * {1})", call);
      case DIVIDE ->
          division(
              call.type().is(Kind.FLOAT)
                  ? "({0} / {1})"
                  : "(cast({0} AS " + WIDEST_DECIMAL + ") / {1})",
              call);
      case INTEGER_DIVIDE -> division("({0} DIV {1})", call);
      case REMAINDER -> division("({0} % {1})", call);
      case NEGATE -> fill("(- {0})", call);
      case ROUND -> fill("round({0}, {1})", call);
      case TRUNCATE -> fill("truncate({0}, {1})", call);
      case BIT_AND -> fill("cast(({0} & {1}) AS signed)", call);
      case RANDOM -> "rand()";
      case RANDOM_UUID -> {
        differs(
            "The UUIDs are based on the time (version 1), so they are no longer hard to guess.");
        yield "uuid()";
      }
      case CONCAT_WITH_SEPARATOR -> "concat_ws(" + list(arguments, ", ") + ")";
      case LOWER_ASCII, UPPER_ASCII -> {
        differs("The target also changes the case of letters outside ASCII.");
        yield fill(call.operation() == Operation.LOWER_ASCII ? "lower({0})" : "upper({0})", call);
      }
      case BYTE_LENGTH -> fill("length({0})", call);
      case SUBSTRING -> "substr(" + list(arguments, ", ") + ")";
      case RIGHT -> fill("right({0}, {1})", call);
      case POSITION ->
          "locate("
              + foldedText(value(arguments.get(1)), arguments.get(0).type().collation())
              + ", "
              + foldedText(value(arguments.get(0)), arguments.get(0).type().collation())
              + ")";
      case BEFORE_FIRST -> fill("substring_index({0}, {1}, 1)", call);
      case PAD_LEFT -> fill("lpad({0}, {1}, {2})", call);
      case PAD_RIGHT -> fill("rpad({0}, {1}, {2})", call);
      case REPEAT -> fill("repeat({0}, {1})", call);
      case MD5 ->
          throw new UnsupportedSqlException("md5, which not every version of the target has");
      case NOW -> "utc_timestamp(" + call.type().scale() + ")";
      case IN_UTC -> value(arguments.get(0));
      case EXTRACT ->
          fill(
              switch (DateField.of(arguments.get(1))) {
                case DAY_OF_WEEK -> "(weekday({0}) + 1)";
                case DAY_OF_YEAR -> "dayofyear({0})";
                case YEAR, QUARTER, MONTH, DAY, HOUR, MINUTE, SECOND ->
                    "extract(" + DateField.of(arguments.get(1)) + " FROM {0})";
              },
              call);
      case START_OF -> startOf(call);
      case ADD_INTERVAL ->
          fill("({0} + INTERVAL ({1}) " + DateField.of(arguments.get(2)) + ")", call);
      case DAYS_BETWEEN -> fill("datediff({0}, {1})", call);
      case MICROSECONDS_BETWEEN -> fill("timestampdiff(MICROSECOND, {1}, {0})", call);
      case FORMAT_TIME ->
          "date_format("
              + value(arguments.get(0))
              + ", "
              + dialect.literal(
                  Pattern.compile("%.")
                      .matcher(Literals.constant(arguments.get(1), "a format"))
                      .replaceAll(code -> FORMAT_CODES.getOrDefault(code.group(), code.group())))
              + ")";
      case JSON_ELEMENT ->
          "json_extract("
              + value(arguments.get(0))
              + ", "
              + dialect.literal(
                  arguments.stream()
                      .skip(1)
                      .map(MySqlRenderer::pathStep)
                      .collect(joining("", "$", "")))
              + ")";
      case JSON_TEXT ->
          fill("CASE WHEN json_type({0}) = 'NULL' THEN NULL ELSE json_unquote({0}) END", call);
      case IS_JSON -> fill("json_valid({0})", call);
      default -> throw new IllegalStateException("The base class writes " + call.operation());
    };
  }

  @Override
  protected String aggregate(Aggregate aggregate, String over) {
    List<Expression> arguments = aggregate.arguments();
    String distinct = aggregate.distinct() ? "DISTINCT " : "";
    if (aggregate.function() == AggregateFunction.LIST) {
      if (!over.isEmpty()) {
        throw new UnsupportedSqlException("a list that is aggregated over a window");
      }
      differs(
          "The target cuts an aggregated list at group_concat_max_len, and the source does not.");
      return "group_concat("
          + distinct
          + (aggregate.distinct() ? distinctKey(arguments.get(0)) : value(arguments.get(0)))
          + (aggregate.order().isEmpty() ? "" : " ORDER BY " + sortKeys(aggregate.order()))
          + " SEPARATOR "
          + dialect.literal(Literals.constant(arguments.get(1), "a separator"))
          + ")";
    }
    if (arguments.isEmpty()) {
      return aggregate.function().name().toLowerCase(Locale.ROOT)
          + (aggregate.function() == AggregateFunction.COUNT ? "(*)" : "()")
          + over;
    }
    Expression first = arguments.get(0);
    return switch (aggregate.function()) {
      case COUNT ->
          "count("
              + distinct
              + (aggregate.distinct() ? equalityKey(first) : value(first))
              + ")"
              + over;
      case AVERAGE ->
          "avg("
              + distinct
              + (first.type().is(Kind.FLOAT)
                  ? value(first)
                  : "cast(" + value(first) + " AS " + WIDEST_DECIMAL + ")")
              + ")"
              + over;
      case MIN, MAX -> {
        noteOrder(first.type().collation());
        yield aggregate.function().name().toLowerCase(Locale.ROOT)
            + "("
            + distinctKey(first)
            + ")"
            + over;
      }
      // MariaDB has no third argument, so the default is used where there is no row at that
      // distance.
      case LAG, LEAD -> {
        String name = aggregate.function().name().toLowerCase(Locale.ROOT);
        String shifted = fill(name + "({0}, {1})", aggregate) + over;
        yield Literals.isNull(arguments.get(2))
            ? shifted
            : "CASE WHEN "
                + fill(name + "(1, {1})", aggregate)
                + over
                + " IS NULL THEN "
                + value(arguments.get(2))
                + " ELSE "
                + shifted
                + " END";
      }
      default ->
          aggregate.function().name().toLowerCase(Locale.ROOT)
              + "("
              + distinct
              + value(first)
              + ")"
              + over;
    };
  }

  private String exact(String text) {
    return "(convert(" + text + " USING utf8mb4) COLLATE " + server.exactCollation() + ")";
  }

  private String regex(Call call) {
    return dialect.literal(
        (call.arguments().get(0).type().collation().ignoresCase() ? "(?si)" : "(?s)")
            + Patterns.regex(
                Literals.constant(call.arguments().get(1), "a regular expression"), ".", "\\z"));
  }

  private String division(String template, Call call) {
    if (!Calls.isNonZeroConstant(call.arguments().get(1))
        && !Calls.is(call.arguments().get(1), Operation.NULL_IF)
        && usage == Usage.QUERY) {
      differs("A division by zero gives NULL on the target, where the source raises an error.");
    }
    return fill(template, call);
  }

  private String startOf(Call call) {
    DateField period = DateField.of(call.arguments().get(1));
    String pattern =
        switch (period) {
          case YEAR, QUARTER -> "%Y-01-01";
          case MONTH -> "%Y-%m-01";
          case DAY -> "%Y-%m-%d";
          case HOUR -> "%Y-%m-%d %H:00:00";
          case MINUTE -> "%Y-%m-%d %H:%i:00";
          case SECOND -> "%Y-%m-%d %H:%i:%s";
          case DAY_OF_WEEK, DAY_OF_YEAR ->
              throw new IllegalStateException(period + " is not a period");
        };
    String start = "cast(date_format({0}, '" + pattern + "') AS datetime)";
    return fill(
        period == DateField.QUARTER
            ? "(" + start + " + INTERVAL (quarter({0}) - 1) QUARTER)"
            : start,
        call);
  }

  private String cast(Call call) {
    Expression value = call.arguments().get(0);
    ExpressionType from = value.type();
    ExpressionType to = call.type();
    if (Calls.is(value, Operation.NOW) && to.is(Kind.TIMESTAMP)) {
      return "now(" + from.scale() + ")";
    }
    if (from.is(Kind.INSTANT) != to.is(Kind.INSTANT)) {
      differs(
          "The target takes a timestamp with a time zone in UTC, where the source uses the session's zone.");
    }
    return switch (to.kind()) {
      case INTEGER -> from.is(Kind.BOOLEAN) ? value(value) : fill("cast({0} AS signed)", call);
      case DECIMAL ->
          from.is(Kind.INTEGER) ? value(value) : fill("cast({0} AS " + WIDEST_DECIMAL + ")", call);
      case FLOAT -> fill("cast({0} AS double)", call);
      case TEXT ->
          from.is(Kind.DECIMAL)
              ? fill("cast(round({0}, " + from.scale() + ") AS char)", call)
              : from.is(Kind.UUID) || from.is(Kind.JSON)
                  ? value(value)
                  : fill("cast({0} AS char)", call);
      case DATE -> fill("cast({0} AS date)", call);
      case TIME -> fill("cast({0} AS time(" + Math.min(6, to.scale()) + "))", call);
      case TIMESTAMP, INSTANT ->
          from.is(Kind.TIMESTAMP) || from.is(Kind.INSTANT)
              ? value(value)
              : fill("cast({0} AS datetime(" + Math.min(6, to.scale()) + "))", call);
      case JSON -> fill("json_extract({0}, '$')", call);
      case BOOLEAN, BINARY, BITS, UUID, OTHER -> throw Coercions.mismatch(from, to);
    };
  }

  private static String pathStep(Expression step) {
    String key = Literals.constant(step, "a JSON key");
    return step.type().is(Kind.INTEGER)
        ? "[" + key + "]"
        : ".\"" + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
