package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Call;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Expression.Subquery;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Query.SortKey;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.CollateExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.HexValue;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Builds the typed tree of a parsed expression. It handles the syntax, and asks the engine's rules
 * what each operator and function means.
 */
final class ExpressionBinder {
  /**
   * Engines disagree on how tightly these bind, so they must not meet others without parentheses.
   */
  private static final Set<String> UNSETTLED = Set.of("||", "&");

  private static final Set<String> ARITHMETIC = Set.of("||", "&", "+", "-", "*", "/", "%", "div");

  private final QueryBinder queries;
  private final MaskedSql sql;
  private final SourceRules rules;
  private final Scope scope;
  private final CallBinder calls;
  private final Map<String, Expression> results;
  private final boolean resultsFirst;

  /**
   * Creates a binder for one clause.
   *
   * @param results the query's own columns by name, if the clause may refer to them
   * @param resultsFirst whether they hide a table's columns of the same name
   */
  ExpressionBinder(
      QueryBinder queries,
      Scope scope,
      List<WindowDefinition> windows,
      Map<String, Expression> results,
      boolean resultsFirst) {
    this.queries = queries;
    this.sql = queries.sql();
    this.rules = queries.rules();
    this.scope = scope;
    this.calls = new CallBinder(queries, this, windows);
    this.results = results;
    this.resultsFirst = resultsFirst;
  }

  Expression condition(Object node) {
    return Coercions.condition(bind(node));
  }

  /**
   * Takes an {@code Object}, because the parser's expression type has the same name as the tree's.
   */
  Expression bind(Object node) {
    if (node instanceof Column column) {
      return column(column);
    }
    if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
      return bind(list.get(0));
    }
    if (node instanceof BinaryExpression binary) {
      return binary(binary);
    }
    if (node instanceof SignedExpression signed && signed.getSign() != '~') {
      return signed.getSign() == '-'
          ? call("-", signed.getExpression())
          : Coercions.number(bind(signed.getExpression()));
    }
    if (node instanceof CaseExpression choice) {
      return choice(choice);
    }
    if (node instanceof CastExpression cast && cast.getColDataType() != null) {
      return rules.cast(
          bind(cast.getLeftExpression()),
          TypeName.parse(sql.unmask(cast.getColDataType().toString())));
    }
    if (node instanceof CollateExpression collate) {
      return rules.collate(
          rules.text(bind(collate.getLeftExpression())), sql.unmask(collate.getCollate()));
    }
    if (node instanceof Select select) {
      Query query = singleColumn(select);
      return new Subquery(
          Subquery.Form.VALUE,
          null,
          query,
          Coercions.widest(List.of(Queries.representative(query, 0))));
    }
    return constant(node).or(() -> predicate(node)).orElseGet(() -> calls.bind(node));
  }

  /** Binds an item of GROUP BY or ORDER BY, where a number means a column of the result. */
  Expression valueOrPosition(Object node, List<Expression> values) {
    if (node instanceof LongValue position && !values.isEmpty()) {
      if (position.getValue() < 1 || position.getValue() > values.size()) {
        throw queries.unsupported(node);
      }
      return values.get((int) position.getValue() - 1);
    }
    return bind(node);
  }

  List<SortKey> sortKeys(@Nullable List<OrderByElement> elements, List<Expression> values) {
    List<SortKey> keys = new ArrayList<>();
    for (OrderByElement element : requireNonNullElse(elements, List.<OrderByElement>of())) {
      Expression value = valueOrPosition(element.getExpression(), values);
      if (element.isMysqlWithRollup() || value.type().value().has(Trait.LABEL_SET)) {
        throw queries.unsupported("ORDER BY " + element);
      }
      boolean nullsFirst =
          element.getNullOrdering() == null
              ? rules.sortsNullFirst() == element.isAsc()
              : element.getNullOrdering() == OrderByElement.NullOrdering.NULLS_FIRST;
      if (!(value instanceof Literal)) {
        keys.add(
            new SortKey(
                value.type().value().labels().isEmpty()
                    ? rules.ordered(value)
                    : labelPosition(value),
                !element.isAsc(),
                nullsFirst));
      }
    }
    return keys;
  }

  /** An enum sorts in the order of its labels. */
  private static Expression labelPosition(Expression value) {
    List<String> labels = value.type().value().labels();
    List<Expression> parts = new ArrayList<>();
    for (int at = 0; at < labels.size(); at++) {
      parts.add(Calls.test(Operation.EQUAL, value, new Literal(labels.get(at), value.type())));
      parts.add(Literal.of(at));
    }
    parts.add(new Literal(null, ExpressionType.INTEGER));
    return new Call(Operation.CASE, parts, ExpressionType.INTEGER);
  }

  private Expression call(String name, Object... nodes) {
    return rules.call(new Arguments(name, Stream.of(nodes).map(this::bind).toList()));
  }

  private Optional<Expression> constant(Object node) {
    if (node instanceof LongValue || node instanceof DoubleValue) {
      return Optional.of(rules.numberLiteral(node.toString()));
    }
    if (node instanceof StringValue text && text.getPrefix() == null) {
      return Optional.of(rules.stringLiteral(sql.unmask(text.toString())));
    }
    if (node instanceof HexValue && node.toString().matches("0x(\\p{XDigit}{2})*")) {
      return Optional.of(new Literal(node.toString().substring(2), ExpressionType.of(Kind.BINARY)));
    }
    if (node instanceof DateTimeLiteralExpression moment) {
      return Optional.of(Literals.moment(sql.unmask(moment.getValue())));
    }
    if (node instanceof BooleanValue truth) {
      return Optional.of(Literal.of(truth.getValue()));
    }
    return node instanceof NullValue ? Optional.of(Literals.NULL) : Optional.empty();
  }

  private Optional<Expression> predicate(Object node) {
    if (node instanceof NotExpression not
        && !(not.isExclamationMark() && not.getExpression() instanceof BinaryExpression)) {
      return Optional.of(Calls.not(condition(not.getExpression())));
    }
    if (node instanceof IsNullExpression test) {
      return negatedIf(
          test.isNot() || test.isUseNotNull(),
          Calls.test(Operation.IS_NULL, bind(test.getLeftExpression())));
    }
    if (node instanceof IsBooleanExpression test) {
      Expression condition = condition(test.getLeftExpression());
      return negatedIf(
          test.isNot(),
          Calls.test(Operation.IS_TRUE, test.isTrue() ? condition : Calls.not(condition)));
    }
    if (node instanceof Between range && !range.isUsingSymmetric()) {
      return negatedIf(
          range.isNot(),
          Calls.test(
              Operation.AND,
              call(">=", range.getLeftExpression(), range.getBetweenExpressionStart()),
              call("<=", range.getLeftExpression(), range.getBetweenExpressionEnd())));
    }
    if (node instanceof ExistsExpression exists
        && exists.getRightExpression() instanceof Select select) {
      return negatedIf(
          exists.isNot(),
          new Subquery(
              Subquery.Form.EXISTS, null, queries.bind(select, scope), ExpressionType.BOOLEAN));
    }
    return node instanceof InExpression in ? negatedIf(in.isNot(), in(in)) : Optional.empty();
  }

  private static Optional<Expression> negatedIf(boolean negated, Expression condition) {
    return Optional.of(negated ? Calls.not(condition) : condition);
  }

  private Expression in(InExpression in) {
    Expression operand = bind(in.getLeftExpression());
    if (in.getRightExpression() instanceof Select select) {
      return in(operand, select);
    }
    // See MaskedSql.encloseTestedSubqueries.
    if (in.getRightExpression() instanceof Function test
        && sql.unmask(test.getName()).startsWith("is ")
        && test.getParameters().get(0) instanceof Select select) {
      String name = sql.unmask(test.getName());
      Expression found = in(operand, select);
      return negatedIf(
              name.contains("not"),
              Calls.test(Operation.IS_TRUE, name.endsWith("true") ? found : Calls.not(found)))
          .orElseThrow();
    }
    if (in.getRightExpression() instanceof ExpressionList<?> list && !list.isEmpty()) {
      return rules.call(
          new Arguments(
              "in", Stream.concat(Stream.of(operand), list.stream().map(this::bind)).toList()));
    }
    throw queries.unsupported(in);
  }

  private Expression in(Expression operand, Select select) {
    Query query = singleColumn(select);
    List<Expression> sides =
        rules
            .compare(Operation.EQUAL, List.of(operand, Queries.representative(query, 0)))
            .children();
    return new Subquery(
        Subquery.Form.IN,
        sides.get(0),
        Queries.converted(query, List.of(Coercions.widest(sides)), rules),
        ExpressionType.BOOLEAN);
  }

  private Query singleColumn(Select select) {
    Query query = queries.bind(select, scope);
    if (query.columns().size() != 1) {
      throw queries.unsupported(select);
    }
    return query;
  }

  private Expression column(Column column) {
    if (column.getArrayConstructor() != null) {
      throw queries.unsupported(column);
    }
    String name = sql.unmask(column.getColumnName());
    String alias = column.getTableName() == null ? "" : sql.unmask(column.getTableName());
    Optional<Expression> result =
        alias.isEmpty() ? Optional.ofNullable(results.get(name)) : Optional.empty();
    if (resultsFirst && result.isPresent()) {
      return result.get();
    }
    // Outside a query there is only one table, whatever name the expression gives it.
    boolean oneRow = scope.ranges().stream().anyMatch(range -> range.alias().isEmpty());
    Optional<Expression> found =
        scope
            .find(oneRow ? "" : alias, name)
            .<Expression>map(reference -> reference)
            .or(() -> result);
    if (found.isEmpty()
        && alias.isEmpty()
        && rules.readsUnknownNameAsString()
        && sql.wasDoubleQuoted(column.getColumnName())) {
      return rules.stringLiteral(name);
    }
    return found.orElseThrow(
        () -> new UnsupportedSqlException("the name " + name + ", which is not a migrated column"));
  }

  private Expression choice(CaseExpression choice) {
    List<Expression> parts = new ArrayList<>();
    for (WhenClause when : choice.getWhenClauses()) {
      parts.add(
          choice.getSwitchExpression() == null
              ? bind(when.getWhenExpression())
              : call("=", choice.getSwitchExpression(), when.getWhenExpression()));
      parts.add(bind(when.getThenExpression()));
    }
    parts.add(
        choice.getElseExpression() == null ? Literals.NULL : bind(choice.getElseExpression()));
    return rules.choose(parts);
  }

  private Expression binary(BinaryExpression binary) {
    Object left = binary.getLeftExpression();
    Object right = binary.getRightExpression();
    if (binary instanceof LikeExpression like && !like.isUseBinary()) {
      String name = like.getLikeKeyWord().name().toLowerCase(Locale.ROOT);
      return negatedIf(
              like.isNot(),
              like.getEscape() == null
                  ? call(name, left, right)
                  : call(name, left, right, like.getEscape()))
          .orElseThrow();
    }
    if (binary instanceof IsDistinctExpression distinct) {
      return negatedIf(!distinct.isNot(), call("is not distinct from", left, right)).orElseThrow();
    }
    String operator = operator(binary);
    if (operator.equals("and") || operator.equals("or")) {
      return Calls.test(
          operator.equals("and") ? Operation.AND : Operation.OR, condition(left), condition(right));
    }
    for (Object operand : List.of(left, right)) {
      if (ARITHMETIC.contains(operator)
          && operand instanceof BinaryExpression inner
          && !operator(inner).equals(operator)
          && (UNSETTLED.contains(operator) || UNSETTLED.contains(operator(inner)))) {
        throw new UnsupportedSqlException(
            "the operators "
                + operator
                + " and "
                + operator(inner)
                + " together without parentheses");
      }
    }
    return call(operator, left, right);
  }

  private static String operator(BinaryExpression binary) {
    return binary.getStringExpression().strip().toLowerCase(Locale.ROOT);
  }
}
