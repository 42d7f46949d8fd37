package io.rowferry.connectors.oracle;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionReader;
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
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import java.util.List;

/**
 * What operators and functions mean in Oracle's defaults, checks, virtual columns and indexes. An
 * empty text is NULL, and every NUMBER is a decimal.
 */
final class OracleRules extends SourceRules {
  static ExpressionReader reader() {
    return new SqlReader(OracleRules::new);
  }

  @Override
  protected MaskedSql.Quoting quoting() {
    return MaskedSql.Quoting.STANDARD;
  }

  @Override
  protected void prepare(MaskedSql sql) {
    sql.replace("\\b(sysdate|systimestamp)\\b", word -> sql.name(word.group(1)) + "()");
    sql.replace("\\^=", "<>");
  }

  @Override
  protected boolean sortsNullFirst() {
    return false;
  }

  @Override
  protected Expression stringLiteral(String text) {
    return text.isEmpty() ? Literals.NULL : super.stringLiteral(text);
  }

  /**
   * A CHAR keeps its padding in functions. A number prints without trailing zeros, and a date by
   * the session's format.
   */
  @Override
  protected Expression text(Expression value) {
    ExpressionType type = value.type();
    if (type.is(Kind.TEXT) && type.value().has(Trait.PADDED)) {
      return Call.of(
          Operation.PAD_RIGHT,
          ExpressionType.TEXT,
          value,
          Literal.of(type.value().length()),
          Literal.of(" "));
    }
    if (type.hasDate() || (type.is(Kind.DECIMAL) && type.scale() != 0)) {
      throw Coercions.mismatch(type, ExpressionType.TEXT);
    }
    return super.text(value);
  }

  @Override
  protected Expression cast(Expression value, TypeName type) {
    if (!type.name().equals("number")) {
      throw new UnsupportedSqlException("a cast to " + type.name());
    }
    return convert(
        value,
        ExpressionType.decimal(
            type.arguments().isEmpty() ? ExpressionType.ANY_SCALE : type.argument(1, 0)));
  }

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "/" -> division(Operation.DIVIDE, numbers(call), false);
      // A divisor of zero gives the dividend.
      case "mod" ->
          choose(
              List.of(
                  compare(Operation.EQUAL, List.of(call.expect(2).get(1), Literal.of(0))),
                  call.get(0),
                  division(Operation.REMAINDER, numbers(call), true)));
      case "+", "-" ->
          call.size() == 2 && call.get(0).type().is(Kind.TIMESTAMP)
              ? addInterval(
                  call.get(0),
                  Literal.of((call.name().equals("-") ? -1L : 1L) * call.constantInteger(1, 0)),
                  DateField.DAY)
              : super.call(call);
      case "round" -> Calls.round(call.expect(1, 2).number(0), call.constantInteger(1, 0));
      case "trunc" ->
          call.get(0).type().is(Kind.TIMESTAMP)
              ? Call.of(
                  Operation.START_OF,
                  ExpressionType.temporal(Kind.TIMESTAMP, 0),
                  call.only(),
                  DateField.DAY.literal())
              : Call.of(
                  Operation.TRUNCATE,
                  Calls.round(call.expect(1, 2).number(0), call.constantInteger(1, 0)).type(),
                  call.number(0),
                  Literal.of(call.constantInteger(1, 0)));
      case "nvl" -> oneOf(Operation.COALESCE, call.expect(2).all());
      case "nvl2" ->
          choose(
              List.of(
                  Calls.test(Operation.IS_NULL, call.expect(3).get(0)), call.get(2), call.get(1)));
      case "greatest" -> oneOf(Operation.GREATEST, call.all());
      case "least" -> oneOf(Operation.LEAST, call.all());
      case "||", "concat" ->
          nullIfEmpty(
              concat(
                  Operation.CONCAT,
                  call.all().stream().map(value -> Calls.orEmpty(text(value))).toList()));
      case "length" -> Calls.integer(Operation.CHARACTER_LENGTH, text(call.only()));
      case "trim" -> nullIfEmpty(trim(Operation.TRIM, call));
      case "ltrim" -> nullIfEmpty(trim(Operation.TRIM_LEADING, call));
      case "rtrim" -> nullIfEmpty(trim(Operation.TRIM_TRAILING, call));
      case "substr" -> {
        int start = call.expect(2, 3).constantInteger(1, 0);
        if (start < 0) {
          throw new UnsupportedSqlException("substr with a negative start");
        }
        Literal first = Literal.of(Math.max(1, start));
        yield nullIfEmpty(
            call.size() == 2
                ? textual(Operation.SUBSTRING, call.get(0), first)
                : textual(
                    Operation.SUBSTRING, call.get(0), first, Calls.atLeast(call.integer(2), 0)));
      }
      case "instr" ->
          Calls.integer(Operation.POSITION, text(call.expect(2).get(0)), text(call.get(1)));
      case "like" ->
          like(
              call.get(0),
              call.get(1),
              call.size() == 3 ? call.constant(2) : Patterns.NO_ESCAPE,
              Collation.EXACT);
      case "regexp_like" -> {
        // A backslash is an ordinary character inside Oracle's brackets.
        if (call.expect(2).constant(1).matches("(?s).*\\[[^]]*\\\\.*")) {
          throw new UnsupportedSqlException(
              "a backslash inside the brackets of a regular expression");
        }
        yield Calls.test(
            Operation.MATCHES, text(call.get(0)), regex(call.constant(1), "[^\\n]", "$"));
      }
      case "extract" -> {
        if (unit(call.constant(0)) == DateField.SECOND || call.get(1).type().is(Kind.INSTANT)) {
          throw new UnsupportedSqlException(
              "extract of seconds, or from a timestamp with a time zone");
        }
        yield extract(unit(call.constant(0)), call.get(1));
      }
      case "to_date" -> {
        if (!call.expect(2).constant(1).strip().matches("(?i)s?YYYY-MM-DD( HH24:MI:SS)?")) {
          throw new UnsupportedSqlException("the date format " + call.constant(1));
        }
        yield Coercions.timestamp(Literals.moment(call.constant(0).strip()));
      }
      case "sysdate" -> {
        differs(
            "The current time is that of the session's zone on the target, and no longer that of the server's host.");
        yield Calls.localNow(0);
      }
      case "current_date" -> Calls.localNow(0);
      case "localtimestamp" -> Calls.localNow(Math.min(6, call.constantInteger(0, 6)));
      case "systimestamp", "current_timestamp" ->
          Calls.now(Math.min(6, call.constantInteger(0, 6)));
      default -> super.call(call);
    };
  }

  private static Expression nullIfEmpty(Expression text) {
    return Call.of(Operation.NULL_IF, text.type(), text, Literal.of(""));
  }
}
