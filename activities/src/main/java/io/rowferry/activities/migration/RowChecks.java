package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.NameQuoter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds the checks that evaluate a translated expression for every row of a table, on both
 * engines. Each result is paired with the row's key, so that values cannot match in the wrong rows.
 */
public record RowChecks(NameQuoter source, NameQuoter target, TargetNames names) {
  /**
   * For a check constraint or the condition of a partial index. True, false and NULL must all
   * agree.
   */
  public ResultCheck ofCondition(
      Relation table, Parsed<Expression> condition, TranslatedSql translated) {
    return of(
        table,
        truth(condition.text()),
        truth(translated.sql()),
        new TypedColumn("the condition", ExpressionType.INTEGER, variation(condition)));
  }

  /** For a generated column, which both engines have computed. */
  public ResultCheck ofGeneratedColumn(Relation table, String column, Parsed<Expression> value) {
    TypedColumn stored =
        table.columns().stream()
            .filter(each -> each.name().equals(column))
            .findFirst()
            .orElseThrow();
    return of(
        table,
        source.quote(column),
        target.quote(names.column(table.name(), column).name()),
        new TypedColumn(column, stored.type(), variation(value)));
  }

  private ResultCheck of(
      Relation table, String sourceValue, String targetValue, TypedColumn result) {
    List<String> key = table.keys().isEmpty() ? List.of() : table.keys().get(0);
    List<TypedColumn> columns =
        table.columns().stream()
            .filter(
                column ->
                    key.contains(column.name())
                        && Set.of(Kind.INTEGER, Kind.DECIMAL, Kind.TEXT, Kind.UUID)
                            .contains(column.type().kind()))
            .toList();
    return new ResultCheck(
        select(source, columns.stream().map(TypedColumn::name), sourceValue, table.name()),
        select(
            target,
            columns.stream().map(column -> names.column(table.name(), column.name()).name()),
            targetValue,
            names.relation(table.name())),
        Stream.concat(columns.stream(), Stream.of(result)).toList());
  }

  private static String select(
      NameQuoter quoter, Stream<String> key, String value, TableName table) {
    return "SELECT "
        + key.map(column -> quoter.quote(column) + ", ").collect(joining())
        + value
        + " AS rowferry_result FROM "
        + quoter.qualified(table);
  }

  private static String truth(String condition) {
    return "CASE WHEN "
        + SqlText.enclosed(condition)
        + " THEN 1 WHEN NOT "
        + SqlText.enclosed(condition)
        + " THEN 0 END";
  }

  private static Variation variation(Parsed<Expression> parsed) {
    return Variation.of(requireNonNull(parsed.tree()));
  }
}
