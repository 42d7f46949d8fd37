package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.AggregateFunction;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.DateField;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.TypeName;
import java.math.BigDecimal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Says what one engine's operators and functions mean, by building them from {@link Operation}s.
 * This class has what standard SQL defines, and a subclass adds what its engine does differently.
 * Anything that neither names is refused. An instance serves one expression or view.
 */
public abstract class SourceRules {
  private static final Map<String, Operation> COMPARISONS =
      Map.of(
          "=",
          Operation.EQUAL,
          "<>",
          Operation.NOT_EQUAL,
          "!=",
          Operation.NOT_EQUAL,
          "<",
          Operation.LESS,
          "<=",
          Operation.LESS_OR_EQUAL,
          ">",
          Operation.GREATER,
          ">=",
          Operation.GREATER_OR_EQUAL,
          "is not distinct from",
          Operation.NOT_DISTINCT,
          "in",
          Operation.IN);

  private final Set<String> differences = new LinkedHashSet<>();

  protected abstract MaskedSql.Quoting quoting();

  /** Converts a value to the type that a CAST names. */
  protected abstract Expression cast(Expression value, TypeName type);

  /** Undoes any escaping that the catalog adds to SQL. */
  protected String runnable(String catalogText) {
    return catalogText;
  }

  /** Rewrites syntax that the parser does not know. */
  protected void prepare(MaskedSql sql) {}

  /** The collation of a text that comes from no column. */
  protected Collation defaultCollation() {
    return Collation.EXACT;
  }

  /** Applies a COLLATE clause. */
  protected Expression collate(Expression text, String collation) {
    throw new UnsupportedSqlException("the collation " + collation);
  }

  /** Whether NULL sorts before every value. */
  protected boolean sortsNullFirst() {
    return true;
  }

  /** Whether a name in GROUP BY or HAVING means a column of the result before one of a table. */
  protected boolean prefersResultNames() {
    return false;
  }

  /** Whether a name in double quotes is a string if no column has that name. */
  protected boolean readsUnknownNameAsString() {
    return false;
  }

  protected Expression numberLiteral(String text) {
    return Literals.number(text);
  }

  protected Expression stringLiteral(String text) {
    return new Literal(text, ExpressionType.text(defaultCollation()));
  }

  /** Applies any rounding that the engine leaves until a value is returned or stored. */
  protected Expression result(Expression value) {
    return value;
  }

  /** Converts a value for the column that stores it. */
  protected Expression assign(Expression value, ExpressionType column) {
    if (value instanceof Literal literal) {
      return Literals.convert(literal, column);
    }
    return column.is(Kind.BOOLEAN) ? Coercions.condition(value) : convert(value, column);
  }

  /** Builds an operator or a function. Its name is in lower case. */
  protected Expression call(Arguments call) {
    Operation comparison = COMPARISONS.get(call.name());
    if (comparison != null) {
      return compare(comparison, call.all());
    }
    return switch (call.name()) {
      case "+" -> arithmetic(Operation.ADD, call);
      case "-" ->
          call.size() == 1 ? numeric(Operation.NEGATE, call) : arithmetic(Operation.SUBTRACT, call);
      case "*" -> arithmetic(Operation.MULTIPLY, call);
      case "abs" -> numeric(Operation.ABS, call);
      case "sign" -> numeric(Operation.SIGN, call);
      case "floor" -> numeric(Operation.FLOOR, call);
      case "ceil", "ceiling" -> numeric(Operation.CEILING, call);
      case "coalesce" -> oneOf(Operation.COALESCE, call.expect(1, Integer.MAX_VALUE).all());
      case "nullif" ->
          Calls.choose(
              compare(Operation.EQUAL, call.expect(2).all()),
              new Literal(null, call.get(0).type()),
              call.get(0));
      case "lower" -> textual(Operation.LOWER, call.only());
      case "upper" -> textual(Operation.UPPER, call.only());
      default -> throw call.unknown();
    };
  }

  /** Builds an aggregate. {@code build} adds the call's DISTINCT, ORDER BY and window. */
  protected Expression aggregate(Arguments call, AggregateBuilder build) {
    return switch (call.name()) {
      case "count" ->
          build.of(AggregateFunction.COUNT, ExpressionType.INTEGER, call.expect(0, 1).all());
      case "sum" -> {
        Expression number = Coercions.number(call.only());
        yield build.of(
            AggregateFunction.SUM, Coercions.widest(List.of(number, number)), List.of(number));
      }
      case "min", "max" ->
          build.of(
              call.name().equals("min") ? AggregateFunction.MIN : AggregateFunction.MAX,
              Coercions.widest(List.of(ordered(call.only()))),
              call.all());
      case "row_number", "rank", "dense_rank" ->
          build.of(function(call), ExpressionType.INTEGER, call.expect(0).all());
      case "percent_rank", "cume_dist" ->
          build.of(function(call), ExpressionType.DOUBLE, call.expect(0).all());
      case "ntile" ->
          build.of(
              AggregateFunction.NTILE,
              ExpressionType.INTEGER,
              List.of(Literal.of(call.expect(1).constantInteger(0, 1))));
      case "first_value", "last_value" ->
          build.of(function(call), Coercions.widest(List.of(call.only())), call.all());
      case "lag", "lead" -> {
        List<Expression> values =
            unify(
                List.of(call.expect(1, 3).get(0), call.size() == 3 ? call.get(2) : Literals.NULL));
        yield build.of(
            function(call),
            Coercions.widest(values),
            List.of(values.get(0), Literal.of(call.constantInteger(1, 1)), values.get(1)));
      }
      default -> throw call.unknown();
    };
  }

  /** Completes an aggregate or a window function. */
  public interface AggregateBuilder {
    Expression of(AggregateFunction function, ExpressionType type, List<Expression> arguments);
  }

  /** Chooses the type of a text that is made of, or compared with, the given texts. */
  protected ExpressionType textType(List<Expression> texts) {
    List<Expression> explicit =
        texts.stream().filter(text -> Calls.is(text, Operation.COLLATE)).toList();
    List<Collation> candidates =
        (explicit.isEmpty() ? texts : explicit)
            .stream()
                .filter(
                    text ->
                        Calls.is(text, Operation.COLLATE)
                            || text.walk()
                                .anyMatch(
                                    part ->
                                        part.type().is(Kind.TEXT)
                                            && (part instanceof ColumnReference
                                                || part instanceof Subquery
                                                || Calls.is(part, Operation.JSON_TEXT))))
                .map(text -> text.type().collation())
                .toList();
    return ExpressionType.text(candidates.isEmpty() ? defaultCollation() : strongest(candidates));
  }

  /** Chooses among the collations of columns that meet in one operation. */
  protected Collation strongest(List<Collation> collations) {
    return collations.stream()
        .filter(collation -> !collation.ignoresCase())
        .findFirst()
        .orElse(collations.get(0));
  }

  /** The type of a function's text result. */
  protected ExpressionType textResult(List<Expression> texts) {
    return textType(texts);
  }

  /** Converts the values that one operation chooses among to one type. */
  protected List<Expression> unify(List<Expression> values) {
    return Coercions.unify(values, this::textResult);
  }

  /** Converts the values that are compared with each other to one type. */
  protected List<Expression> comparable(List<Expression> values) {
    return Coercions.unify(values, this::textType);
  }

  /** Refuses a value whose order the tree cannot express. */
  protected Expression ordered(Expression value) {
    if (Set.of(Kind.JSON, Kind.OTHER, Kind.UUID).contains(value.type().kind())) {
      throw new UnsupportedSqlException("the order of " + Coercions.describe(value.type()));
    }
    return value;
  }

  /** Converts a value to the text that the engine prints for it. */
  protected Expression text(Expression value) {
    ExpressionType from = value.type();
    ExpressionType text = ExpressionType.text(defaultCollation());
    if (from.is(Kind.TEXT)) {
      return value;
    }
    boolean fixedForm =
        from.is(Kind.INTEGER)
            || from.is(Kind.DATE)
            || from.is(Kind.UUID)
            || (from.is(Kind.DECIMAL) && from.scale() != ExpressionType.ANY_SCALE);
    if (!fixedForm) {
      throw Coercions.mismatch(from, text);
    }
    return value instanceof Literal literal
        ? new Literal(literal.value(), text)
        : Calls.cast(result(value), text);
  }

  /** Converts a value as CAST does in most engines. */
  protected final Expression convert(Expression value, ExpressionType type) {
    ExpressionType from = value.type();
    if (type.is(Kind.TEXT)) {
      return text(value);
    }
    if (Coercions.isUntyped(value)) {
      return Literals.convert((Literal) value, type);
    }
    if (from.is(Kind.TEXT)
        && (type.isNumber()
            || type.is(Kind.DATE)
            || type.is(Kind.TIMESTAMP)
            || type.is(Kind.JSON))) {
      differs(
          "The engines do not accept the same texts as "
              + Coercions.describe(type)
              + ". One may raise an error where the other gives NULL or 0.");
      return Calls.cast(value, type);
    }
    if (from.isNumber() && type.is(Kind.INTEGER) && !from.is(Kind.INTEGER)) {
      return Calls.cast(Calls.round(Coercions.number(value), 0), ExpressionType.INTEGER);
    }
    if (from.isNumber() && type.is(Kind.DECIMAL) && !from.is(Kind.INTEGER)) {
      Expression exact =
          from.is(Kind.FLOAT)
              ? Calls.cast(
                  Coercions.number(value), ExpressionType.decimal(ExpressionType.ANY_SCALE))
              : value;
      return type.scale() == ExpressionType.ANY_SCALE ? exact : Calls.round(exact, type.scale());
    }
    if (from.is(Kind.INTEGER) && type.is(Kind.DECIMAL) && type.scale() > 0) {
      return Calls.round(Coercions.to(value, type), type.scale());
    }
    if (from.hasDate() && type.is(Kind.DATE)) {
      return Coercions.date(value);
    }
    if (from.hasDate() && type.is(Kind.TIMESTAMP)) {
      return Coercions.timestamp(value);
    }
    return from.hasDate() && type.is(Kind.TIME)
        ? Calls.cast(Coercions.timestamp(value), ExpressionType.temporal(Kind.TIME, from.scale()))
        : Coercions.to(value, type);
  }

  protected final Expression compare(Operation operation, List<Expression> values) {
    boolean equality =
        Set.of(Operation.EQUAL, Operation.NOT_EQUAL, Operation.NOT_DISTINCT, Operation.IN)
            .contains(operation);
    List<Expression> operands =
        comparable(equality ? values : values.stream().map(this::ordered).toList());
    if (operands.get(0).type().is(Kind.JSON) || operands.get(0).type().is(Kind.OTHER)) {
      throw new UnsupportedSqlException(
          "the comparison of " + Coercions.describe(operands.get(0).type()));
    }
    return new Call(operation, operands, ExpressionType.BOOLEAN);
  }

  /** Builds a CASE from pairs of a condition and a result, and the result for all other cases. */
  protected final Expression choose(List<Expression> parts) {
    int last = parts.size() - 1;
    List<Integer> places =
        IntStream.rangeClosed(0, last).filter(at -> at % 2 == 1 || at == last).boxed().toList();
    List<Expression> results = unify(places.stream().map(parts::get).toList());
    return new Call(
        Operation.CASE,
        IntStream.rangeClosed(0, last)
            .mapToObj(
                at ->
                    places.contains(at)
                        ? results.get(places.indexOf(at))
                        : Coercions.condition(parts.get(at)))
            .toList(),
        Coercions.widest(results));
  }

  /** Builds COALESCE, GREATEST or LEAST. */
  protected final Expression oneOf(Operation operation, List<Expression> values) {
    List<Expression> unified = unify(values);
    ExpressionType type = Coercions.widest(unified);
    if (operation != Operation.COALESCE && !type.isNumber() && !type.hasDate()) {
      throw new UnsupportedSqlException(
          "the greatest or least of " + Coercions.describe(type) + " and another");
    }
    return unified.size() == 1 ? unified.get(0) : new Call(operation, unified, type);
  }

  /** Converts the two operands of an arithmetic operator to one kind of number. */
  protected List<Expression> numbers(Arguments call) {
    return Coercions.unify(List.of(call.expect(2).number(0), call.number(1)), this::textType);
  }

  protected final Expression arithmetic(Operation operation, Arguments call) {
    List<Expression> operands = numbers(call);
    ExpressionType type = Coercions.widest(operands);
    boolean addsScales =
        operation == Operation.MULTIPLY
            && type.is(Kind.DECIMAL)
            && type.scale() != ExpressionType.ANY_SCALE;
    return new Call(
        operation,
        operands,
        addsScales
            ? ExpressionType.decimal(
                operands.get(0).type().scale() + operands.get(1).type().scale())
            : type);
  }

  /** Builds a division or a remainder. {@code zeroGivesNull} is false if zero is an error. */
  protected final Expression division(
      Operation operation, List<Expression> operands, boolean zeroGivesNull) {
    ExpressionType type = Coercions.widest(operands);
    if (type.is(Kind.FLOAT) && operation != Operation.DIVIDE) {
      throw new UnsupportedSqlException(
          "the remainder or the whole quotient of floating-point numbers");
    }
    ExpressionType result =
        operation == Operation.INTEGER_DIVIDE
            ? ExpressionType.INTEGER
            : operation == Operation.DIVIDE && !type.is(Kind.FLOAT)
                ? ExpressionType.decimal(ExpressionType.ANY_SCALE)
                : type;
    return Call.of(
        operation,
        result,
        operands.get(0),
        zeroGivesNull ? Calls.nullIfZero(operands.get(1)) : operands.get(1));
  }

  /** Builds a function of one text that gives a text. */
  protected final Expression textual(Operation operation, Expression value, Expression... more) {
    Expression text = text(value);
    return new Call(
        operation,
        Stream.concat(Stream.of(text), Stream.of(more)).toList(),
        textResult(List.of(text)));
  }

  protected final Expression concat(Operation operation, List<Expression> values) {
    List<Expression> texts = values.stream().map(this::text).toList();
    return new Call(operation, texts, textResult(texts));
  }

  /** Builds a TRIM of one constant character, which is a space if the call names none. */
  protected final Expression trim(Operation operation, Arguments call) {
    String removed = call.expect(1, 2).size() == 2 ? call.constant(1) : " ";
    if (removed.codePointCount(0, removed.length()) != 1) {
      throw new UnsupportedSqlException("trimming by more than one character");
    }
    return textual(operation, call.get(0), Literal.of(removed));
  }

  protected final Expression pad(Operation operation, Arguments call) {
    String filler = call.expect(2, 3).size() == 3 ? call.constant(2) : " ";
    int length = call.constantInteger(1, 0);
    if (filler.isEmpty() || length < 1) {
      throw new UnsupportedSqlException(call.name() + " with an empty filler or a length below 1");
    }
    return textual(operation, call.get(0), Literal.of(length), Literal.of(filler));
  }

  /**
   * The characters at the positions from {@code start} up to {@code end}, as far as the text has
   * any there.
   */
  protected final Expression between(Expression text, Expression start, Expression end) {
    Expression first = Calls.atLeast(start, 1);
    Expression length =
        Literals.integer(first)
            .map(constant -> Calls.plus(end, -constant))
            .orElseGet(() -> Calls.integer(Operation.SUBTRACT, end, first));
    return textual(Operation.SUBSTRING, text, first, Calls.atLeast(length, 0));
  }

  protected final Expression like(
      Expression text, Expression pattern, String escape, Collation collation) {
    return Calls.test(
        Operation.LIKE,
        Coercions.to(text(text), ExpressionType.text(collation)),
        Patterns.like(text(pattern), escape));
  }

  /** Checks a regular expression, and replaces its dots and dollar signs by what they mean here. */
  protected final Literal regex(String pattern, String dot, String end) {
    if (Patterns.hasNamedClass(pattern)) {
      differs(
          "The engines may disagree on which characters outside ASCII belong to a class in a regular expression.");
    }
    return Literal.of(Patterns.regex(pattern, dot, end));
  }

  protected final Expression extract(DateField field, Expression value) {
    boolean ready = value.type().is(Kind.DATE) && !field.isTimeOfDay();
    return Calls.integer(
        Operation.EXTRACT, ready ? value : Coercions.timestamp(value), field.literal());
  }

  protected final Expression addInterval(Expression timestamp, Expression amount, DateField unit) {
    return Call.of(
        Operation.ADD_INTERVAL,
        ExpressionType.temporal(Kind.TIMESTAMP, timestamp.type().scale()),
        timestamp,
        Coercions.integer(amount),
        unit.literal());
  }

  /** Finds a unit of intervals by its name. */
  protected static DateField unit(String name) {
    return Stream.of(DateField.values())
        .filter(field -> field.name().equalsIgnoreCase(name) && !name.contains("_"))
        .findFirst()
        .orElseThrow(() -> new UnsupportedSqlException("the unit " + name));
  }

  /** Formats a time. {@code codes} maps each code of the engine's pattern to the tree's. */
  protected final Expression formatTime(
      Expression timestamp, String pattern, Map<String, String> codes) {
    String standard =
        Pattern.compile("%.?", Pattern.DOTALL)
            .matcher(pattern)
            .replaceAll(
                code ->
                    Optional.ofNullable(codes.get(code.group()))
                        .orElseThrow(
                            () -> new UnsupportedSqlException("the date format " + code.group())));
    return Call.of(
        Operation.FORMAT_TIME,
        ExpressionType.text(defaultCollation()),
        timestamp,
        Literal.of(standard));
  }

  /** Records a way in which the tree does not behave exactly as the source does. */
  protected final void differs(String sentence) {
    differences.add(sentence);
  }

  List<String> differences() {
    return List.copyOf(differences);
  }

  private static Expression numeric(Operation operation, Arguments call) {
    Expression number = Coercions.number(call.only());
    ExpressionType type = Coercions.widest(List.of(number, number));
    if (operation == Operation.NEGATE
        && number instanceof Literal literal
        && literal.value() != null) {
      return new Literal(new BigDecimal(literal.value()).negate().toPlainString(), type);
    }
    boolean whole = operation != Operation.NEGATE && operation != Operation.ABS;
    if (type.is(Kind.INTEGER) && whole && operation != Operation.SIGN) {
      return number;
    }
    return Call.of(
        operation, whole && type.is(Kind.DECIMAL) ? ExpressionType.decimal(0) : type, number);
  }

  private static AggregateFunction function(Arguments call) {
    return AggregateFunction.valueOf(call.name().toUpperCase(Locale.ROOT));
  }
}
