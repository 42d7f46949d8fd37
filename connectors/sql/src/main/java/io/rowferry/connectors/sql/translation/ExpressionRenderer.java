package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Query.SortKey;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes the typed tree in one engine's SQL. This class has what engines write alike. Every
 * operator comes in parentheses, so any result can be an operand. An instance serves one expression
 * or view.
 */
public abstract class ExpressionRenderer {
  private static final Map<Operation, String> COMPARISONS =
      Map.of(
          Operation.EQUAL,
          "=",
          Operation.NOT_EQUAL,
          "<>",
          Operation.LESS,
          "<",
          Operation.LESS_OR_EQUAL,
          "<=",
          Operation.GREATER,
          ">",
          Operation.GREATER_OR_EQUAL,
          ">=");

  protected final SqlDialect dialect;
  protected final Usage usage;
  private final TargetNames names;
  private final Set<String> differences = new LinkedHashSet<>();
  private final Set<String> prerequisites = new LinkedHashSet<>();

  /** The grouping values of the query that is being written, with the SQL that groups by each. */
  private final Map<Expression, String> groupKeys = new HashMap<>();

  /** Where the SQL will stand. */
  public enum Usage {
    DEFAULT,
    CHECK,
    /** In a generated column or an index, whose value must depend on nothing but the row. */
    STORED,
    QUERY
  }

  protected ExpressionRenderer(SqlDialect dialect, Usage usage, TargetNames names) {
    this.dialect = dialect;
    this.usage = usage;
    this.names = names;
  }

  protected abstract String literal(Literal literal);

  /** Converts a column from its type on the target to the type that it has in the tree. */
  protected abstract String adapt(String column, ExpressionType actual, ExpressionType wanted);

  /** Writes an operation that this class does not. */
  protected abstract String call(Call call);

  /** Writes an aggregate or a window function, without its OVER clause. */
  protected abstract String aggregate(Aggregate aggregate, String over);

  /** Writes a text so that the engine's own equality is that of the text's collation. */
  protected abstract String foldedText(String text, Collation collation);

  /** Makes a folded text sort by code point. */
  protected abstract String inCodePointOrder(String foldedText);

  /** Writes a text unchanged, but so that DISTINCT, GROUP BY and UNION follow its collation. */
  protected abstract String collatedText(String text, Collation collation);

  protected abstract String sortKey(String value, boolean descending, boolean nullsFirst);

  /** Writes a column of a recursive query, whose branches must agree on its type exactly. */
  protected abstract String recursiveColumn(String value, ExpressionType type);

  protected String defaultValue(Expression value, ExpressionType column) {
    return value instanceof Literal ? value(value) : "(" + bare(value) + ")";
  }

  /** Whether the columns that ignore case do so for all the letters that the rule covers. */
  protected boolean columnsFold(CaseRule rule) {
    return true;
  }

  protected String joinKeyword(Query.JoinType type) {
    return type == Query.JoinType.INNER ? "JOIN" : type + " JOIN";
  }

  /** Writes an expression in the engine's plain type of its kind. */
  protected final String value(Expression expression) {
    if (expression instanceof Literal literal) {
      return literal(literal);
    }
    if (groupKeys.containsKey(expression)) {
      return adapt(groupKeys.get(expression), expression.type(), expression.type());
    }
    if (expression instanceof ColumnReference column) {
      return adapt(name(column), target(column).type(), column.type());
    }
    if (expression instanceof Aggregate aggregate) {
      return aggregate(aggregate, over(aggregate.window()));
    }
    return expression instanceof Subquery subquery ? subquery(subquery) : common((Call) expression);
  }

  /** Like {@link #value}, without parentheses around the whole. */
  protected final String bare(Expression expression) {
    String sql = value(expression);
    boolean enclosed =
        expression instanceof Call call
            && (call.operation() == Operation.AND
                || call.operation() == Operation.OR
                || COMPARISONS.containsKey(call.operation()))
            && sql.startsWith("(");
    return enclosed ? sql.substring(1, sql.length() - 1) : sql;
  }

  /** Fills a template, in which {@code {0}} stands for the first argument. */
  protected final String fill(String template, Expression call) {
    return Pattern.compile("\\{(\\d)}")
        .matcher(template)
        .replaceAll(
            place ->
                Matcher.quoteReplacement(
                    value(call.children().get(Integer.parseInt(place.group(1))))));
  }

  protected final String list(List<Expression> values, String separator) {
    return values.stream().map(this::value).collect(joining(separator));
  }

  /** Writes a value so that two results are equal exactly if the source finds the values equal. */
  protected final String equalityKey(Expression value) {
    if (!value.type().is(Kind.TEXT)) {
      return value(value);
    }
    Collation collation = value.type().collation();
    noteAccents(collation);
    if (!collation.ignoresTrailingSpaces()) {
      return foldedText(value(value), collation);
    }
    return foldedText(
        value instanceof Literal literal && literal.value() != null
            ? literal(Literal.of(literal.value().replaceFirst(" +\\z", "")))
            : "rtrim(" + value(value) + ")",
        collation);
  }

  protected final String orderKey(Expression value) {
    if (!value.type().is(Kind.TEXT)) {
      return value(value);
    }
    noteOrder(value.type().collation());
    return inCodePointOrder(equalityKey(value));
  }

  /** Writes a value unchanged, for a place where the engine removes or groups equal values. */
  protected final String distinctKey(Expression value) {
    if (value.type().is(Kind.TEXT) && value.type().value().labels().isEmpty()) {
      noteOwnEquality(value.type().collation());
    }
    return collated(value);
  }

  protected final String sortKeys(List<SortKey> keys) {
    return keys.stream()
        .map(key -> sortKey(orderKey(key.value()), key.descending(), key.nullsFirst()))
        .collect(joining(", "));
  }

  protected final void noteAccents(Collation collation) {
    if (collation.ignoresAccents()) {
      differs("The source ignores accents when it compares these texts, and the target does not.");
    }
  }

  protected final void noteOrder(Collation collation) {
    if (!collation.codePointOrder()) {
      differs(
          "The target orders these texts by code point, so punctuation and accented letters may sort differently.");
    }
  }

  /** Records a way in which the target will not behave exactly as the source does. */
  protected final void differs(String sentence) {
    differences.add(sentence);
  }

  /** Records a statement that must run before the SQL can be used. */
  protected final void require(String statement) {
    prerequisites.add(statement);
  }

  /** Refuses a construct in a generated column or an index. */
  protected final void refuseIfStored(String construct) {
    if (usage == Usage.STORED) {
      throw new UnsupportedSqlException(construct + " in a generated column or an index");
    }
  }

  /** Whether the value is a column that the target compares with the same rule for letter case. */
  protected final boolean comparesAsItIs(Expression value) {
    if (!(value instanceof ColumnReference column)) {
      return false;
    }
    ExpressionType actual = target(column).type();
    return actual.is(Kind.TEXT)
        && actual.value().labels().isEmpty()
        && actual.collation().caseRule() == column.type().collation().caseRule();
  }

  /** Writes a column in its type on the target, and any other value as {@link #value} does. */
  protected final String unadapted(Expression value) {
    return value instanceof ColumnReference column && !groupKeys.containsKey(value)
        ? name(column)
        : value(value);
  }

  /** The type of a query's column that {@link #collated} wrote. */
  protected ExpressionType resultType(ExpressionType type) {
    return type.is(Kind.TEXT)
        ? ExpressionType.text(
            type.collation().ignoresCase() ? Collation.IGNORE_CASE : Collation.EXACT)
        : type;
  }

  /**
   * Writes a column of a query's result, so that later comparisons with it follow its collation.
   */
  String collated(Expression value) {
    if (groupKeys.containsKey(value)) {
      return groupKeys.get(value);
    }
    if (!value.type().is(Kind.TEXT)) {
      return value(value);
    }
    return comparesAsItIs(value)
            && !target((ColumnReference) value).type().value().has(Trait.PADDED)
        ? unadapted(value)
        : collatedText(value(value), value.type().collation());
  }

  /** Whether a column can be returned or grouped in the type that it has on the target. */
  boolean passesThrough(Expression value) {
    return value instanceof ColumnReference column
        && !groupKeys.containsKey(value)
        && (!column.type().is(Kind.TEXT)
            || comparesAsItIs(column)
            || !column.type().value().labels().isEmpty());
  }

  /**
   * Writes a GROUP BY list, and then lets {@code clauses} write the clauses that see the groups. An
   * engine recognises a grouping value in those only if it is written in the very same way.
   */
  void grouped(List<Expression> keys, Consumer<String> clauses) {
    Map<Expression, String> outer = new HashMap<>(groupKeys);
    Map<Expression, String> texts = new HashMap<>();
    StringJoiner list = new StringJoiner(", ");
    for (Expression key : keys) {
      String sql =
          key instanceof ColumnReference && !key.type().is(Kind.TEXT)
              ? unadapted(key)
              : distinctKey(key);
      if (key instanceof Literal) {
        // A bare constant would be read as the position of a column.
        sql = "coalesce(" + sql + ", " + sql + ")";
      } else if (passesThrough(key)) {
        sql = unadapted(key);
      } else if (key.type().is(Kind.TEXT)) {
        texts.put(key, sql);
      }
      list.add(sql);
    }
    groupKeys.putAll(texts);
    clauses.accept(list.toString());
    groupKeys.clear();
    groupKeys.putAll(outer);
  }

  TypedColumn target(ColumnReference column) {
    TableName relation = column.relation();
    return relation == null
        ? new TypedColumn(names.fold(column.column().name()), resultType(column.type()))
        : names.column(relation, column.column().name());
  }

  TargetNames names() {
    return names;
  }

  String quote(String sourceName) {
    return dialect.quote(names.fold(sourceName));
  }

  Set<String> differences() {
    return differences;
  }

  Set<String> prerequisites() {
    return prerequisites;
  }

  private String name(ColumnReference column) {
    return (column.alias().isEmpty() ? "" : quote(column.alias()) + ".")
        + dialect.quote(target(column).name());
  }

  /** States how the target's own equality of texts falls short of a collation. */
  private void noteOwnEquality(Collation collation) {
    noteAccents(collation);
    if (!columnsFold(collation.caseRule())) {
      differs(
          "The target's locale ignores only the case of A to Z when it joins or groups these texts.");
    }
    if (collation.ignoresTrailingSpaces()) {
      differs(
          "The source ignores trailing spaces when it joins or groups these texts, and the target does not.");
    }
  }

  private String common(Call call) {
    List<Expression> arguments = call.arguments();
    if (call.operation().isVolatile()) {
      refuseIfStored("the current time or a random value");
    }
    if (COMPARISONS.containsKey(call.operation()) || call.operation() == Operation.IN) {
      return comparison(call);
    }
    return switch (call.operation()) {
      case AND, OR ->
          arguments.stream()
              .map(part -> Calls.is(part, call.operation()) ? bare(part) : value(part))
              .collect(joining(" " + call.operation() + " ", "(", ")"));
      case NOT ->
          Calls.is(arguments.get(0), Operation.IS_NULL)
              ? "(" + unadapted(arguments.get(0).children().get(0)) + " IS NOT NULL)"
              : fill("(NOT {0})", call);
      case IS_NULL -> "(" + unadapted(arguments.get(0)) + " IS NULL)";
      case IS_TRUE -> fill("({0} IS TRUE)", call);
      case COLLATE -> value(arguments.get(0));
      case CASE -> {
        StringBuilder sql = new StringBuilder("CASE");
        for (int at = 0; at + 1 < arguments.size(); at += 2) {
          sql.append(" WHEN ")
              .append(bare(arguments.get(at)))
              .append(" THEN ")
              .append(value(arguments.get(at + 1)));
        }
        yield sql + " ELSE " + value(arguments.get(arguments.size() - 1)) + " END";
      }
      case COALESCE, REPLACE, REVERSE, SIGN, CEILING, FLOOR, POWER, EXP, LN ->
          call.operation().name().toLowerCase(Locale.ROOT) + "(" + list(arguments, ", ") + ")";
      case NULL_IF -> fill("nullif({0}, {1})", call);
      case SQUARE_ROOT -> fill("sqrt({0})", call);
      case CHARACTER_LENGTH -> fill("char_length({0})", call);
      case TRIM -> fill("trim(BOTH {1} FROM {0})", call);
      case TRIM_LEADING -> fill("trim(LEADING {1} FROM {0})", call);
      case TRIM_TRAILING -> fill("trim(TRAILING {1} FROM {0})", call);
      default -> call(call);
    };
  }

  private String comparison(Call call) {
    List<Expression> arguments = call.arguments();
    boolean equality =
        Set.of(Operation.EQUAL, Operation.NOT_EQUAL, Operation.IN).contains(call.operation());
    Optional<String> direct =
        equality ? booleanTest(call).or(() -> labelTest(call)) : Optional.empty();
    if (direct.isPresent()) {
      return direct.get();
    }
    Function<Expression, String> operand = equality ? equalityOperands(arguments) : this::orderKey;
    return "("
        + operand.apply(arguments.get(0))
        + (call.operation() == Operation.IN
            ? arguments.stream().skip(1).map(operand).collect(joining(", ", " IN (", ")"))
            : " " + COMPARISONS.get(call.operation()) + " " + operand.apply(arguments.get(1)))
        + ")";
  }

  /** Leaves text columns as they are where that is right, so that their indexes can be used. */
  private Function<Expression, String> equalityOperands(List<Expression> operands) {
    Collation collation = operands.get(0).type().collation();
    boolean join = usage == Usage.QUERY && operands.stream().allMatch(this::comparesAsItIs);
    boolean lookup =
        !collation.ignoresTrailingSpaces()
            && columnsFold(collation.caseRule())
            && operands.stream().anyMatch(this::comparesAsItIs)
            && operands.stream()
                .allMatch(operand -> operand instanceof Literal || comparesAsItIs(operand));
    boolean padded =
        operands.stream()
            .anyMatch(
                operand ->
                    operand instanceof ColumnReference column
                        && target(column).type().value().has(Trait.PADDED));
    if (!join && (!lookup || padded)) {
      return this::equalityKey;
    }
    noteOwnEquality(collation);
    return this::unadapted;
  }

  /** Writes {@code flag = 1} as {@code flag} if the integer column has become a boolean. */
  private Optional<String> booleanTest(Call call) {
    for (int side = 0; side < 2 && call.arguments().size() == 2; side++) {
      long constant = Literals.integer(call.arguments().get(1 - side)).orElse(-1L);
      if ((constant == 0 || constant == 1)
          && call.arguments().get(side) instanceof ColumnReference column
          && target(column).type().is(Kind.BOOLEAN)) {
        return Optional.of(
            (constant == 1) == (call.operation() != Operation.NOT_EQUAL)
                ? name(column)
                : "(NOT " + name(column) + ")");
      }
    }
    return Optional.empty();
  }

  /** Compares an enum with its own labels, if the constants are written exactly as those are. */
  private Optional<String> labelTest(Call call) {
    List<Expression> constants = call.arguments().subList(1, call.arguments().size());
    if (call.arguments().get(0) instanceof ColumnReference column
        && !column.type().value().has(Trait.LABEL_SET)
        && constants.stream()
            .allMatch(
                constant ->
                    constant instanceof Literal literal
                        && literal.value() != null
                        && column.type().value().labels().contains(literal.value()))) {
      return Optional.of(
          "("
              + name(column)
              + (call.operation() == Operation.NOT_EQUAL ? " NOT IN (" : " IN (")
              + list(constants, ", ")
              + "))");
    }
    return Optional.empty();
  }

  private String over(Expression.@Nullable Window window) {
    if (window == null) {
      return "";
    }
    StringJoiner clause = new StringJoiner(" ", " OVER (", ")");
    if (!window.partition().isEmpty()) {
      clause.add(
          window.partition().stream()
              .map(this::equalityKey)
              .collect(joining(", ", "PARTITION BY ", "")));
    }
    if (!window.order().isEmpty()) {
      clause.add("ORDER BY " + sortKeys(window.order()));
    }
    return (window.frame().isEmpty() ? clause : clause.add(window.frame())).toString();
  }

  private String subquery(Subquery subquery) {
    String query = "(" + new QueryRenderer(this).nested(subquery.query()) + ")";
    return switch (subquery.form()) {
      case VALUE -> adapt(query, resultType(subquery.type()), subquery.type());
      case EXISTS -> "(EXISTS " + query + ")";
      case IN -> "(" + distinctKey(requireNonNull(subquery.operand())) + " IN " + query + ")";
    };
  }
}
