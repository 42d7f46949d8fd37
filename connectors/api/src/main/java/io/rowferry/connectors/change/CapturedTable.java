package io.rowferry.connectors.change;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A captured table, as the source's catalog had it at some time.
 *
 * @param key the columns by which the log tells its rows apart; may be empty
 * @param identity differs if the table was dropped and created again; empty if the log shows that
 * @param storage differs once the rows have been rewritten; empty if the log shows that
 * @param revision differs after any statement that redefines a column; empty if {@code storage} is
 * @param partitions by their ids, if the log does not show their DDL; null in a record of an
 *     earlier release
 * @param enums the labels of each enum type that the columns use, in order, by the type's quoted
 *     name; null as {@code partitions} is
 */
public record CapturedTable(
    Table table,
    List<String> key,
    String identity,
    String storage,
    String revision,
    Map<String, Facts> facts,
    @Nullable Map<String, Partition> partitions,
    @Nullable Map<String, List<Label>> enums) {
  public CapturedTable(
      Table table,
      List<String> key,
      String identity,
      String storage,
      String revision,
      Map<String, Facts> facts) {
    this(table, key, identity, storage, revision, facts, Map.of(), Map.of());
  }

  /**
   * A partition, at any depth.
   *
   * @param version differs once it has been attached again, truncated or rewritten
   * @param logged whether the log has shown each of its rows as a row of the table
   */
  public record Partition(String version, boolean logged) {}

  /**
   * A label of an enum type.
   *
   * @param id stays when the label is renamed
   * @param version differs after each rename, even if a second one has undone it
   */
  public record Label(String id, String version, String text) {}

  /**
   * What is known of a column besides its type.
   *
   * @param type as in a {@link TableLayout}
   * @param identity differs if the column was dropped and added again
   * @param filled whether rows that are older than the column may have a value in it
   * @param filling that value in the log's format, if it is known and the same for all those rows
   */
  public record Facts(String type, String identity, boolean filled, @Nullable String filling) {
    static final Facts UNKNOWN = new Facts("", "", true, null);
  }

  /** Keyed by the primary key, or else by a unique key that has no NULL. */
  public static CapturedTable of(Table table, String identity, Map<String, Facts> facts) {
    List<String> key = table.bestKey();
    boolean nulls =
        table.primaryKey().isEmpty()
            && key.stream().anyMatch(name -> table.column(name).orElseThrow().nullable());
    return new CapturedTable(table, nulls ? List.of() : key, identity, "", "", facts);
  }

  /**
   * Whether a load must see all rows at one moment. Without a key, a change must not be applied
   * twice. With a second unique key, a value that moves between rows could be read in both.
   */
  public boolean needsOneMoment() {
    return key.isEmpty()
        || table.indexes().stream()
            .anyMatch(index -> index.unique() && !index.columns().equals(key));
  }

  /** Whether a column may have got new values while keeping its type. */
  public boolean isRewriteOf(CapturedTable before) {
    return !storage.equals(before.storage) && !revision.equals(before.revision);
  }

  public Facts factsOf(String column) {
    return facts.getOrDefault(column, Facts.UNKNOWN);
  }

  /** Whether the layout matches this definition. A log may leave out generated columns. */
  public boolean has(TableLayout layout) {
    List<String> expected =
        table.columns().stream()
            .filter(column -> !column.generated() || layout.columns().contains(column.name()))
            .map(Column::name)
            .toList();
    return expected.equals(layout.columns())
        && (layout.types().isEmpty()
            || layout.types().equals(expected.stream().map(name -> factsOf(name).type()).toList()));
  }

  /** The same columns, with the partitions and labels that the table has by now. */
  public CapturedTable with(
      @Nullable Map<String, Partition> newPartitions, @Nullable Map<String, List<Label>> newEnums) {
    return new CapturedTable(
        table, key, identity, storage, revision, facts, newPartitions, newEnums);
  }

  /** With its columns renamed. Of the table's definition, only those and the key are kept. */
  public CapturedTable renamed(Map<String, String> newNames) {
    UnaryOperator<String> names = name -> newNames.getOrDefault(name, name);
    List<Column> columns =
        table.columns().stream().map(column -> column.named(names.apply(column.name()))).toList();
    Map<String, Facts> moved = new HashMap<>();
    facts.forEach((column, known) -> moved.put(names.apply(column), known));
    return new CapturedTable(
        Table.of(table.name(), table.storage(), columns),
        key.stream().map(names).toList(),
        identity,
        storage,
        revision,
        moved,
        partitions,
        enums);
  }
}
