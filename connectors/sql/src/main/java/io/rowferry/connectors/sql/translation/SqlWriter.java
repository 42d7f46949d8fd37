package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Writes expressions and views with an engine's {@link ExpressionRenderer}. */
public final class SqlWriter implements ExpressionWriter {
  private final SqlDialect dialect;
  private final BiFunction<ExpressionRenderer.Usage, TargetNames, ExpressionRenderer> renderers;

  public SqlWriter(
      SqlDialect dialect,
      BiFunction<ExpressionRenderer.Usage, TargetNames, ExpressionRenderer> renderers) {
    this.dialect = dialect;
    this.renderers = renderers;
  }

  @Override
  public TranslatedSql writeDefault(
      Parsed<Expression> value, ExpressionType targetType, TargetNames names) {
    return write(
        value,
        ExpressionRenderer.Usage.DEFAULT,
        names,
        (renderer, tree) -> renderer.defaultValue(stored(tree, targetType), targetType));
  }

  @Override
  public TranslatedSql writeGenerated(
      Parsed<Expression> value, ExpressionType targetType, TargetNames names) {
    return write(
        value,
        ExpressionRenderer.Usage.STORED,
        names,
        (renderer, tree) -> renderer.bare(stored(tree, targetType)));
  }

  @Override
  public TranslatedSql writeCheck(Parsed<Expression> condition, TargetNames names) {
    return write(condition, ExpressionRenderer.Usage.CHECK, names, ExpressionRenderer::bare);
  }

  @Override
  public TranslatedSql writeIndexKey(Parsed<Expression> value, TargetNames names) {
    return write(
        value,
        ExpressionRenderer.Usage.STORED,
        names,
        (renderer, tree) -> "(" + renderer.equalityKey(tree) + ")");
  }

  @Override
  public TranslatedSql writeIndexCondition(Parsed<Expression> condition, TargetNames names) {
    return write(condition, ExpressionRenderer.Usage.STORED, names, ExpressionRenderer::bare);
  }

  @Override
  public TranslatedView writeView(TableName name, Parsed<Query> query, TargetNames names) {
    List<TypedColumn> columns = new ArrayList<>();
    List<String> prerequisites = new ArrayList<>();
    TranslatedSql body =
        write(
            query,
            ExpressionRenderer.Usage.QUERY,
            names,
            (renderer, tree) -> {
              QueryRenderer queries = new QueryRenderer(renderer);
              String sql = queries.view(tree);
              columns.addAll(queries.viewColumns(tree));
              prerequisites.addAll(renderer.prerequisites());
              return sql;
            });
    return new TranslatedView(
        prerequisites,
        body,
        "CREATE OR REPLACE VIEW " + qualified(name) + " AS\n" + body.sql(),
        columns);
  }

  @Override
  public String quote(String name) {
    return dialect.quote(name);
  }

  private <T> TranslatedSql write(
      Parsed<T> parsed,
      ExpressionRenderer.Usage usage,
      TargetNames names,
      BiFunction<ExpressionRenderer, T, String> render) {
    T tree = parsed.tree();
    if (tree == null) {
      return new TranslatedSql(startingPoint(parsed, names), parsed.refusal(), List.of());
    }
    ExpressionRenderer renderer = renderers.apply(usage, names);
    try {
      String sql = render.apply(renderer, tree);
      return new TranslatedSql(
          sql,
          null,
          Stream.concat(parsed.differences().stream(), renderer.differences().stream())
              .distinct()
              .toList());
    } catch (RuntimeException | StackOverflowError failure) {
      return new TranslatedSql(startingPoint(parsed, names), SqlReader.refusal(failure), List.of());
    }
  }

  /**
   * Converts a value for a column whose type on the target is of another kind than on the source.
   */
  private static Expression stored(Expression value, ExpressionType column) {
    ExpressionType from = value.type();
    if (value instanceof Literal literal) {
      return Literals.convert(literal, column);
    }
    if (!column.value().labels().isEmpty()) {
      throw new UnsupportedSqlException("a computed value for an enum column");
    }
    if (column.is(Kind.BOOLEAN) && !from.is(Kind.BOOLEAN)) {
      return Coercions.condition(value);
    }
    if (from.is(Kind.INSTANT) && column.is(Kind.TIMESTAMP)) {
      return Calls.inUtc(value);
    }
    boolean assignable =
        from.kind() == column.kind()
            || (from.isNumber() && column.isNumber())
            || (from.is(Kind.TIME) && column.is(Kind.OTHER));
    return assignable ? value : Calls.cast(value, column);
  }

  /** The source's SQL with the target's quoting and names. */
  private String startingPoint(Parsed<?> parsed, TargetNames names) {
    MaskedSql sql = new MaskedSql(parsed.standardText(), MaskedSql.Quoting.STANDARD);
    sql.replace(
        "'s\\d+'|\"n\\d+\"",
        token ->
            token.group().startsWith("'")
                ? dialect.literal(sql.unmask(token.group()))
                : dialect.quote(names.fold(sql.unmask(token.group()))));
    return sql.text();
  }
}
