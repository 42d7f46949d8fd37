package io.rowferry.connectors.expression;

import io.rowferry.connectors.table.TableName;

/** Tells a writer what the source's tables and columns have become on the target. */
public interface TargetNames {
  TableName relation(TableName source);

  /** The column's name, type and collation on the target. */
  TypedColumn column(TableName sourceRelation, String sourceColumn);

  /** The target's form of any other name, such as a view's column or an alias. */
  String fold(String name);
}
