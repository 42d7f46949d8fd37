package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Aggregate;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.expression.Query.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.JsonExpression;
import net.sf.jsqlparser.expression.MySQLGroupConcat;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import org.jspecify.annotations.Nullable;

/**
 * Reduces the many syntaxes of function calls to a name and arguments, and hands those to the
 * rules.
 */
final class CallBinder {
  private static final Set<String> AGGREGATES =
      Set.of(
          "count",
          "sum",
          "total",
          "avg",
          "min",
          "max",
          "group_concat",
          "string_agg",
          "bool_and",
          "bool_or",
          "every");
  private static final Pattern FRAME =
      Pattern.compile(
          "(ROWS|RANGE)( (BETWEEN|AND|UNBOUNDED|PRECEDING|FOLLOWING|CURRENT|ROW|\\d{1,9}))+");

  private final QueryBinder queries;
  private final SourceRules rules;
  private final ExpressionBinder expressions;
  private final List<WindowDefinition> windows;

  CallBinder(QueryBinder queries, ExpressionBinder expressions, List<WindowDefinition> windows) {
    this.queries = queries;
    this.rules = queries.rules();
    this.expressions = expressions;
    this.windows = windows;
  }

  Expression bind(Object node) {
    if (node instanceof Function function) {
      return function(function);
    }
    if (node instanceof AnalyticExpression analytic) {
      return analytic(analytic);
    }
    if (node instanceof MySQLGroupConcat list) {
      List<Expression> values = bindAll(list.getExpressionList());
      return groupConcat(values, list.getSeparator(), list.isDistinct(), list.getOrderByElements());
    }
    if (node instanceof ExtractExpression extract) {
      return rules.call(
          new Arguments(
              "extract",
              List.of(
                  Literal.of(name(extract.getName())), expressions.bind(extract.getExpression()))));
    }
    if (node instanceof TrimFunction trim) {
      String name =
          trim.getTrimSpecification() == TrimFunction.TrimSpecification.LEADING
              ? "ltrim"
              : trim.getTrimSpecification() == TrimFunction.TrimSpecification.TRAILING
                  ? "rtrim"
                  : "trim";
      return call(
          name,
          trim.isUsingFromKeyword()
              ? Arrays.asList(trim.getFromExpression(), trim.getExpression())
              : Arrays.asList(trim.getExpression(), trim.getFromExpression()));
    }
    if (node instanceof TimezoneExpression zoned && zoned.getTimezoneExpressions().size() == 1) {
      return call(
          "timezone", List.of(zoned.getTimezoneExpressions().get(0), zoned.getLeftExpression()));
    }
    if (node instanceof JsonExpression path) {
      Expression value = expressions.bind(path.getExpression());
      for (Map.Entry<?, String> step : path.getIdentList()) {
        value =
            rules.call(
                new Arguments(step.getValue(), List.of(value, expressions.bind(step.getKey()))));
      }
      return value;
    }
    throw queries.unsupported(node);
  }

  private Expression function(Function function) {
    String name = name(function.getName());
    List<Function.KeywordArgument> keywords =
        requireNonNullElse(function.getKeywordArguments(), List.of());
    boolean separator =
        keywords.size() == 1 && keywords.get(0).getKeyword().equalsIgnoreCase("separator");
    if ((!keywords.isEmpty() && !separator)
        || function.getNullHandling() != null
        || function.getLimit() != null
        || function.getAttribute() != null
        || function.getKeep() != null) {
      throw queries.unsupported(function);
    }
    if (function.getNamedParameters() != null) {
      String words =
          String.join(" ", function.getNamedParameters().getNames())
              .strip()
              .toLowerCase(Locale.ROOT);
      if (!Set.of("from", "from for", "in").contains(words)) {
        throw queries.unsupported(function);
      }
      return call(name, function.getNamedParameters());
    }
    List<Expression> values = bindAll(function.getParameters());
    if (name.equals("group_concat")) {
      return groupConcat(
          values,
          separator ? keywords.get(0).getExpression().toString() : null,
          function.isDistinct(),
          function.getOrderByElements());
    }
    // With several arguments, SQLite's min and max are ordinary functions.
    if (AGGREGATES.contains(name) && !(name.matches("min|max") && values.size() > 1)) {
      return aggregate(
          new Arguments(name, values), function.isDistinct(), function.getOrderByElements(), null);
    }
    if (function.isDistinct() || function.getOrderByElements() != null) {
      throw new Arguments(name, values).unknown();
    }
    return rules.call(new Arguments(name, values));
  }

  /** With SEPARATOR, all arguments are concatenated. Without it, a second one is the separator. */
  private Expression groupConcat(
      List<Expression> values,
      @Nullable String separator,
      boolean distinct,
      @Nullable List<OrderByElement> order) {
    List<Expression> arguments =
        separator == null
            ? values
            : List.of(
                values.size() == 1 ? values.get(0) : rules.concat(Operation.CONCAT, values),
                Literal.of(queries.sql().unmask(separator)));
    return aggregate(new Arguments("group_concat", arguments), distinct, order, null);
  }

  private Expression analytic(AnalyticExpression call) {
    boolean windowed = call.getType() == AnalyticType.OVER;
    if ((!windowed && call.getType() != AnalyticType.FILTER_ONLY)
        || call.getNullHandling() != null
        || call.isIgnoreNullsOutside()
        || call.getKeep() != null
        || !requireNonNullElse(call.getKeywordArguments(), List.of()).isEmpty()) {
      throw queries.unsupported(call);
    }
    List<Expression> values =
        new ArrayList<>(
            bindAll(Arrays.asList(call.getExpression(), call.getOffset(), call.getDefaultValue())));
    if (call.getFilterExpression() != null) {
      // Aggregates skip NULLs, so a filter is the same as a CASE around the first argument.
      Expression kept = values.isEmpty() ? Literal.of(1) : values.remove(0);
      values.add(
          0,
          rules.choose(List.of(expressions.bind(call.getFilterExpression()), kept, Literals.NULL)));
    }
    return aggregate(
        new Arguments(name(call.getName()), values),
        call.isDistinct(),
        call.getFuncOrderBy(),
        windowed ? window(call) : null);
  }

  private Expression.Window window(AnalyticExpression call) {
    WindowDefinition window =
        call.getWindowName() == null
            ? call.getWindowDefinition()
            : windows.stream()
                .filter(named -> name(named.getWindowName()).equals(name(call.getWindowName())))
                .findFirst()
                .orElseThrow(() -> queries.unsupported(call));
    String frame =
        window.getWindowElement() == null
            ? ""
            : window
                .getWindowElement()
                .toString()
                .strip()
                .replaceAll("\\s+", " ")
                .toUpperCase(Locale.ROOT);
    if (!frame.isEmpty() && !FRAME.matcher(frame).matches()) {
      throw queries.unsupported(frame);
    }
    return new Expression.Window(
        bindAll(window.getPartitionExpressionList()),
        expressions.sortKeys(window.getOrderByElements(), List.of()),
        frame);
  }

  private Expression aggregate(
      Arguments call,
      boolean distinct,
      @Nullable List<OrderByElement> order,
      Expression.@Nullable Window window) {
    List<SortKey> keys = expressions.sortKeys(order, call.all());
    return rules.aggregate(
        call,
        (function, type, arguments) ->
            new Aggregate(function, distinct, arguments, keys, window, type));
  }

  private Expression call(String name, List<?> nodes) {
    return rules.call(new Arguments(name, bindAll(nodes)));
  }

  /** Skips absent arguments, and the star of {@code count(*)}. */
  private List<Expression> bindAll(@Nullable List<?> nodes) {
    return nodes == null
        ? List.of()
        : nodes.stream()
            .filter(node -> node != null && node.getClass() != AllColumns.class)
            .map(expressions::bind)
            .toList();
  }

  private String name(String masked) {
    return queries.sql().unmask(masked).toLowerCase(Locale.ROOT);
  }
}
