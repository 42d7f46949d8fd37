package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.ExpressionType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link SchemaIndex} with the target's names, and with expressions in the target's SQL. */
public record TargetIndex(
    String name,
    SchemaIndex.Method method,
    boolean unique,
    List<Key> keys,
    List<String> included,
    @Nullable String condition,
    boolean nullsEqual,
    String comment) {
  /**
   * One key.
   *
   * @param text a column's name without quotes or, if {@code computed}, an expression in
   *     parentheses
   */
  public record Key(
      String text, boolean computed, ExpressionType type, int prefix, boolean descending) {}
}
