package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.function.Supplier;

/** Chooses the target's types for a migration. */
public interface TypeMapper {
  /**
   * Chooses a type that accepts, refuses and compares values as the wanted one does.
   *
   * @param wanted has the target's name for the column, and no native type
   * @param table all wanted columns and the keys, which may limit a column's length
   * @param typeName gives the name for a type of the column's own, if one is needed
   */
  TargetType map(Column wanted, Collation collation, Table table, Supplier<TableName> typeName);

  /**
   * Returns a type like the mapped one whose LIKE ignores the case of A to Z. If the target has
   * none, or the column needs none, it returns the mapped one.
   *
   * @param schema the schema of the column's table
   */
  default TargetType ignoringCaseInLike(TargetType mapped, String schema) {
    return mapped;
  }

  /** Describes a type that is given in the target's own SQL. */
  TargetType named(String sql);
}
