package io.rowferry.connectors.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a table's definition that only the same engine understands.
 *
 * @param body the whole definition after the table's name, in a store that keeps it as text
 * @param types the user-defined types and sequences that its columns need, dependencies first
 * @param leftBehind describes what is never copied.
 */
public record NativeParts(
    @Nullable String body, List<Clause> clauses, List<UserType> types, List<String> leftBehind) {
  public static final NativeParts NONE = new NativeParts(null, List.of(), List.of(), List.of());

  /**
   * A default or a constraint.
   *
   * @param column the column of a default; null for a constraint
   * @param sql empty where the column's definition or the body already holds it
   */
  public record Clause(String name, @Nullable String column, String sql) {}

  /**
   * A type or sequence that a column needs, and the statement that creates it, if that is known.
   */
  public record UserType(
      String schema, String qualifiedName, String column, @Nullable String statement) {}
}
