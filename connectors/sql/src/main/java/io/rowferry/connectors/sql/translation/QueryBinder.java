package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Query.SortKey;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.Distinct;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.Limit;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SelectItem;
import net.sf.jsqlparser.statement.select.SetOperation;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Parses a query, resolves its names, and builds its typed tree. */
final class QueryBinder {
  private final MaskedSql sql;
  private final SourceRules rules;
  private final FromBinder fromBinder;

  private interface Production<T> {
    T parse(CCJSqlParser parser) throws ParseException;
  }

  /** {@code schema} is that of a table whose name has none. */
  QueryBinder(
      MaskedSql sql,
      SourceRules rules,
      String schema,
      Function<TableName, Optional<Relation>> relations) {
    this.sql = sql;
    this.rules = rules;
    this.fromBinder = new FromBinder(this, schema, relations);
  }

  MaskedSql sql() {
    return sql;
  }

  SourceRules rules() {
    return rules;
  }

  Query bindAll() {
    return bind(parse(CCJSqlParser::Select), null);
  }

  /** Binds an expression that sees one row of one table. */
  Expression bindRowExpression(Relation table) {
    Scope scope = new Scope(null);
    scope.add(Scope.Range.of("", table.name(), table.columns(), List.of()));
    return new ExpressionBinder(this, scope, List.of(), Map.of(), false)
        .bind(parse(CCJSqlParser::Expression));
  }

  Query bind(Select select, @Nullable Scope outer) {
    List<WithItem<?>> items = requireNonNullElse(select.getWithItemsList(), List.of());
    Scope scope = new Scope(outer);
    List<Query.CommonTable> tables = new ArrayList<>();
    boolean recursive = items.stream().anyMatch(WithItem::isRecursive);
    for (WithItem<?> item : items) {
      tables.add(commonTable(item, recursive, scope));
      scope.define(tables.get(tables.size() - 1));
    }
    Query body = body(select, scope);
    return tables.isEmpty() ? body : new Query.With(recursive, tables, body);
  }

  /** Refuses a piece of syntax, and quotes it. */
  UnsupportedSqlException unsupported(Object node) {
    String text = sql.standard(node.toString().strip());
    return new UnsupportedSqlException(
        "the syntax " + (text.length() > 80 ? text.substring(0, 80) + "..." : text));
  }

  private <T> T parse(Production<T> production) {
    CCJSqlParser parser = new CCJSqlParser(new StringProvider(sql.text() + " "));
    try {
      T tree = production.parse(parser);
      if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
        return tree;
      }
    } catch (ParseException | TokenMgrException | IllegalArgumentException unknownSyntax) {
      // The refusal below names the place, without the parser's list of all that it expected.
    }
    StringJoiner rest = new StringJoiner(" ");
    Token token = parser.token.next;
    for (int shown = 0; token != null && shown < 4; shown++, token = token.next) {
      rest.add(token.image);
    }
    throw new UnsupportedSqlException(
        "the syntax at "
            + sql.standard(rest.toString().isBlank() ? "the end" : rest.toString().strip()));
  }

  private Query.CommonTable commonTable(WithItem<?> item, boolean recursive, Scope scope) {
    if (!(item.getParenthesedStatement() instanceof ParenthesedSelect select)
        || item.getSearchClause() != null
        || item.getCycleClause() != null) {
      throw unsupported(item);
    }
    String name = sql.unmask(item.getAliasName());
    UnaryOperator<Query> named =
        query ->
            item.getWithItemList() == null
                ? query
                : Queries.renamed(
                    query,
                    item.getWithItemList().stream()
                        .map(column -> sql.unmask(column.toString()))
                        .toList());
    if (recursive && select.getSelect() instanceof SetOperationList union) {
      // The first branch gives the columns that the later ones refer to.
      Query first = named.apply(bind(union.getSelects().get(0), scope));
      scope.define(new Query.CommonTable(name, first));
    }
    return new Query.CommonTable(name, named.apply(bind(select, scope)));
  }

  private Query body(Select select, Scope outer) {
    if (select instanceof PlainSelect plain) {
      return plain(plain, outer);
    }
    Query query;
    if (select instanceof SetOperationList list) {
      query = setOperations(list, outer);
    } else if (select instanceof ParenthesedSelect enclosed
        && !(select instanceof LateralSubSelect)) {
      query = bind(enclosed.getSelect(), outer);
    } else {
      throw unsupported(select);
    }
    Query.Limit limit = limit(select);
    if (select.getOrderByElements() == null && limit == null) {
      return query;
    }
    Scope scope = new Scope(outer);
    scope.add(Scope.Range.of("combined", null, query.columns(), List.of()));
    List<Expression> values = List.copyOf(scope.columns(""));
    List<SortKey> order =
        new ExpressionBinder(this, scope, List.of(), Map.of(), false)
            .sortKeys(select.getOrderByElements(), values);
    return Queries.select(
        Queries.names(query), values, new Query.Derived(query, "combined"), order, limit);
  }

  private Query setOperations(SetOperationList list, Scope outer) {
    List<Query.SetOperator> operators = list.getOperations().stream().map(this::operator).toList();
    if (operators.contains(Query.SetOperator.INTERSECT) && Set.copyOf(operators).size() > 1) {
      throw new UnsupportedSqlException(
          "INTERSECT together with another set operator, without parentheses");
    }
    List<Query> branches = list.getSelects().stream().map(branch -> bind(branch, outer)).toList();
    int width = branches.get(0).columns().size();
    if (branches.stream().anyMatch(branch -> branch.columns().size() != width)) {
      throw unsupported(list);
    }
    List<ExpressionType> types =
        IntStream.range(0, width)
            .mapToObj(
                column ->
                    Coercions.widest(
                        rules.comparable(
                            branches.stream()
                                .map(branch -> Queries.representative(branch, column))
                                .toList())))
            .toList();
    Query query = Queries.converted(branches.get(0), types, rules);
    for (int at = 0; at < operators.size(); at++) {
      query =
          Queries.combined(
              operators.get(at), query, Queries.converted(branches.get(at + 1), types, rules));
    }
    return query;
  }

  private Query.SetOperator operator(SetOperation operation) {
    return switch (operation.toString().toUpperCase(Locale.ROOT).replace(" DISTINCT", "")) {
      case "UNION" -> Query.SetOperator.UNION;
      case "UNION ALL" -> Query.SetOperator.UNION_ALL;
      case "INTERSECT" -> Query.SetOperator.INTERSECT;
      case "EXCEPT" -> Query.SetOperator.EXCEPT;
      default -> throw unsupported(operation);
    };
  }

  private Query plain(PlainSelect select, Scope outer) {
    refuseOtherClauses(select);
    Scope scope = new Scope(outer);
    Query.From from =
        select.getFromItem() == null
            ? null
            : fromBinder.bind(select.getFromItem(), select.getJoins(), scope, outer);
    List<WindowDefinition> windows = requireNonNullElse(select.getWindowDefinitions(), List.of());
    List<String> names = new ArrayList<>();
    List<Expression> values = new ArrayList<>();
    ExpressionBinder inputs = new ExpressionBinder(this, scope, windows, Map.of(), false);
    for (SelectItem<?> item : select.getSelectItems()) {
      if (item.getExpression() instanceof AllColumns star) {
        for (ColumnReference column :
            scope.columns(
                star instanceof AllTableColumns table
                    ? sql.unmask(table.getTable().getName())
                    : "")) {
          names.add(column.column().name());
          values.add(column);
        }
      } else {
        values.add(rules.result(inputs.bind(item.getExpression())));
        names.add(
            item.getAlias() != null
                ? sql.unmask(item.getAlias().getName())
                : item.getExpression() instanceof Column column
                    ? sql.unmask(column.getColumnName())
                    : "column" + values.size());
      }
    }
    Map<String, Expression> results = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    IntStream.range(0, names.size())
        .forEach(at -> results.putIfAbsent(names.get(at), values.get(at)));
    ExpressionBinder clauses =
        new ExpressionBinder(this, scope, windows, results, rules.prefersResultNames());
    Expression where =
        select.getWhere() == null
            ? null
            : new ExpressionBinder(this, scope, windows, results, false)
                .condition(select.getWhere());
    List<Expression> keys = new ArrayList<>();
    if (select.getGroupBy() != null) {
      for (Object key : select.getGroupBy().getGroupByExpressionList()) {
        keys.add(clauses.valueOrPosition((net.sf.jsqlparser.expression.Expression) key, values));
      }
    }
    Expression having = select.getHaving() == null ? null : clauses.condition(select.getHaving());
    List<SortKey> order =
        new ExpressionBinder(this, scope, windows, results, true)
            .sortKeys(select.getOrderByElements(), values);
    List<Expression> used =
        Stream.of(values.stream(), Stream.ofNullable(having), order.stream().map(SortKey::value))
            .flatMap(clause -> clause)
            .toList();
    if (having != null
        && keys.isEmpty()
        && used.stream().flatMap(Expression::walk).noneMatch(Aggregate.class::isInstance)) {
      throw new UnsupportedSqlException("HAVING in a query without groups");
    }
    List<Expression> groupBy = Grouping.complete(scope, keys, used, from, where);
    Query.Limit limit = limit(select);
    if (select.getDistinct() == null || order.isEmpty()) {
      return new Query.Select(
          select.getDistinct() != null,
          Queries.columns(names, values, select.getDistinct() != null ? values : groupBy),
          values,
          from,
          where,
          groupBy,
          having,
          order,
          limit);
    }
    List<String> numbered =
        IntStream.rangeClosed(1, names.size()).mapToObj(at -> "column" + at).toList();
    return sorted(
        new Query.Select(
            true,
            Queries.columns(numbered, values, values),
            values,
            from,
            where,
            groupBy,
            having,
            List.of(),
            null),
        names,
        order,
        limit);
  }

  /**
   * Sorts outside a DISTINCT, where an engine does not ask that the sort keys be selected as well.
   */
  private static Query sorted(
      Query.Select distinct, List<String> names, List<SortKey> order, Query.@Nullable Limit limit) {
    List<Expression> values =
        List.copyOf(Scope.Range.of("distinct_rows", null, distinct.columns(), List.of()).columns());
    List<SortKey> keys =
        order.stream()
            .map(
                key -> {
                  int at = distinct.values().indexOf(key.value());
                  if (at < 0) {
                    throw new UnsupportedSqlException(
                        "DISTINCT with an ORDER BY of something that is not selected");
                  }
                  return new SortKey(values.get(at), key.descending(), key.nullsFirst());
                })
            .toList();
    return Queries.select(names, values, new Query.Derived(distinct, "distinct_rows"), keys, limit);
  }

  /**
   * Prints the query from only the clauses that are translated, so that no other can be overlooked.
   */
  private void refuseOtherClauses(PlainSelect select) {
    PlainSelect known = new PlainSelect();
    known.setWithItemsList(select.getWithItemsList());
    known.setDistinct(select.getDistinct() == null ? null : new Distinct());
    known.setSelectItems(select.getSelectItems());
    known.setFromItem(select.getFromItem());
    known.setJoins(select.getJoins());
    known.setWhere(select.getWhere());
    if (select.getGroupBy() != null) {
      GroupByElement groupBy = new GroupByElement();
      groupBy.setGroupByExpressions(select.getGroupBy().getGroupByExpressionList());
      known.setGroupByElement(groupBy);
    }
    known.setHaving(select.getHaving());
    known.setWindowDefinitions(select.getWindowDefinitions());
    known.setOrderByElements(select.getOrderByElements());
    known.setLimit(select.getLimit());
    known.setOffset(select.getOffset());
    String whole = select.toString();
    int differsAt = Arrays.mismatch(whole.toCharArray(), known.toString().toCharArray());
    if (differsAt >= 0) {
      throw unsupported(whole.substring(whole.lastIndexOf(' ', differsAt) + 1));
    }
  }

  private Query.@Nullable Limit limit(Select select) {
    if (select.getFetch() != null) {
      throw unsupported(select.getFetch());
    }
    Limit limit = select.getLimit();
    if (limit == null && select.getOffset() == null) {
      return null;
    }
    Object offset =
        select.getOffset() != null
            ? select.getOffset().getOffset()
            : requireNonNull(limit).getOffset();
    return new Query.Limit(
        limit == null ? Long.MAX_VALUE : count(limit.getRowCount()),
        offset == null ? 0 : count(offset));
  }

  private long count(Object number) {
    if (!number.toString().matches("\\d+")) {
      throw unsupported("LIMIT " + number);
    }
    return new BigInteger(number.toString()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
  }
}
