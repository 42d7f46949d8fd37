package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;

/** Where a column's value comes from if an INSERT does not give one. */
public sealed interface ColumnValue {
  /** A constant or an expression. */
  record Default(Parsed<Expression> expression) implements ColumnValue {}

  /** A default such as {@code 0000-00-00}, which only the source's engine can store. */
  record InvalidDate(String text) implements ColumnValue {}

  /** A value that is always computed from the row's other columns. */
  record Generated(Parsed<Expression> expression) implements ColumnValue {}

  /** An identity, an auto-increment, or a sequence that only this column uses. */
  record Identity(BigInteger start, long increment) implements ColumnValue {
    public static final Identity FROM_ONE = new Identity(BigInteger.ONE, 1);
  }

  /** The next value of a sequence that belongs to no column. */
  record NextValue(TableName sequence) implements ColumnValue {}
}
