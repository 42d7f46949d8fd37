package io.rowferry.activities.stream.apply;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The foreign keys whose actions change rows that the source's log does not show. */
public final class CascadingKeys {
  private CascadingKeys() {}

  /** Whether the stream has to carry out these actions itself. */
  public static boolean areApplied(StreamContext context) {
    return context.isMigration() && !context.log().logsCascades();
  }

  public static List<ForeignKey> of(CapturedTable table) {
    return table.table().foreignKeys().stream()
        .filter(key -> key.actions().contains("CASCADE") || key.actions().contains("SET NULL"))
        .toList();
  }

  /**
   * The followed tables that an action can reach from any of these. A table that is loaded again
   * skips its earlier changes, and with them their actions, so those must be loaded again too.
   */
  public static List<ReplicatedTable> reachedFrom(
      Collection<TableName> tables, List<ReplicatedTable> followed) {
    Set<TableName> reached = new HashSet<>(tables);
    for (int before = 0; before < reached.size(); ) {
      before = reached.size();
      for (ReplicatedTable table : followed) {
        if (of(table.source()).stream().anyMatch(key -> reached.contains(key.parent()))) {
          reached.add(table.name());
        }
      }
    }
    return followed.stream().filter(table -> reached.contains(table.name())).toList();
  }

  /** Whether an action can lead from one of these tables to another. */
  public static boolean linkAny(Collection<CapturedTable> tables) {
    List<TableName> names = tables.stream().map(table -> table.table().name()).toList();
    return tables.stream()
        .flatMap(table -> of(table).stream())
        .anyMatch(key -> !key.parent().equals(key.table()) && names.contains(key.parent()));
  }

  /**
   * Splits tables into loads that run one after another. A table is loaded no earlier than those
   * that it refers to, so that each action on it still finds the rows that lead there.
   */
  public static List<List<TableName>> loadOrder(List<CapturedTable> tables) {
    List<List<TableName>> loads = new ArrayList<>();
    Map<TableName, CapturedTable> left = new LinkedHashMap<>();
    tables.forEach(table -> left.put(table.table().name(), table));
    while (!left.isEmpty()) {
      List<TableName> free =
          left.values().stream()
              .filter(
                  table ->
                      of(table).stream()
                          .allMatch(
                              key ->
                                  key.parent().equals(key.table())
                                      || !left.containsKey(key.parent())))
              .map(table -> table.table().name())
              .toList();
      List<TableName> next = free.isEmpty() ? List.copyOf(left.keySet()) : free;
      loads.add(next);
      next.forEach(left::remove);
    }
    return loads;
  }
}
