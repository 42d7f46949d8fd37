package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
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
 * What operators and functions mean in the defaults, checks, computed columns and filters of SQL
 * Server.
 */
final class SqlServerRules extends SourceRules {
  /** Trailing spaces never count, and the default collations ignore case but not accents. */
  private static final Collation DEFAULT =
      new Collation(CaseRule.IGNORED, false, true, false, false);

  static ExpressionReader reader() {
    return new SqlReader(SqlServerRules::new);
  }

  @Override
  protected MaskedSql.Quoting quoting() {
    return MaskedSql.Quoting.BRACKETS;
  }

  @Override
  protected void prepare(MaskedSql sql) {
    sql.replace(
        "\\bCONVERT\\((\"n\\d+\"(?:\\([^)]*\\))?)",
        call -> sql.name("convert") + "(" + sql.string(sql.unmask(call.group(1))));
    sql.replace(
        "\\b(datepart|dateadd|datediff)\\((\\w+)",
        call -> call.group(1) + "(" + sql.string(call.group(2)));
  }

  @Override
  protected Collation defaultCollation() {
    return DEFAULT;
  }

  /** The server's clock has no zone, and a datetimeoffset takes such a time to be in UTC. */
  @Override
  protected Expression assign(Expression value, ExpressionType column) {
    if (column.is(Kind.INSTANT) && Calls.is(value, Operation.IN_UTC)) {
      return value.children().get(0);
    }
    return super.assign(
        column.is(Kind.INTEGER) && !(value instanceof Literal) ? whole(value) : value, column);
  }

  @Override
  protected Expression cast(Expression value, TypeName type) {
    return switch (type.name()) {
      case "bit" ->
          value instanceof Literal literal
              ? Literals.convert(literal, ExpressionType.BOOLEAN)
              : Coercions.condition(value);
      case "tinyint", "smallint", "int", "bigint" -> whole(value);
      case "decimal", "numeric" -> convert(value, ExpressionType.decimal(type.argument(1, 0)));
      case "money" -> convert(value, ExpressionType.decimal(4));
      case "float" -> convert(value, ExpressionType.DOUBLE);
      case "date" -> convert(value, ExpressionType.DATE);
      case "varchar(max)", "nvarchar(max)" -> text(value);
      case "varchar", "nvarchar" ->
          textual(Operation.SUBSTRING, value, Literal.of(1), Literal.of(type.argument(0, 30)));
      default -> throw new UnsupportedSqlException("a cast to " + type.name());
    };
  }

  /**
   * A computed decimal has a scale by rules of its own, and money prints two digits of its four.
   */
  @Override
  protected Expression text(Expression value) {
    if (value.type().is(Kind.DECIMAL) || value.type().is(Kind.UUID)) {
      throw Coercions.mismatch(value.type(), ExpressionType.TEXT);
    }
    return super.text(value);
  }

  @Override
  protected Expression call(Arguments call) {
    return switch (call.name()) {
      case "convert" ->
          cast(
              call.expect(2, call.constantInteger(2, 0) == 0 ? 3 : 2).get(1),
              TypeName.parse(call.constant(0)));
      case "+" ->
          call.all().stream().allMatch(value -> value.type().is(Kind.TEXT))
              ? concat(Operation.CONCAT, call.all().stream().map(this::padded).toList())
              : super.call(call);
      case "/" -> {
        List<Expression> operands = numbers(call);
        if (operands.get(0).type().is(Kind.DECIMAL)) {
          throw new UnsupportedSqlException(
              "the division of decimals, whose scale SQL Server chooses by rules of its own");
        }
        yield division(
            operands.get(0).type().is(Kind.INTEGER) ? Operation.INTEGER_DIVIDE : Operation.DIVIDE,
            operands,
            false);
      }
      case "%" -> division(Operation.REMAINDER, numbers(call), false);
      case "round" -> {
        if (call.expect(2).get(0).type().is(Kind.FLOAT)) {
          throw new UnsupportedSqlException("rounding a float");
        }
        yield Calls.round(call.number(0), call.constantInteger(1, 0));
      }
      // The result has the type of the first argument.
      case "isnull" ->
          oneOf(
              Operation.COALESCE,
              List.of(
                  call.expect(2).get(0),
                  call.get(0).type().is(Kind.INTEGER) ? whole(call.get(1)) : call.get(1)));
      case "concat" ->
          concat(
              Operation.CONCAT,
              call.all().stream().map(value -> Calls.orEmpty(padded(text(value)))).toList());
      case "len" ->
          Calls.integer(
              Operation.CHARACTER_LENGTH,
              textual(Operation.TRIM_TRAILING, call.only(), Literal.of(" ")));
      case "ltrim" -> trim(Operation.TRIM_LEADING, call.expect(1));
      case "rtrim" -> trim(Operation.TRIM_TRAILING, call.expect(1));
      case "trim" -> trim(Operation.TRIM, call.expect(1));
      case "left" ->
          textual(
              Operation.SUBSTRING,
              padded(call.expect(2).get(0)),
              Literal.of(1),
              Calls.atLeast(call.integer(1), 0));
      case "right" ->
          textual(
              Operation.RIGHT, padded(call.expect(2).get(0)), Calls.atLeast(call.integer(1), 0));
      case "substring" ->
          between(
              padded(call.expect(3).get(0)),
              call.integer(1),
              Calls.integer(Operation.ADD, call.integer(1), call.integer(2)));
      case "like" -> {
        Expression text = text(call.expect(2).get(0));
        differs(
            "Whether trailing spaces count in LIKE depends on the column's type on the source. On the target they do.");
        if (!call.constant(1).contains("[")) {
          yield like(text, call.get(1), Patterns.NO_ESCAPE, text.type().collation());
        }
        differs(
            "A range of characters in a LIKE pattern follows the collation on the source, and code points on the target.");
        yield Calls.test(
            Operation.MATCHES, text, Literal.of(Patterns.wildcards(call.constant(1), '%', '_')));
      }
      case "newid", "newsequentialid" -> {
        if (!call.name().equals("newid")) {
          differs("The UUIDs are no longer in rising order.");
        }
        yield new Call(Operation.RANDOM_UUID, call.expect(0).all(), ExpressionType.of(Kind.UUID));
      }
      case "getdate", "current_timestamp", "sysdatetime" -> {
        differs(
            "The current time is that of the session's zone on the target, and no longer that of the server's host.");
        yield Calls.localNow(call.name().equals("sysdatetime") ? 6 : 3);
      }
      case "getutcdate" -> Calls.inUtc(Calls.now(3));
      case "sysutcdatetime" -> Calls.inUtc(Calls.now(6));
      case "sysdatetimeoffset" -> Calls.now(6);
      case "datepart" -> extract(unit(call.expect(2).constant(0)), withoutZone(call.get(1)));
      case "dateadd" -> {
        Expression sum =
            addInterval(
                Coercions.timestamp(withoutZone(call.expect(3).get(2))),
                whole(call.get(1)),
                unit(call.constant(0)));
        yield call.get(2).type().is(Kind.DATE) ? Coercions.date(sum) : sum;
      }
      // The function counts the boundaries that are crossed, and not whole days.
      case "datediff" -> {
        if (unit(call.expect(3).constant(0)) != DateField.DAY) {
          throw new UnsupportedSqlException("datediff in any unit but days");
        }
        yield Calls.integer(
            Operation.DAYS_BETWEEN,
            Coercions.date(withoutZone(call.get(2))),
            Coercions.date(withoutZone(call.get(1))));
      }
      default -> super.call(call);
    };
  }

  /** A conversion to an integer drops the fraction. */
  private Expression whole(Expression value) {
    boolean fraction = value.type().is(Kind.DECIMAL) || value.type().is(Kind.FLOAT);
    return fraction
        ? Calls.cast(
            Call.of(Operation.TRUNCATE, Calls.round(value, 0).type(), value, Literal.of(0)),
            ExpressionType.INTEGER)
        : convert(value, ExpressionType.INTEGER);
  }

  /** A CHAR keeps its padding in a longer text. */
  private Expression padded(Expression text) {
    return text.type().value().has(Trait.PADDED)
        ? textual(
            Operation.PAD_RIGHT, text, Literal.of(text.type().value().length()), Literal.of(" "))
        : text;
  }

  private static Expression withoutZone(Expression value) {
    if (value.type().is(Kind.INSTANT)) {
      throw new UnsupportedSqlException(
          "a date function of a datetimeoffset, which uses the value's own offset");
    }
    return value;
  }
}
