package io.rowferry.connectors.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source store made of a piece of its SQL. It has either a tree or a refusal.
 *
 * @param <T> {@link Expression} or {@link Query}
 * @param text the SQL as the source can run it
 * @param standardText the same SQL with standard quoting, as a starting point for manual work
 * @param refusal a sentence that names the construct that cannot be translated
 * @param differences sentences that say where the tree does not behave exactly as the source does
 */
public record Parsed<T>(
    String text,
    String standardText,
    @Nullable T tree,
    @Nullable String refusal,
    List<String> differences) {
  /** Wraps a tree that needed no parsing, such as a default that the catalog gives as a value. */
  public static Parsed<Expression> of(String text, Expression tree) {
    return new Parsed<>(text, text, tree, null, List.of());
  }
}
