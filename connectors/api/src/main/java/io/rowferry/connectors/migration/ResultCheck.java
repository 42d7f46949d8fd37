package io.rowferry.connectors.migration;

import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two queries that must return the same rows, in any order, before an object is accepted. The
 * source's query reads the snapshot that the load has read.
 *
 * @param columns the columns that both queries return, in their order
 * @param fallback statements that run on the target if the rows differ, such as one that turns a
 *     generated column into a plain one
 * @param reload a target table whose rows are made equal to the source's again after the fallback
 */
public record ResultCheck(
    String sourceQuery,
    String targetQuery,
    List<ResultColumn> columns,
    List<String> fallback,
    @Nullable TableName reload) {
  /** A column of both results. {@code single} marks a FLOAT of 32 bits. */
  public record ResultColumn(String name, Kind kind, boolean single, Variation variation) {
    public static ResultColumn of(TypedColumn column) {
      ExpressionType type = column.type();
      return new ResultColumn(
          column.name(),
          type.kind(),
          type.is(Kind.FLOAT) && type.value().precision() == 32,
          column.variation());
    }
  }

  public ResultCheck(String sourceQuery, String targetQuery, List<TypedColumn> columns) {
    this(
        sourceQuery, targetQuery, columns.stream().map(ResultColumn::of).toList(), List.of(), null);
  }

  public ResultCheck withFallback(List<String> statements, @Nullable TableName reloaded) {
    return new ResultCheck(sourceQuery, targetQuery, columns, statements, reloaded);
  }
}
