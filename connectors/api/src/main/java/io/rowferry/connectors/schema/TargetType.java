package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The type of one column on the target.
 *
 * @param restriction a condition on the column that refuses the values that only the target's type
 *     would accept
 * @param needs the objects that must exist before the table, such as an extension. One that needs
 *     manual work stops the migration.
 */
public record TargetType(
    String sql,
    ExpressionType type,
    @Nullable String restriction,
    List<PlannedObject> needs,
    List<String> differences) {
  public static TargetType of(String sql, ValueType type, Collation collation) {
    return new TargetType(sql, new ExpressionType(type, collation), null, List.of(), List.of());
  }

  public TargetType restricted(String condition) {
    return new TargetType(sql, type, condition, needs, differences);
  }

  public TargetType needing(PlannedObject object) {
    return new TargetType(sql, type, restriction, List.of(object), differences);
  }

  public TargetType differing(String sentence) {
    return new TargetType(
        sql,
        type,
        restriction,
        needs,
        Stream.concat(differences.stream(), Stream.of(sentence)).toList());
  }
}
