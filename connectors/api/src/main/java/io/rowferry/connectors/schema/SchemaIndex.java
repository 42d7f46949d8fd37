package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An index or a unique constraint, other than the primary key.
 *
 * @param included columns that it stores beside its keys
 * @param condition which rows a partial index covers
 * @param nullsEqual whether two keys with NULL in the same places are duplicates
 */
public record SchemaIndex(
    String name,
    Method method,
    boolean unique,
    List<Key> keys,
    List<String> included,
    @Nullable Parsed<Expression> condition,
    boolean nullsEqual,
    String comment,
    String sourceText) {
  /** What an index can find. */
  public enum Method {
    /** Equal values and ranges. */
    ORDERED,
    FULL_TEXT,
    SPATIAL,
    /** A method that only the source's engine has. Its keys are not listed. */
    OTHER
  }

  /**
   * Either a column or an expression.
   *
   * @param prefix how many leading characters or bytes of the column are indexed; 0 for all
   */
  public record Key(
      @Nullable String column,
      int prefix,
      @Nullable Parsed<Expression> expression,
      boolean descending) {
    public static Key of(String column, boolean descending) {
      return new Key(column, 0, null, descending);
    }
  }

  /** An index of all rows, without options. */
  public static SchemaIndex of(
      String name, Method method, boolean unique, List<Key> keys, String sourceText) {
    return new SchemaIndex(name, method, unique, keys, List.of(), null, false, "", sourceText);
  }

  /** The columns that are keys by themselves. */
  public List<String> columns() {
    return keys.stream().flatMap(key -> Stream.ofNullable(key.column())).toList();
  }

  /** Whether it makes whole columns unique in all rows, so that a foreign key can refer to them. */
  public boolean isUniqueKey() {
    return unique
        && method == Method.ORDERED
        && condition == null
        && keys.stream().allMatch(key -> key.column() != null && key.prefix() == 0);
  }
}
