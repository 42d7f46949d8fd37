package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.table.ForeignKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key of a source table.
 *
 * @param key its options are ignored
 * @param condition chooses the rows for which it holds; null if it holds for all
 * @param ofPartitions the keys of single partitions that it stands for, if any
 */
public record SchemaForeignKey(
    ForeignKey key,
    Timing timing,
    @Nullable Parsed<Expression> condition,
    List<ForeignKey> ofPartitions) {
  public SchemaForeignKey(ForeignKey key, Timing timing) {
    this(key, timing, null, List.of());
  }

  /** When the key is checked. */
  public enum Timing {
    IMMEDIATE,
    /** After each statement, unless the transaction asks to wait for its commit. */
    DEFERRABLE,
    /** At the commit. */
    DEFERRED;

    /** Reads the standard's clauses, in upper case, from any text that may have them. */
    public static Timing in(String clauses) {
      if (!clauses.contains("DEFERRABLE") || clauses.contains("NOT DEFERRABLE")) {
        return IMMEDIATE;
      }
      return clauses.contains("INITIALLY DEFERRED") ? DEFERRED : DEFERRABLE;
    }
  }
}
