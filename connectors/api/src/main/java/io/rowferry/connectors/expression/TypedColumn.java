package io.rowferry.connectors.expression;

import io.rowferry.connectors.type.ValueType;

/** A column of a table or of a query's result. */
public record TypedColumn(String name, ExpressionType type, Variation variation) {
  public TypedColumn(String name, ExpressionType type) {
    this(name, type, Variation.NONE);
  }

  public TypedColumn(String name, ValueType type, Collation collation) {
    this(name, new ExpressionType(type, collation));
  }

  public TypedColumn named(String newName) {
    return new TypedColumn(newName, type, variation);
  }
}
