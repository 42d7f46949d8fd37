package io.rowferry.activities.stream.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.stream.RestartException;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.table.TableName;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Lets the old copy of a renamed table stay in the target while the new one is loaded. A rename
 * looks like a drop and a new table, so every table that the source no longer has counts as an old
 * copy.
 */
final class TableRenames {
  private final StreamContext context;
  private final PlannedSchema plan;
  private final TargetParts target;
  private final Set<TableName> undefined;
  private final Set<TableName> oldTables;

  /** The ids of the old tables' objects. */
  private final Set<String> oldObjects;

  /** The ids of the types, sequences and other objects that the old tables need. */
  private final Set<String> needed;

  /** {@code undefined} are missing from the plan too, but the source still has them. */
  TableRenames(
      StreamContext context, PlannedSchema plan, TargetParts target, Set<TableName> undefined) {
    this.context = context;
    this.plan = plan;
    this.target = target;
    this.undefined = undefined;
    // An old table cannot stay if the load needs its name for something else, such as a type.
    Set<TargetName> claimed =
        plan.parts().stream()
            .filter(PlannedPart::isPrerequisite)
            .flatMap(part -> part.object().creates().stream())
            .collect(toSet());
    List<StoredSchemaPart> old =
        abandoned()
            .filter(part -> part.hasRole(Role.TABLE))
            .filter(part -> !claimed.contains(TargetName.relation(tableOf(part))))
            .toList();
    oldTables = old.stream().map(TableRenames::tableOf).collect(toSet());
    oldObjects = old.stream().map(StoredSchemaPart::object).collect(toSet());
    needed =
        abandoned()
            .filter(part -> oldTables.contains(tableOf(part)))
            .flatMap(part -> part.dependencies().stream())
            .collect(toSet());
  }

  /**
   * Whether an outdated part is an old table, or something that its readers need, such as a view or
   * a grant.
   */
  boolean mustKeep(StoredSchemaPart part) {
    if (part.table() != null) {
      return oldTables.contains(tableOf(part));
    }
    // Any other part that the plan still has, such as a sequence's owner, now belongs to a new
    // table.
    return (part.hasRole(Role.DEPENDENT) || plan.part(part.key()).isEmpty())
        && (needed.contains(part.object())
            || !Collections.disjoint(oldObjects, part.dependencies()))
        && plan.parts().stream()
            .noneMatch(other -> other.is(Role.TABLE) && other.object().name().equals(part.name()));
  }

  /**
   * A renamed table takes its partitions and the names of its constraints along, and only one table
   * can have each. This takes them from the table that had them. It removes no row.
   */
  void releaseMovedParts() {
    Set<String> wanted =
        plan.parts().stream()
            .filter(part -> part.part().table() != null && !target.has(part))
            .map(part -> part.part().id())
            .collect(toSet());
    List<StoredSchemaPart> moved =
        abandoned()
            .filter(
                part ->
                    (isPartition(part) && oldTables.contains(tableOf(part)))
                        || part.id().startsWith("constraint "))
            .filter(part -> part.drop() != null && wanted.contains(part.id()))
            // A partition would lose its own primary key together with its table's.
            .sorted(Comparator.comparing(part -> !isPartition(part)))
            .toList();
    // A table without its partitions would refuse the last changes that the log has for it.
    moved.stream()
        .filter(TableRenames::isPartition)
        .map(TableRenames::tableOf)
        .distinct()
        .forEach(this::stopFollowing);
    moved.forEach(target::drop);
  }

  /**
   * Stops following each table that still has a partition under a name that the source no longer
   * has, so that it is loaded again. The log shows nothing when a partition is renamed, and its new
   * table would stay empty.
   */
  void reloadTablesThatLostPartitions(Set<TableName> followed) {
    List<TableName> stale =
        abandoned()
            .filter(part -> isPartition(part) && part.present() && part.problem() == null)
            .map(part -> rootOf(tableOf(part)))
            .filter(table -> followed.contains(table) && !oldTables.contains(table))
            .distinct()
            .toList();
    if (!stale.isEmpty()) {
      stale.forEach(this::stopFollowing);
      throw new RestartException(stale.get(0) + " has had a partition renamed or detached");
    }
  }

  private TableName rootOf(TableName table) {
    String object =
        target.find(PlannedPart.key("table", table, "")).map(StoredSchemaPart::object).orElse("");
    return target.all().stream()
        .filter(
            part ->
                isPartition(part)
                    && !table.equals(part.tableName())
                    && part.dependencies().contains(object))
        .findFirst()
        .map(part -> rootOf(tableOf(part)))
        .orElse(table);
  }

  private void stopFollowing(TableName table) {
    target.write(
        (sink, schema) -> {
          ReplicaLedger ledger = new ReplicaLedger(sink, context.stream().name());
          ledger.tables().stream()
              .filter(followed -> followed.sink().equals(table))
              .forEach(followed -> ledger.forget(followed.name()));
        });
  }

  /** The tables, and the parts of tables, that the target has and the source no longer has. */
  private Stream<StoredSchemaPart> abandoned() {
    return target.all().stream()
        .filter(part -> part.table() != null && !undefined.contains(tableOf(part)))
        .filter(part -> plan.part(part.key()).isEmpty());
  }

  private static boolean isPartition(StoredSchemaPart part) {
    return part.id().startsWith("partition ");
  }

  private static TableName tableOf(StoredSchemaPart part) {
    return requireNonNull(part.tableName());
  }
}
