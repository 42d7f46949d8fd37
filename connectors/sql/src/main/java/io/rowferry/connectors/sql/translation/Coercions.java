package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import java.util.function.Function;

/** The conversions that engines make without being asked, written out as casts. */
public final class Coercions {
  /** Within each list, a kind converts to any later one. */
  private static final List<List<Kind>> WIDENINGS =
      List.of(
          List.of(Kind.BITS, Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT),
          List.of(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT));

  private Coercions() {}

  /** Converts the values to one type. {@code textType} chooses it if they are all texts. */
  public static List<Expression> unify(
      List<Expression> values, Function<List<Expression>, ExpressionType> textType) {
    ExpressionType leading =
        values.stream()
            .filter(value -> !isUntyped(value))
            .map(Expression::type)
            .findFirst()
            .orElse(ExpressionType.TEXT);
    List<Expression> typed = values.stream().map(value -> readAs(value, leading)).toList();
    List<Expression> known = typed.stream().filter(value -> !Literals.isNull(value)).toList();
    ExpressionType type =
        known.stream().map(Expression::type).reduce(Coercions::wider).orElse(leading);
    ExpressionType common = type.is(Kind.TEXT) ? textType.apply(known) : type;
    return typed.stream().map(value -> to(value, common)).toList();
  }

  /** The type of a result that is one of the unified values. */
  public static ExpressionType widest(List<Expression> unified) {
    ExpressionType type =
        unified.stream().map(Expression::type).reduce(Coercions::wider).orElseThrow();
    return type.is(Kind.TEXT) ? ExpressionType.text(type.collation()) : type;
  }

  /** Widens a value, or gives a text another collation. */
  public static Expression to(Expression value, ExpressionType type) {
    ExpressionType from = value.type();
    if (Literals.isNull(value)) {
      return new Literal(null, type);
    }
    if (from.kind() == type.kind()) {
      if (from.is(Kind.FLOAT) && from.value().precision() < type.value().precision()) {
        return Calls.cast(value, type);
      }
      return from.collation().equals(type.collation()) ? value : collate(value, type.collation());
    }
    if (wider(from, type).kind() != type.kind()) {
      throw mismatch(from, type);
    }
    if (value instanceof Literal literal && !type.is(Kind.INSTANT)) {
      return Literals.convert(literal, type.is(Kind.DECIMAL) ? ExpressionType.decimal(0) : type);
    }
    if ((from.is(Kind.BOOLEAN) || from.is(Kind.BITS)) && !type.is(Kind.INTEGER)) {
      return to(Calls.cast(value, ExpressionType.INTEGER), type);
    }
    if (type.is(Kind.INSTANT)
        && Calls.is(value, Operation.CAST)
        && from.is(Kind.TIMESTAMP)
        && value.children().get(0).type().is(Kind.INSTANT)) {
      // A round trip through the session's zone would be wrong in the hour that the clocks repeat.
      return value.children().get(0);
    }
    return Calls.cast(value, type.is(Kind.DECIMAL) ? ExpressionType.decimal(0) : type);
  }

  public static Expression collate(Expression text, Collation collation) {
    ExpressionType type = ExpressionType.text(collation);
    return text instanceof Literal literal
        ? new Literal(literal.value(), type)
        : Call.of(Operation.COLLATE, type, text);
  }

  public static Expression number(Expression value) {
    Expression typed = readAs(value, ExpressionType.INTEGER);
    if (typed.type().is(Kind.FLOAT)) {
      return to(typed, ExpressionType.DOUBLE);
    }
    return typed.type().isNumber() ? typed : to(typed, ExpressionType.INTEGER);
  }

  public static Expression integer(Expression value) {
    Expression number = number(value);
    return number.type().is(Kind.DECIMAL) && number.type().scale() == 0
        ? Calls.cast(number, ExpressionType.INTEGER)
        : to(number, ExpressionType.INTEGER);
  }

  /** A number is true unless it is zero. */
  public static Expression condition(Expression value) {
    if (value.type().is(Kind.BOOLEAN) || Literals.isNull(value)) {
      return to(value, ExpressionType.BOOLEAN);
    }
    return Calls.test(Operation.NOT_EQUAL, number(value), Literal.of(0));
  }

  /** Returns the value as a TIMESTAMP. An instant is taken in the session's zone. */
  public static Expression timestamp(Expression value) {
    Expression typed = readAs(value, ExpressionType.DATE);
    ExpressionType type = ExpressionType.temporal(Kind.TIMESTAMP, typed.type().scale());
    return typed.type().is(Kind.INSTANT) ? Calls.cast(typed, type) : to(typed, type);
  }

  public static Expression date(Expression value) {
    Expression typed = readAs(value, ExpressionType.DATE);
    return typed.type().is(Kind.DATE) ? typed : Calls.cast(timestamp(typed), ExpressionType.DATE);
  }

  /** Whether the value is a constant that takes its type from its context. */
  public static boolean isUntyped(Expression value) {
    return value instanceof Literal literal
        && (literal.value() == null
            || literal.type().is(Kind.TEXT)
            || literal.type().is(Kind.BINARY)
            || literal.type().is(Kind.OTHER));
  }

  public static String describe(ExpressionType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "a boolean";
      case INTEGER -> "an integer";
      case DECIMAL -> "a decimal";
      case FLOAT -> "a floating-point number";
      case TEXT -> "a text";
      case BINARY -> "a binary string";
      case BITS -> "a bit string";
      case DATE -> "a date";
      case TIME -> "a time";
      case TIMESTAMP -> "a timestamp";
      case INSTANT -> "a timestamp with a time zone";
      case UUID -> "a UUID";
      case JSON -> "a JSON value";
      case OTHER -> "a value of a type that only its own engine has";
    };
  }

  public static UnsupportedSqlException mismatch(ExpressionType from, ExpressionType to) {
    return new UnsupportedSqlException(
        "the conversion of " + describe(from) + " to " + describe(to));
  }

  private static Expression readAs(Expression value, ExpressionType context) {
    if (!isUntyped(value) || !(value instanceof Literal literal)) {
      return value;
    }
    String text = literal.value();
    if (text == null) {
      return new Literal(null, context);
    }
    if (literal.type().is(Kind.OTHER) && context.value().labels().isEmpty()) {
      throw new UnsupportedSqlException("the type of the constant '" + text + "'");
    }
    if (context.isNumber() || context.is(Kind.BITS)) {
      return literal.type().is(Kind.BINARY)
          ? Literals.convert(literal, ExpressionType.INTEGER)
          : Literals.number(text);
    }
    if (context.hasDate()) {
      return Literals.moment(text);
    }
    return literal.type().kind() == context.kind()
        ? literal
        : Literals.convert(literal, context.is(Kind.TEXT) ? ExpressionType.TEXT : context);
  }

  private static ExpressionType wider(ExpressionType left, ExpressionType right) {
    if (left.kind() != right.kind()
        && WIDENINGS.stream()
            .noneMatch(kinds -> kinds.contains(left.kind()) && kinds.contains(right.kind()))) {
      throw mismatch(left, right);
    }
    Kind kind =
        WIDENINGS.stream()
            .flatMap(List::stream)
            .filter(each -> left.is(each) || right.is(each))
            .reduce((first, second) -> second)
            .orElse(left.kind());
    int scale =
        Math.min(left.scale(), right.scale()) < 0
            ? ExpressionType.ANY_SCALE
            : Math.max(left.scale(), right.scale());
    return switch (kind) {
      case BITS, INTEGER -> ExpressionType.INTEGER;
      case DECIMAL -> ExpressionType.decimal(scale);
      case FLOAT -> ExpressionType.DOUBLE;
      case TIME, TIMESTAMP, INSTANT -> ExpressionType.temporal(kind, scale);
      case BOOLEAN, DATE -> ExpressionType.of(kind);
      case TEXT, BINARY, UUID, JSON, OTHER -> left;
    };
  }
}
