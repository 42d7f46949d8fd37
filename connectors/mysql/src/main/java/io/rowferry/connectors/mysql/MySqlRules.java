package io.rowferry.connectors.mysql;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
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
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * What operators and functions mean in MySQL and MariaDB. The servers store SQL in their own
 * wording, so only the names that their catalogs print are here.
 */
final class MySqlRules extends MySqlDateRules {
  /** The default of {@code div_precision_increment}. */
  private static final int QUOTIENT_DIGITS = 4;

  /** Decimals are computed in groups of this many digits. */
  private static final int GROUP = 9;

  private static final int MAX_SCALE = 30;

  private final boolean mariaDb;
  private final BooleanSupplier roundsQuotients;

  MySqlRules(boolean mariaDb, BooleanSupplier roundsQuotients) {
    this.mariaDb = mariaDb;
    this.roundsQuotients = roundsQuotients;
  }

  @Override
  protected MaskedSql.Quoting quoting() {
    return MaskedSql.Quoting.BACKSLASHES;
  }

  /** MySQL's information_schema escapes the SQL of checks and generated columns once more. */
  @Override
  protected String runnable(String catalogText) {
    int quote = catalogText.indexOf('\'');
    return quote > 0 && catalogText.charAt(quote - 1) == '\\'
        ? catalogText.replaceAll("\\\\([\\\\'])", "$1")
        : catalogText;
  }

  @Override
  protected void prepare(MaskedSql sql) {
    sql.replace("\\bchar(\\(\\d+\\))? charset binary", "binary");
    sql.replace(" charset \\w+", "");
    sql.replace(" MOD ", " % ");
    // MariaDB prints a double negation in a way that the parser would take for a comment.
    sql.replace("--", "+");
    sql.replace("\\bconvert\\(", call -> sql.name("convert") + "(");
    sql.replace(" using (\\w+)\\)", charset -> ", " + sql.string(charset.group(1)) + ")");
    sql.replace("\\bstraight_join\\b(?=.*\\bon\\b)", "join");
    sql.replace("\\b(use|force|ignore) index (for [a-z ]+)?\\([^)]*\\)", "");
    sql.replace(
        "\\bb('s\\d+')", bits -> new BigInteger("0" + sql.unmask(bits.group(1)), 2).toString());
    sql.replace("\\btimestampdiff\\((\\w+)", call -> "timestampdiff(" + sql.string(call.group(1)));
    sql.replace("\\binterval ", word -> sql.name("interval") + "(");
    sql.replace(
        " ((?:year|quarter|month|week|day|hour|minute|second|microsecond)(?:_\\w+)?)\\b(?!\\()",
        unit -> ", " + sql.string(unit.group(1)) + ")");
    sql.encloseTestedSubqueries();
  }

  @Override
  protected Collation defaultCollation() {
    return MySqlCollations.of(mariaDb ? "utf8mb4_general_ci" : "utf8mb4_0900_ai_ci");
  }

  @Override
  protected Expression collate(Expression text, String collation) {
    return Call.of(Operation.COLLATE, ExpressionType.text(MySqlCollations.of(collation)), text);
  }

  @Override
  protected boolean prefersResultNames() {
    return true;
  }

  /** A quotient has more digits inside an expression than the server finally shows. */
  @Override
  protected Expression result(Expression value) {
    boolean hiddenDigits =
        value.type().is(Kind.DECIMAL)
            && !Calls.is(value, Operation.ROUND)
            && value.walk().anyMatch(part -> Calls.is(part, Operation.DIVIDE));
    return hiddenDigits && value.type().scale() >= 0
        ? Calls.round(value, Math.min(MAX_SCALE, value.type().scale()))
        : value;
  }

  /** MariaDB rounds a quotient before it compares it, and MySQL does not. */
  @Override
  protected List<Expression> comparable(List<Expression> values) {
    return super.comparable(mariaDb ? values.stream().map(this::result).toList() : values);
  }

  /** If one of the results is a text, the others become texts. */
  @Override
  protected List<Expression> unify(List<Expression> values) {
    boolean text =
        values.stream().anyMatch(value -> value.type().is(Kind.TEXT) && !Literals.isNull(value));
    return super.unify(text ? values.stream().map(this::text).toList() : values);
  }

  @Override
  protected Expression text(Expression value) {
    ExpressionType text = ExpressionType.text(defaultCollation());
    if (value.type().is(Kind.TIMESTAMP) || value.type().is(Kind.INSTANT)) {
      return Calls.cast(Coercions.timestamp(value), text);
    }
    return super.text(value.type().is(Kind.BOOLEAN) ? Coercions.integer(value) : value);
  }

  @Override
  protected Expression cast(Expression value, TypeName type) {
    return switch (type.name()) {
      case "signed" -> convert(value, ExpressionType.INTEGER);
      case "unsigned" -> {
        if (!value.type().value().has(Trait.UNSIGNED)) {
          differs("A cast to UNSIGNED keeps a negative number, where the source adds 2^64 to it.");
        }
        yield convert(value, ExpressionType.INTEGER);
      }
      case "decimal" -> {
        Expression number = convert(value, ExpressionType.decimal(type.argument(1, 0)));
        // The server gives the largest number of the type in place of one that does not fit.
        BigDecimal largest =
            new BigDecimal(
                BigInteger.TEN.pow(type.argument(0, 10)).subtract(BigInteger.ONE),
                type.argument(1, 0));
        yield oneOf(
            Operation.GREATEST,
            List.of(
                oneOf(
                    Operation.LEAST,
                    List.of(
                        Calls.round(number, type.argument(1, 0)),
                        Literals.number(largest.toPlainString()))),
                Literals.number(largest.negate().toPlainString())));
      }
      case "double" -> convert(value, ExpressionType.DOUBLE);
      case "char" -> {
        Expression text = Coercions.to(text(value), ExpressionType.text(defaultCollation()));
        yield type.arguments().isEmpty()
            ? text
            : textual(Operation.SUBSTRING, text, Literal.of(1), Literal.of(type.argument(0, 0)));
      }
      case "date" -> convert(value, ExpressionType.DATE);
      case "datetime", "time" -> {
        if (value.type().scale() > type.argument(0, 0)) {
          throw new UnsupportedSqlException("a cast that drops fractions of a second");
        }
        yield convert(
            value,
            ExpressionType.temporal(
                type.name().equals("time") ? Kind.TIME : Kind.TIMESTAMP, type.argument(0, 0)));
      }
      default -> throw new UnsupportedSqlException("a cast to " + type.name());
    };
  }

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "<=>" -> compare(Operation.NOT_DISTINCT, call.all());
      case "xor" ->
          Calls.test(
              Operation.NOT_EQUAL,
              Coercions.condition(call.get(0)),
              Coercions.condition(call.get(1)));
      case "isnull" -> Calls.test(Operation.IS_NULL, call.only());
      case "if" -> choose(call.expect(3).all());
      case "ifnull" -> oneOf(Operation.COALESCE, call.expect(2).all());
      case "greatest" -> oneOf(Operation.GREATEST, call.all());
      case "least" -> oneOf(Operation.LEAST, call.all());
      case "-" -> {
        if (call.size() == 2
            && call.all().stream()
                .anyMatch(
                    value ->
                        value.type().is(Kind.INTEGER)
                            && value.type().value().has(Trait.UNSIGNED))) {
          differs(
              "A negative difference of unsigned integers is an error on the source, and not on the target.");
        }
        yield super.call(call);
      }
      case "/" -> divide(numbers(call));
      case "div" -> lenientDivision(Operation.INTEGER_DIVIDE, numbers(call));
      case "%" -> lenientDivision(Operation.REMAINDER, numbers(call));
      case "&" -> {
        if (call.all().stream().noneMatch(value -> Literals.integer(value).orElse(-1L) >= 0)) {
          throw new UnsupportedSqlException("the operator & without a constant mask");
        }
        yield Calls.integer(Operation.BIT_AND, call.integer(0), call.integer(1));
      }
      case "round", "truncate" -> rounded(call);
      case "pow" ->
          Call.of(
              Operation.POWER,
              ExpressionType.DOUBLE,
              real(call.expect(2).get(0)),
              real(call.get(1)));
      case "exp" -> Call.of(Operation.EXP, ExpressionType.DOUBLE, real(call.only()));
      case "sqrt" ->
          Calls.choose(
              compare(Operation.GREATER_OR_EQUAL, List.of(real(call.only()), Literal.of(0))),
              Call.of(Operation.SQUARE_ROOT, ExpressionType.DOUBLE, real(call.only())),
              new Literal(null, ExpressionType.DOUBLE));
      case "ln", "log" ->
          Calls.choose(
              compare(Operation.GREATER, List.of(real(call.only()), Literal.of(0))),
              Call.of(Operation.LN, ExpressionType.DOUBLE, real(call.only())),
              new Literal(null, ExpressionType.DOUBLE));
      case "rand" -> new Call(Operation.RANDOM, call.expect(0).all(), ExpressionType.DOUBLE);
      case "uuid" -> {
        differs(
            "The UUIDs are random ones (version 4), and no longer based on the time (version 1).");
        yield new Call(Operation.RANDOM_UUID, call.expect(0).all(), ExpressionType.of(Kind.UUID));
      }
      case "json_valid" ->
          call.only().type().is(Kind.JSON)
              ? Calls.choose(
                  Calls.test(Operation.IS_NULL, call.only()),
                  new Literal(null, ExpressionType.BOOLEAN),
                  Literal.of(true))
              : Calls.test(Operation.IS_JSON, text(call.only()));
      case "json_extract" -> Patterns.jsonElement(json(call.expect(2).get(0)), call.constant(1));
      case "json_unquote" -> unquoted(call.only());
      case "json_array", "json_object" ->
          new Literal(
              call.expect(0).name().equals("json_array") ? "[]" : "{}",
              ExpressionType.of(Kind.JSON));
      default -> textFunction(call);
    };
  }

  @Override
  protected Expression aggregate(Arguments call, AggregateBuilder build) {
    return switch (call.name()) {
      case "sum" -> {
        Expression number = Coercions.number(call.only());
        yield build.of(
            AggregateFunction.SUM,
            number.type().is(Kind.FLOAT)
                ? ExpressionType.DOUBLE
                : ExpressionType.decimal(number.type().scale()),
            List.of(number));
      }
      // The average of exact numbers has the digits of a quotient.
      case "avg" ->
          call.only().type().is(Kind.FLOAT)
              ? build.of(AggregateFunction.AVERAGE, ExpressionType.DOUBLE, List.of(call.number(0)))
              : quotient(
                  numbers(
                      new Arguments(
                          "/",
                          List.of(
                              aggregate(new Arguments("sum", call.all()), build),
                              aggregate(new Arguments("count", call.all()), build)))));
      // MariaDB gives these with ten fractional digits.
      case "percent_rank", "cume_dist" ->
          mariaDb ? Calls.round(super.aggregate(call, build), 10) : super.aggregate(call, build);
      case "group_concat" -> {
        differs(
            "The source cuts the result of GROUP_CONCAT at group_concat_max_len, and the target does not.");
        Expression item = text(call.expect(2).get(0));
        yield build.of(
            AggregateFunction.LIST, textResult(List.of(item)), List.of(item, call.get(1)));
      }
      default -> super.aggregate(call, build);
    };
  }

  private Expression textFunction(Arguments call) {
    return switch (call.name()) {
      case "like" ->
          like(
              call.get(0),
              call.get(1),
              call.size() == 3 ? call.constant(2) : "\\",
              textType(List.of(text(call.get(0)), text(call.get(1)))).collation());
      case "regexp", "regexp_like" -> {
        // A regular expression follows the collation's rule for case, but never its rule for
        // accents.
        Expression text = text(call.expect(2).get(0));
        String lineEnds = mariaDb ? "\\n" : "\\n\\r";
        yield Calls.test(
            Operation.MATCHES,
            text,
            regex(call.constant(1), "[^" + lineEnds + "]", "(?=[" + lineEnds + "]?$)"));
      }
      case "concat" -> concat(Operation.CONCAT, call.all());
      case "concat_ws" ->
          concat(Operation.CONCAT_WITH_SEPARATOR, call.expect(2, Integer.MAX_VALUE).all());
      case "lcase" -> textual(Operation.LOWER, call.only());
      case "ucase" -> textual(Operation.UPPER, call.only());
      case "char_length" -> Calls.integer(Operation.CHARACTER_LENGTH, text(call.only()));
      case "length", "octet_length" ->
          Calls.integer(
              Operation.BYTE_LENGTH,
              call.only().type().is(Kind.BINARY) ? call.only() : inUtf8(call));
      case "md5" -> Call.of(Operation.MD5, ExpressionType.text(defaultCollation()), inUtf8(call));
      case "substr" -> substring(call.expect(2, 3));
      case "left" ->
          textual(
              Operation.SUBSTRING,
              call.expect(2).get(0),
              Literal.of(1),
              Calls.atLeast(call.integer(1), 0));
      case "right" ->
          textual(Operation.RIGHT, call.expect(2).get(0), Calls.atLeast(call.integer(1), 0));
      case "substring_index" -> substringIndex(call.expect(3));
      case "trim" -> trim(Operation.TRIM, call);
      case "ltrim" -> trim(Operation.TRIM_LEADING, call);
      case "rtrim" -> trim(Operation.TRIM_TRAILING, call);
      case "lpad" -> pad(Operation.PAD_LEFT, call);
      case "rpad" -> pad(Operation.PAD_RIGHT, call);
      case "replace" ->
          textual(Operation.REPLACE, call.expect(3).get(0), text(call.get(1)), text(call.get(2)));
      case "repeat" ->
          textual(Operation.REPEAT, call.expect(2).get(0), Calls.atLeast(call.integer(1), 0));
      case "reverse" -> textual(Operation.REVERSE, call.only());
      case "locate" ->
          new Call(
              Operation.POSITION,
              comparable(List.of(text(call.expect(2).get(1)), text(call.get(0)))),
              ExpressionType.INTEGER);
      case "convert" -> {
        if (!call.constant(1).startsWith("utf8")) {
          throw new UnsupportedSqlException(
              "a conversion to the character set " + call.constant(1));
        }
        Expression text = text(call.get(0));
        yield text.type().collation().utf8() && text.type().collation().ignoresCase()
            ? text
            : Coercions.to(text, ExpressionType.text(defaultCollation()));
      }
      default -> super.call(call);
    };
  }

  private Expression inUtf8(Arguments call) {
    Expression text = text(call.only());
    if (!text.type().collation().utf8()) {
      throw new UnsupportedSqlException(
          "the function " + call.name() + " of a text that is not stored in UTF-8");
    }
    return text;
  }

  /** A negative start counts from the end. A start of 0, or one outside the text, gives nothing. */
  private Expression substring(Arguments call) {
    Expression text = text(call.get(0));
    Expression start = call.integer(1);
    if (Literals.integer(start).orElse(0L) < 1) {
      Expression afterEnd = Calls.plus(Calls.integer(Operation.CHARACTER_LENGTH, text), 1);
      Expression fromEnd = Calls.integer(Operation.ADD, afterEnd, start);
      start =
          Calls.choose(
              Calls.test(Operation.GREATER, start, Literal.of(0)),
              start,
              Calls.test(Operation.LESS, fromEnd, Literal.of(1)),
              afterEnd,
              fromEnd);
    }
    return call.size() == 2
        ? textual(Operation.SUBSTRING, text, start)
        : textual(Operation.SUBSTRING, text, start, Calls.atLeast(call.integer(2), 0));
  }

  private Expression substringIndex(Arguments call) {
    int count = call.constantInteger(2, 0);
    String delimiter = call.constant(1);
    if (Math.abs(count) != 1 || delimiter.length() != 1) {
      throw new UnsupportedSqlException(
          "substring_index, except for the first or last part before a single character");
    }
    return count == 1
        ? textual(Operation.BEFORE_FIRST, call.get(0), Literal.of(delimiter))
        : textual(
            Operation.REVERSE,
            textual(
                Operation.BEFORE_FIRST,
                textual(Operation.REVERSE, call.get(0)),
                Literal.of(delimiter)));
  }

  private Expression divide(List<Expression> operands) {
    noteZeroDivisor(operands);
    Expression quotient = quotient(operands);
    return quotient.type().is(Kind.DECIMAL) && roundsQuotients.getAsBoolean()
        ? result(quotient)
        : quotient;
  }

  private Expression lenientDivision(Operation operation, List<Expression> operands) {
    noteZeroDivisor(operands);
    return division(operation, operands, true);
  }

  private void noteZeroDivisor(List<Expression> operands) {
    boolean onWrite =
        operands
            .get(1)
            .walk()
            .anyMatch(part -> part instanceof ColumnReference column && column.alias().isEmpty());
    if (onWrite) {
      differs(
          "A division by zero gives NULL on the target. In strict mode, the source refuses such a row.");
    }
  }

  /**
   * The server cuts a quotient off after whole groups of digits, and shows four more than the
   * dividend has.
   */
  private Expression quotient(List<Expression> operands) {
    Expression quotient = division(Operation.DIVIDE, operands, true);
    if (quotient.type().is(Kind.FLOAT)) {
      return quotient;
    }
    int dividend = heldDigits(operands.get(0));
    int divisor = heldDigits(operands.get(1));
    int digits =
        Math.max(
            grouped(dividend) + grouped(divisor), grouped(dividend + divisor + QUOTIENT_DIGITS));
    return Call.of(
        Operation.TRUNCATE,
        ExpressionType.decimal(
            Math.min(MAX_SCALE, operands.get(0).type().scale() + QUOTIENT_DIGITS)),
        quotient,
        Literal.of(digits));
  }

  private static int heldDigits(Expression number) {
    return Calls.is(number, Operation.TRUNCATE)
        ? Literals.constantInteger(number.children().get(1), "a scale")
        : number.type().scale();
  }

  private static int grouped(int digits) {
    return (digits + GROUP - 1) / GROUP * GROUP;
  }

  private static Expression rounded(Arguments call) {
    Expression number = call.expect(1, 2).number(0);
    int scale = call.constantInteger(1, 0);
    if (number.type().is(Kind.INTEGER) && scale >= 0) {
      return number;
    }
    ExpressionType type =
        number.type().is(Kind.FLOAT)
            ? ExpressionType.DOUBLE
            : ExpressionType.decimal(Math.max(0, scale));
    return Call.of(
        call.name().equals("round") ? Operation.ROUND : Operation.TRUNCATE,
        type,
        number,
        Literal.of(scale));
  }

  private static Expression real(Expression value) {
    return Coercions.to(Coercions.number(value), ExpressionType.DOUBLE);
  }

  /** MariaDB keeps JSON in text columns. */
  private static Expression json(Expression value) {
    return value.type().is(Kind.TEXT)
        ? Calls.cast(value, ExpressionType.of(Kind.JSON))
        : Coercions.to(value, ExpressionType.of(Kind.JSON));
  }

  /** JSON's null becomes the text {@code null}. */
  private Expression unquoted(Expression value) {
    if (!value.type().is(Kind.JSON)) {
      throw new UnsupportedSqlException("json_unquote of anything but JSON");
    }
    ExpressionType type =
        ExpressionType.text(MySqlCollations.of(mariaDb ? "utf8mb4_general_ci" : "utf8mb4_bin"));
    return Calls.choose(
        Calls.test(Operation.IS_NULL, value),
        new Literal(null, type),
        Call.of(
            Operation.COALESCE,
            type,
            Call.of(Operation.JSON_TEXT, type, value),
            new Literal("null", type)));
  }
}
