package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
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
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What operators and functions mean in PostgreSQL. Its catalog prints every implicit conversion as
 * a cast, and only the forms that it prints are here.
 */
final class PostgresRules extends PostgresDateRules {
  /** The database's own collation is usually that of a language. */
  static final Collation DATABASE = new Collation(CaseRule.SENSITIVE, false, false, false, true);

  private static final String ARRAY =
      "\\((?:ARRAY\\[([^\\[\\]]*)]|\\(ARRAY\\[([^\\[\\]]*)]\\)::[\\w.\" ]+\\[])\\)";

  private final PostgresCaseFolding folding;

  PostgresRules(PostgresCaseFolding folding) {
    this.folding = folding;
  }

  @Override
  protected MaskedSql.Quoting quoting() {
    return MaskedSql.Quoting.STANDARD;
  }

  @Override
  protected void prepare(MaskedSql sql) {
    sql.replace("OPERATOR\\([\\w\"]+\\.([^)]+)\\)", "$1");
    sql.replace(
        "(=|<>) (ANY|ALL) " + ARRAY,
        test ->
            test.group(1).equals("=") != test.group(2).equals("ANY")
                ? test.group()
                : (test.group(1).equals("=") ? "IN (" : "NOT IN (")
                    + requireNonNullElse(test.group(3), test.group(4))
                    + ")");
    sql.replace(
        "(!?)~~(\\*?)",
        like ->
            (like.group(1).isEmpty() ? "" : "NOT ") + (like.group(2).isEmpty() ? "LIKE" : "ILIKE"));
    sql.replace("::(timestamp|time)(\\(\\d\\))? with time zone", "::$1tz$2");
    sql.replace("(::(timestamp|time)(\\(\\d\\))?) without time zone", "$1");
    // After a parenthesis, the parser would take an arrow for a lambda.
    sql.replace(" ->", " #>");
    sql.replace("::character varying", "::varchar");
    sql.replace("::double precision", "::float8");
    sql.replace("::(?:[\\w\"]+\\.)?citext\\b(?!\\[)", "::citext");
    sql.replace(
        "::([\\w\"]+\\.[\\w\"]+(\\[])*|[\\w\"]+(\\([\\d,]+\\))?(\\[])+)",
        type -> "::" + sql.name(sql.unmask(type.group(1))));
  }

  @Override
  protected Collation defaultCollation() {
    return DATABASE;
  }

  @Override
  protected Expression collate(Expression text, String collation) {
    return collation.equals("C") || collation.equals("POSIX")
        ? Call.of(Operation.COLLATE, ExpressionType.TEXT, text)
        : super.collate(text, collation);
  }

  @Override
  protected boolean sortsNullFirst() {
    return false;
  }

  @Override
  protected Expression ordered(Expression value) {
    if (!value.type().value().labels().isEmpty()) {
      throw new UnsupportedSqlException("a comparison of enum values by their order");
    }
    return super.ordered(value);
  }

  @Override
  protected Expression text(Expression value) {
    if (value.type().is(Kind.BOOLEAN)) {
      return choose(
          List.of(
              value,
              stringLiteral("true"),
              Calls.not(value),
              stringLiteral("false"),
              Literals.NULL));
    }
    // A CASE or a COALESCE keeps the scale of the value that it chose.
    if (value.type().is(Kind.DECIMAL)
        && value
            .walk()
            .anyMatch(part -> Calls.is(part, Operation.CASE) || Calls.is(part, Operation.COALESCE))
        && !Calls.is(value, Operation.ROUND)) {
      throw Coercions.mismatch(value.type(), ExpressionType.TEXT);
    }
    return super.text(value);
  }

  @Override
  protected Expression cast(Expression value, TypeName type) {
    return switch (type.name()) {
      case "text", "varchar", "bpchar" -> {
        Expression text = text(value);
        Expression cut =
            type.arguments().isEmpty()
                ? text
                : textual(
                    Operation.SUBSTRING, text, Literal.of(1), Literal.of(type.argument(0, 0)));
        if (type.name().equals("bpchar")) {
          yield cut instanceof Literal literal && literal.value() != null
              ? stringLiteral(literal.value().replaceFirst(" +\\z", ""))
              : textual(Operation.TRIM_TRAILING, cut, Literal.of(" "));
        }
        boolean plain =
            !cut.type().collation().ignoresCase()
                && !cut.type().collation().ignoresTrailingSpaces()
                && cut.type().value().labels().isEmpty()
                && !cut.type().value().has(Trait.PADDED);
        yield plain ? cut : Coercions.collate(cut, DATABASE);
      }
      case "citext" -> Coercions.collate(text(value), Collation.IGNORE_CASE);
      case "smallint", "integer", "bigint" -> convert(value, ExpressionType.INTEGER);
      case "numeric" -> {
        if (value.type().is(Kind.FLOAT)) {
          differs(
              "The source keeps only 15 digits of a double, and 6 of a real, when it converts one to a decimal.");
        }
        Expression number =
            value instanceof Literal literal
                    && literal.value() != null
                    && value.type().is(Kind.TEXT)
                ? Literals.number(literal.value())
                : value;
        yield convert(
            number,
            ExpressionType.decimal(
                type.arguments().isEmpty() ? ExpressionType.ANY_SCALE : type.argument(1, 0)));
      }
      case "float8" -> convert(value, ExpressionType.DOUBLE);
      case "boolean" ->
          Coercions.isUntyped(value)
              ? convert(value, ExpressionType.BOOLEAN)
              : Coercions.condition(value);
      case "date" -> convert(value, ExpressionType.DATE);
      case "time", "timestamp", "timestamptz" -> {
        if (!(value instanceof Literal)
            && value.type().scale() > type.argument(0, 6)
            && value.walk().noneMatch(part -> Calls.is(part, Operation.NOW))) {
          throw new UnsupportedSqlException("a cast that drops fractions of a second");
        }
        yield convert(
            value,
            ExpressionType.temporal(
                type.name().equals("time")
                    ? Kind.TIME
                    : type.name().equals("timestamp") ? Kind.TIMESTAMP : Kind.INSTANT,
                type.argument(0, 6)));
      }
      case "uuid" -> convert(value, ExpressionType.of(Kind.UUID));
      case "json", "jsonb" -> convert(value, ExpressionType.of(Kind.JSON));
      default -> constant(value, type.name());
    };
  }

  /**
   * A constant of another type, such as an enum, keeps its text until its context says what it is.
   */
  private static Expression constant(Expression value, String type) {
    if (!(value instanceof Literal literal)) {
      throw new UnsupportedSqlException("a cast to " + type);
    }
    String text = literal.value();
    if (text == null) {
      return Literals.NULL;
    }
    return switch (type) {
      case "bytea" -> new Literal(text.replace("\\x", ""), ExpressionType.of(Kind.BINARY));
      case "real" ->
          new Literal(
              Double.toString(Float.parseFloat(requireNonNull(Literals.number(text).value()))),
              ExpressionType.DOUBLE);
      default ->
          literal.type().is(Kind.TEXT) ? new Literal(text, ExpressionType.of(Kind.OTHER)) : literal;
    };
  }

  @Override
  protected List<Expression> numbers(Arguments call) {
    if (call.all().stream()
        .allMatch(value -> value.type().is(Kind.FLOAT) && value.type().value().precision() == 32)) {
      throw new UnsupportedSqlException("arithmetic in single precision");
    }
    return super.numbers(call);
  }

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "/" -> divide(numbers(call));
      case "%", "mod" -> division(Operation.REMAINDER, numbers(call), false);
      case "&" -> Calls.integer(Operation.BIT_AND, call.integer(0), call.integer(1));
      case "greatest", "least" -> {
        // These skip NULLs, so each argument falls back on the others.
        List<Expression> values =
            IntStream.range(0, call.size())
                .mapToObj(
                    at ->
                        call.get(at) instanceof Literal && !Literals.isNull(call.get(at))
                            ? call.get(at)
                            : oneOf(
                                Operation.COALESCE,
                                Stream.concat(Stream.of(call.get(at)), call.all().stream())
                                    .distinct()
                                    .toList()))
                .toList();
        yield oneOf(call.name().equals("least") ? Operation.LEAST : Operation.GREATEST, values);
      }
      case "round" -> Calls.round(call.expect(1, 2).number(0), call.constantInteger(1, 0));
      case "trunc" ->
          Call.of(
              Operation.TRUNCATE,
              Calls.round(call.expect(1, 2).number(0), call.constantInteger(1, 0)).type(),
              call.number(0),
              Literal.of(call.constantInteger(1, 0)));
      case "sqrt", "exp", "ln", "power" -> {
        if (!call.get(0).type().is(Kind.FLOAT)) {
          throw new UnsupportedSqlException("the function " + call.name() + " of a decimal");
        }
        differs(
            "An argument that "
                + call.name()
                + " does not allow gives NULL on the target, where the source raises an error.");
        yield new Call(
            call.name().equals("sqrt")
                ? Operation.SQUARE_ROOT
                : Operation.valueOf(call.name().toUpperCase(Locale.ROOT)),
            call.all().stream().map(Coercions::number).toList(),
            ExpressionType.DOUBLE);
      }
      case "random" -> new Call(Operation.RANDOM, call.expect(0).all(), ExpressionType.DOUBLE);
      case "gen_random_uuid",
          "uuid_generate_v4",
          "public.uuid_generate_v4",
          "public.gen_random_uuid" ->
          new Call(Operation.RANDOM_UUID, call.expect(0).all(), ExpressionType.of(Kind.UUID));
      case "#>", "#>>" -> {
        if (!call.get(0).type().is(Kind.JSON)
            || call.get(1).type().is(Kind.OTHER)
            || call.constant(1).startsWith("-")) {
          throw call.unknown();
        }
        Expression element =
            Call.of(Operation.JSON_ELEMENT, ExpressionType.of(Kind.JSON), call.get(0), call.get(1));
        yield call.name().equals("#>")
            ? element
            : Call.of(Operation.JSON_TEXT, ExpressionType.text(DATABASE), element);
      }
      default -> textFunction(call);
    };
  }

  @Override
  protected Expression aggregate(Arguments call, AggregateBuilder build) {
    return switch (call.name()) {
      case "sum" -> {
        ExpressionType type = call.only().type();
        if (type.is(Kind.FLOAT) && type.value().precision() == 32) {
          throw new UnsupportedSqlException("a sum in single precision");
        }
        boolean bigint =
            call.only() instanceof ColumnReference
                && type.is(Kind.INTEGER)
                && type.value().precision() == 64;
        yield bigint
            ? build.of(AggregateFunction.SUM, ExpressionType.decimal(0), call.all())
            : super.aggregate(call, build);
      }
      case "avg" -> {
        Expression number = Coercions.number(call.only());
        yield build.of(
            AggregateFunction.AVERAGE,
            number.type().is(Kind.FLOAT)
                ? ExpressionType.DOUBLE
                : ExpressionType.decimal(ExpressionType.ANY_SCALE),
            List.of(number));
      }
      case "bool_and", "every", "bool_or" ->
          Coercions.condition(
              build.of(
                  call.name().equals("bool_or") ? AggregateFunction.MAX : AggregateFunction.MIN,
                  ExpressionType.INTEGER,
                  List.of(call.integer(0))));
      case "string_agg" ->
          build.of(
              AggregateFunction.LIST,
              ExpressionType.text(DATABASE),
              List.of(text(call.expect(2).get(0)), Literal.of(call.constant(1))));
      default -> super.aggregate(call, build);
    };
  }

  private Expression divide(List<Expression> operands) {
    if (!operands.get(0).type().is(Kind.INTEGER)) {
      return division(Operation.DIVIDE, operands, false);
    }
    // The sum of bigint values is a decimal, and the catalog does not show which kind was summed.
    if (operands.stream()
        .allMatch(
            side ->
                side.walk()
                    .anyMatch(
                        part ->
                            part instanceof Aggregate sum
                                && sum.function() == AggregateFunction.SUM
                                && !(sum.arguments().get(0) instanceof ColumnReference)))) {
      throw new UnsupportedSqlException("a division of two sums of computed integers");
    }
    return division(Operation.INTEGER_DIVIDE, operands, false);
  }

  private Expression textFunction(Arguments call) {
    return switch (call.name()) {
      case "lower" ->
          textual(folding.isDefault() ? Operation.LOWER : Operation.LOWER_ASCII, call.only());
      case "upper" ->
          textual(folding.isDefault() ? Operation.UPPER : Operation.UPPER_ASCII, call.only());
      case "||" -> concat(Operation.CONCAT, call.all());
      case "concat" ->
          concat(
              Operation.CONCAT,
              call.all().stream().map(value -> Calls.orEmpty(printed(value))).toList());
      case "concat_ws" ->
          concat(
              Operation.CONCAT_WITH_SEPARATOR,
              call.expect(2, Integer.MAX_VALUE).all().stream().map(this::printed).toList());
      case "like", "ilike" ->
          like(
              printed(call.expect(2).get(0)),
              call.get(1),
              "\\",
              call.name().equals("ilike") ? ignoringCase() : call.get(0).type().collation());
      case "~", "~*", "!~", "!~*" -> {
        Expression text = printed(call.get(0));
        Expression match =
            Calls.test(
                Operation.MATCHES,
                call.name().endsWith("*") ? Coercions.collate(text, ignoringCase()) : text,
                regex(call.constant(1), ".", "$"));
        yield call.name().startsWith("!") ? Calls.not(match) : match;
      }
      case "regexp_replace" -> {
        // Engines choose differently among alternatives and among empty matches.
        if (call.size() != 4
            || !call.constant(3).equals("g")
            || call.constant(1).matches("(?s).*[|*?{($].*|\\^")
            || call.constant(2).matches("(?s).*[\\\\$].*")) {
          throw new UnsupportedSqlException(
              "regexp_replace, except to replace all matches of a simple pattern by a constant");
        }
        yield textual(
            Operation.REPLACE_MATCHES, call.get(0), regex(call.constant(1), ".", "$"), call.get(2));
      }
      case "length", "char_length", "character_length" ->
          Calls.integer(
              call.only().type().is(Kind.BINARY)
                  ? Operation.BYTE_LENGTH
                  : Operation.CHARACTER_LENGTH,
              call.only().type().is(Kind.BINARY) ? call.only() : text(call.only()));
      case "octet_length" ->
          Calls.integer(
              Operation.BYTE_LENGTH,
              call.only().type().is(Kind.BINARY) ? call.only() : printed(call.only()));
      case "substr", "substring" -> {
        if (!call.expect(2, 3).get(1).type().is(Kind.INTEGER)) {
          throw new UnsupportedSqlException("substring with a pattern");
        }
        Expression start = call.get(1);
        yield call.size() == 2
            ? textual(Operation.SUBSTRING, call.get(0), Calls.atLeast(start, 1))
            : between(
                call.get(0),
                start,
                Literals.integer(call.get(2))
                    .map(length -> Calls.plus(start, length))
                    .orElseGet(() -> Calls.integer(Operation.ADD, start, call.integer(2))));
      }
      case "left", "right" -> {
        // A negative count means all but that many characters.
        Expression count = call.expect(2).integer(1);
        Expression kept =
            Literals.integer(count).orElse(-1L) >= 0
                ? count
                : Calls.choose(
                    Calls.test(Operation.LESS, count, Literal.of(0)),
                    Calls.atLeast(
                        Calls.integer(
                            Operation.ADD,
                            Calls.integer(Operation.CHARACTER_LENGTH, text(call.get(0))),
                            count),
                        0),
                    count);
        yield call.name().equals("left")
            ? textual(Operation.SUBSTRING, call.get(0), Literal.of(1), kept)
            : textual(Operation.RIGHT, call.get(0), kept);
      }
      case "split_part" -> {
        if (call.expect(3).constantInteger(2, 0) != 1 || call.constant(1).isEmpty()) {
          throw new UnsupportedSqlException("split_part of any part but the first");
        }
        yield textual(Operation.BEFORE_FIRST, call.get(0), call.get(1));
      }
      case "trim", "btrim" -> trim(Operation.TRIM, call);
      case "ltrim" -> trim(Operation.TRIM_LEADING, call);
      case "rtrim" -> trim(Operation.TRIM_TRAILING, call);
      case "lpad" -> pad(Operation.PAD_LEFT, call);
      case "rpad" -> pad(Operation.PAD_RIGHT, call);
      case "replace" ->
          textual(Operation.REPLACE, call.expect(3).get(0), text(call.get(1)), text(call.get(2)));
      case "repeat" ->
          textual(Operation.REPEAT, call.expect(2).get(0), Calls.atLeast(call.integer(1), 0));
      case "reverse" -> textual(Operation.REVERSE, call.only());
      case "strpos" ->
          Calls.integer(Operation.POSITION, text(call.expect(2).get(0)), text(call.get(1)));
      case "position" ->
          Calls.integer(Operation.POSITION, text(call.expect(2).get(1)), text(call.get(0)));
      default -> super.call(call);
    };
  }

  private Collation ignoringCase() {
    return folding.isDefault()
        ? Collation.IGNORE_CASE
        : new Collation(CaseRule.IGNORED_IN_ASCII, false, false, true, true);
  }

  /** These functions see the padding of a CHAR, and print a boolean as one letter. */
  private Expression printed(Expression value) {
    if (value.type().is(Kind.TEXT) && value.type().value().has(Trait.PADDED)) {
      return textual(
          Operation.PAD_RIGHT, value, Literal.of(value.type().value().length()), Literal.of(" "));
    }
    return value.type().is(Kind.BOOLEAN)
        ? textual(Operation.SUBSTRING, value, Literal.of(1), Literal.of(1))
        : text(value);
  }
}
