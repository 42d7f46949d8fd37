package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param logicalType what the column means to an application. It differs from the column's own type
 *     where the engine has no better one, as when a small integer serves as a boolean.
 * @param value where the value comes from if an INSERT gives none; null for NULL
 * @param onUpdate the value that it takes when an UPDATE changes the row without setting it
 * @param onNull the value that it takes when a statement gives it NULL
 * @param numbersNull whether an INSERT that gives NULL to an identity gets the next number
 * @param likeIgnoresCase whether LIKE ignores the case of A to Z, whatever the collation says
 * @param differences sentences about properties of the column that no other engine gets
 */
public record SchemaColumn(
    Column column,
    ValueType logicalType,
    Collation collation,
    @Nullable ColumnValue value,
    @Nullable Parsed<Expression> onUpdate,
    @Nullable Parsed<Expression> onNull,
    boolean numbersNull,
    boolean likeIgnoresCase,
    String comment,
    List<String> differences) {
  public String name() {
    return column.name();
  }

  public TypedColumn typed() {
    return new TypedColumn(name(), column.type(), collation);
  }
}
