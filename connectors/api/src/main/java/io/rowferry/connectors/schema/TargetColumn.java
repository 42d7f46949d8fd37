package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.type.ValueType;
import org.jspecify.annotations.Nullable;

/**
 * A column as the target creates it. Its expressions are in the target's SQL.
 *
 * @param restrictionName the name of the check for the type's restriction, if there is one
 */
public record TargetColumn(
    String name,
    TargetType type,
    boolean nullable,
    @Nullable String defaultValue,
    ColumnValue.@Nullable Identity identity,
    @Nullable String generation,
    String restrictionName,
    String comment) {
  public TargetColumn(
      String name, TargetType type, boolean nullable, String restrictionName, String comment) {
    this(name, type, nullable, null, null, null, restrictionName, comment);
  }

  public ValueType valueType() {
    return type.type().value();
  }

  public TargetColumn withDefault(String sql) {
    return new TargetColumn(name, type, nullable, sql, null, null, restrictionName, comment);
  }

  public TargetColumn numbered(ColumnValue.Identity numbering) {
    return new TargetColumn(name, type, false, null, numbering, null, restrictionName, comment);
  }

  public TargetColumn generated(String sql) {
    return new TargetColumn(name, type, nullable, null, null, sql, restrictionName, comment);
  }

  public TypedColumn typed() {
    return new TypedColumn(name, type.type());
  }
}
