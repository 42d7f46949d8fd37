package io.rowferry.activities.match;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How one column is copied.
 *
 * @param source {@link Column#BLANK} for a constant column that the source lacks
 * @param name its name in the sink
 * @param changes the transforms that change its values
 */
public record ColumnPlan(Column source, String name, List<Transform> changes) {

  /**
   * Applies the transforms to the table's columns. Adds each transform that applies to {@code
   * used}.
   */
  static List<ColumnPlan> of(TableJob table, Table shape, Set<Transform> used) {
    List<ColumnPlan> plans = new ArrayList<>();
    shape
        .columns()
        .forEach(
            column ->
                plans.add(new ColumnPlan(column, table.rules().fold(column.name()), List.of())));
    for (Transform transform : table.transforms()) {
      if (apply(transform, withoutTable(transform.column(), shape.name()), plans)) {
        used.add(transform);
      }
    }
    List<String> names = table.sinkColumns();
    if (plans.isEmpty() || (!names.isEmpty() && names.size() != plans.size())) {
      throw StoreException.permanent(
          plans.isEmpty()
              ? "No column is left to copy."
              : "The job names "
                  + names.size()
                  + " sink columns for "
                  + plans.size()
                  + " source columns.");
    }
    for (int i = 0; i < names.size(); i++) {
      plans.set(
          i,
          new ColumnPlan(
              plans.get(i).source(),
              names.get(i).strip().replaceAll("^[\"`](.+)[\"`]$", "$1"),
              plans.get(i).changes()));
    }
    return plans;
  }

  /** The source column as it is read for a conversion. Transforms receive instants in UTC. */
  Column converted() {
    return changes.isEmpty() ? source.keepingOffset() : source;
  }

  boolean isUntouched() {
    return changes.isEmpty() && name.equals(source.name());
  }

  public boolean has(Transform.Operation operation) {
    return changes.stream().anyMatch(change -> change.operation() == operation);
  }

  private static boolean apply(Transform transform, String column, List<ColumnPlan> plans) {
    return change(transform, column, plans)
        || (transform.operation() == Transform.Operation.CONSTANT
            && !column.contains(".")
            && plans.add(new ColumnPlan(Column.BLANK, column, List.of(transform))));
  }

  /** Changes every column with that name in any letter case, so that a mask misses none. */
  static boolean change(Transform transform, String column, List<ColumnPlan> plans) {
    boolean renamesAgain =
        transform.operation() == Transform.Operation.RENAME
            && plans.stream().noneMatch(plan -> plan.name().equals(column));
    Predicate<ColumnPlan> exact =
        plan -> (renamesAgain ? plan.source().name() : plan.name()).equals(column);
    boolean restructures =
        transform.operation() == Transform.Operation.RENAME
            || transform.operation() == Transform.Operation.DROP;
    Predicate<ColumnPlan> meant =
        restructures && plans.stream().anyMatch(exact)
            ? exact
            : plan ->
                plan.name().equalsIgnoreCase(column)
                    || plan.source().name().equalsIgnoreCase(column);
    if (plans.stream().noneMatch(meant)) {
      return false;
    }
    if (transform.operation() == Transform.Operation.DROP) {
      return plans.removeIf(meant);
    }
    plans.replaceAll(plan -> meant.test(plan) ? plan.after(transform) : plan);
    return true;
  }

  private ColumnPlan after(Transform transform) {
    return transform.operation() == Transform.Operation.RENAME
        ? new ColumnPlan(source, transform.argument().strip(), changes)
        : new ColumnPlan(
            source, name, Stream.concat(changes.stream(), Stream.of(transform)).toList());
  }

  /** A transform's column, without the name of this table if it is written with it. */
  public static String withoutTable(String written, TableName table) {
    return Stream.of(table + ".", table.name() + ".")
        .filter(prefix -> written.regionMatches(true, 0, prefix, 0, prefix.length()))
        .findFirst()
        .map(prefix -> written.substring(prefix.length()))
        .orElse(written);
  }
}
