package io.rowferry.cdc.log;

import io.rowferry.cdc.change.Shape;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A captured table, as the source's catalog had it at some time.
 *
 * @param key the columns by which the log tells its rows apart; may be empty
 * @param identity another one for another table of the same name; empty where the log says so
 * @param storage another one once the rows have been rewritten; empty where the log says so
 * @param revision another one after any statement that defines a column anew; empty with {@code
 *     storage}
 */
public record SourceTable(
    Table table,
    List<String> key,
    String identity,
    String storage,
    String revision,
    Map<String, Facts> facts) {
  /**
   * What is known of a column besides its type.
   *
   * @param type as in a {@link Shape}
   * @param identity another one for another column of the same name
   * @param filled whether rows from before the column may have a value in it
   * @param filling that value as the log would spell it, if they all have the same and it is known
   */
  public record Facts(String type, String identity, boolean filled, @Nullable String filling) {
    static final Facts UNKNOWN = new Facts("", "", true, null);
  }

  /** Keyed by the primary key, or else by a unique key that has no NULL. */
  public static SourceTable of(Table table, String identity, Map<String, Facts> facts) {
    List<String> key = table.bestKey();
    boolean nulls =
        table.primaryKey().isEmpty()
            && key.stream().anyMatch(name -> table.column(name).orElseThrow().nullable());
    return new SourceTable(table, nulls ? List.of() : key, identity, "", "", facts);
  }

  /**
   * Whether a load must see all rows at one moment. Without a key, no change can be applied twice.
   * With a second one, a value that moves between rows could be read in both.
   */
  public boolean needsOneMoment() {
    return key.isEmpty()
        || table.indexes().stream()
            .anyMatch(index -> index.unique() && !index.columns().equals(key));
  }

  /** A column may be given new values under the same type, which only these two together show. */
  public boolean isRewriteOf(SourceTable before) {
    return !storage.equals(before.storage) && !revision.equals(before.revision);
  }

  public Facts factsOf(String column) {
    return facts.getOrDefault(column, Facts.UNKNOWN);
  }

  /** Whether rows of that shape are this table's. A log may leave out generated columns. */
  public boolean has(Shape shape) {
    List<String> expected =
        table.columns().stream()
            .filter(column -> !column.generated() || shape.columns().contains(column.name()))
            .map(Column::name)
            .toList();
    return expected.equals(shape.columns())
        && (shape.types().isEmpty()
            || shape.types().equals(expected.stream().map(name -> factsOf(name).type()).toList()));
  }
}
