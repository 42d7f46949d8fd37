package io.rowferry.activities.stream.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.rowferry.activities.migration.ResultComparer;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings the target's schema towards one plan of the source's. The applier's position decides how
 * far. Dropping a constraint is safe at any time, but a constraint may be added only after the rows
 * that came before it, and a table's columns must change exactly between its old and its new rows.
 */
final class SchemaUpdate {
  private final StreamContext context;
  private final PlannedSchema plan;
  private final TargetParts target;

  /** The target's tables that the applier writes to. */
  private final Set<TableName> followed;

  /** The target's tables that the plan can no longer define. They stay as they are. */
  private final Set<TableName> undefined;

  SchemaUpdate(StreamContext context, String owner, PlannedSchema plan) {
    this(context, plan, new TargetParts(context, owner, plan.preamble()));
  }

  SchemaUpdate(StreamContext context, PlannedSchema plan, TargetParts target) {
    this.context = context;
    this.plan = plan;
    this.target = target;
    followed =
        ReplicaLedger.read(context, ReplicaLedger::tables).stream()
            .map(ReplicatedTable::sink)
            .collect(toSet());
    Set<String> manual = plan.manualObjects();
    undefined =
        target.all().stream()
            .filter(part -> part.hasRole(Role.TABLE) && manual.contains(part.object()))
            .map(part -> requireNonNull(part.tableName()))
            .collect(toSet());
  }

  /**
   * Makes every change. The applier must have passed the moment of the plan.
   *
   * @param proof compares a translation's results at both ends; null if they are not at one moment
   * @return false if a translation still waits for its proof
   */
  boolean complete(@Nullable Function<ResultCheck, ResultComparer.Verdict> proof) {
    new TableRenames(context, plan, target, undefined).reloadTablesThatLostPartitions(followed);
    Set<String> unproved = new HashSet<>();
    Map<String, Boolean> accepted = new HashMap<>();
    Predicate<PlannedPart> isProved =
        part -> {
          if (part.checks().isEmpty() || part.part().add() == null) {
            return true;
          }
          if (proof == null) {
            unproved.add(part.key());
            return false;
          }
          return accepted.computeIfAbsent(part.object().id(), id -> prove(part, proof));
        };
    // A part may need one that comes later, as when a foreign key moves to a new index.
    boolean done = false;
    for (int round = 0; round < 2 && !done; round++) {
      boolean dropped = drop(part -> !isFollowedTable(part), false);
      done = add(isProved) && dropped;
    }
    for (StoredSchemaPart part : target.all()) {
      if (plan.part(part.key()).filter(target::has).isPresent()) {
        target.record(
            List.of(
                StoredSchemaPart.of(plan.part(part.key()).orElseThrow())
                    .defined(part.definition(), part.drop())),
            List.of());
      }
    }
    return unproved.isEmpty();
  }

  /** See {@link MigratedSchema#relax}. */
  void relax(boolean keys) {
    drop(part -> isEarlyDrop(part) || (keys && part.hasRole(Role.PRIMARY_KEY)), true);
    add(PlannedPart::isPrerequisite);
  }

  /** See {@link MigratedSchema#followColumns}. */
  Map<String, String> followColumns(ReplicatedTable table, Map<String, String> renames) {
    TableCopy names = plan.names(table.name());
    renames.forEach(
        (old, name) ->
            new ColumnRename(
                    table.sink(),
                    table.sinkColumn(old),
                    names.renamedColumns().getOrDefault(name, name))
                .run(plan, target));
    Set<TableName> own = Set.of(table.sink());
    drop(part -> isEarlyDrop(part) || (part.hasRole(Role.COLUMN) && isOf(own, part)), true);
    addColumns(own, part -> true, part -> true);
    requireColumns(table.sink());
    target.write((sink, ledger) -> ledger.put(names));
    return names.renamedColumns();
  }

  /**
   * Gives the tables of a load their planned definitions, and removes no row. It leaves out each
   * new table that the target cannot have, which is then manual work.
   *
   * @param staged the tables that must stay as they are for now
   */
  List<TableCopy> prepareLoad(List<TableCopy> wanted, Set<TableName> staged) {
    // A detached partition may be noticed as a new table before the applier sees that it has left.
    new TableRenames(context, plan, target, undefined).reloadTablesThatLostPartitions(followed);
    Set<TableName> own =
        Sets.difference(wanted.stream().map(TableCopy::target).collect(toSet()), staged);
    // The user may have dropped a table to have it made again.
    target.all().stream()
        .filter(part -> part.hasRole(Role.TABLE) && isOf(own, part))
        .filter(
            part ->
                context.writing(
                    sink -> !sink.get(SinkTables.class).exists(requireNonNull(part.tableName()))))
        .forEach(target::drop);
    // A former partition cannot be loaded as a table of its own while it is still attached.
    Set<String> loaded =
        target.all().stream()
            .filter(part -> part.hasRole(Role.TABLE) && isOf(own, part))
            .map(StoredSchemaPart::object)
            .collect(toSet());
    detach(staged, part -> !Collections.disjoint(loaded, part.dependencies()));
    define(own, staged, part -> true);
    List<TableCopy> ready = wanted.stream().filter(table -> hasTable(table.target())).toList();
    target.write((sink, ledger) -> ready.forEach(ledger::put));
    return ready;
  }

  /**
   * Whether the plan changes the table in a way that could alter or refuse the rows that it has.
   */
  boolean changesDefinition(TableName table) {
    Set<TableName> own = Set.of(table);
    return hasTable(table)
        && !undefined.contains(table)
        && (target.all().stream()
                .filter(
                    part ->
                        isOf(own, part) && part.hasRole(Role.COLUMN, Role.PRIMARY_KEY, Role.OTHER))
                .anyMatch(part -> plan.part(part.key()).filter(part::matches).isEmpty())
            || plan.parts().stream()
                .filter(part -> table.equals(part.part().table()) && !part.is(Role.TABLE))
                .anyMatch(
                    part ->
                        (part.is(Role.PRIMARY_KEY) || part.isPrerequisite()) && !target.has(part)));
  }

  /**
   * Gives tables that are not followed their planned columns, partitions and primary keys. A table
   * that the source no longer has stays until {@link #complete}, since it may have been renamed to
   * one of these.
   *
   * @param staged other such tables, which must stay as they are
   * @param columns chooses the columns that may be added or changed
   */
  void define(Set<TableName> tables, Set<TableName> staged, Predicate<PlannedPart> columns) {
    Set<TableName> kept = Sets.union(followed, staged);
    TableRenames renames = new TableRenames(context, plan, target, undefined);
    drop(
        part ->
            !renames.mustKeep(part)
                && (isEarlyDrop(part) || (!isOf(kept, part) && !isNeededBy(kept, part))),
        true);
    renames.releaseMovedParts();
    addColumns(tables, columns, part -> part.is(Role.TABLE) || !isOf(staged, part));
    add(part -> part.is(Role.PRIMARY_KEY) && isOf(tables, part));
    tables.stream().filter(this::hasTable).forEach(this::requireColumns);
  }

  /**
   * Drops those of the tables' outdated partitions and options that are chosen. It removes no row.
   */
  void detach(Set<TableName> tables, Predicate<StoredSchemaPart> chosen) {
    drop(part -> part.hasRole(Role.OTHER) && isOf(tables, part) && chosen.test(part), true);
  }

  /** Drops a primary key that the old rows have kept from being replaced. New rows may break it. */
  void dropOutdatedKey(TableName table) {
    target.all().stream()
        .filter(part -> part.hasRole(Role.PRIMARY_KEY) && table.equals(part.tableName()))
        .filter(
            part -> part.drop() != null && plan.part(part.key()).filter(part::matches).isEmpty())
        .forEach(target::drop);
  }

  /** Whether the target has this table of the source, and nothing writes its rows. */
  boolean awaitsLoad(TableName source) {
    TableName table = plan.names(source).target();
    return hasTable(table)
        && !followed.contains(table)
        && plan.part(PlannedPart.key("table", table, "")).isPresent();
  }

  /** Records that the target has this version of the source's schema. */
  void finish(String version, Map<TableName, String> uncaptured) {
    target.write(
        (sink, ledger) ->
            ledger.put(new SchemaLedger.StoredSchemaState(version, uncaptured, plan.sequences())));
  }

  boolean hasTable(TableName table) {
    return target
        .find(PlannedPart.key("table", table, ""))
        .filter(StoredSchemaPart::present)
        .isPresent();
  }

  /** A column may need a new type, and a new partition needs all the columns of its table. */
  private void addColumns(
      Set<TableName> tables, Predicate<PlannedPart> columns, Predicate<PlannedPart> prerequisites) {
    boolean complete = add(prerequisites.and(PlannedPart::isPrerequisite));
    add(part -> part.is(Role.COLUMN) && isOf(tables, part) && columns.test(part));
    if (!complete) {
      add(prerequisites.and(PlannedPart::isPrerequisite));
    }
  }

  private void requireColumns(TableName table) {
    for (StoredSchemaPart part : target.all()) {
      StoredSchemaPart.StoredProblem problem = part.problem();
      if (problem != null && part.hasRole(Role.COLUMN) && table.equals(part.tableName())) {
        throw StoreException.permanent(
            "The target cannot follow the source's change of the column %s.%s. %s Fix the cause in the target, and run the migration again."
                .formatted(table, part.column(), String.join(" ", problem.notes())));
      }
    }
  }

  /**
   * Drops the chosen parts that the plan no longer has. Returns whether all are gone.
   *
   * @param early whether to drop a changed rule even if it could be replaced in place
   */
  private boolean drop(Predicate<StoredSchemaPart> chosen, boolean early) {
    List<StoredSchemaPart> left =
        target.all().stream()
            .filter(part -> !isOf(undefined, part) && isStale(part, early) && chosen.test(part))
            .sorted(
                Comparator.comparing((StoredSchemaPart part) -> !part.hasRole(Role.DEPENDENT))
                    .thenComparing(part -> !part.hasRole(Role.TABLE))
                    .thenComparing(part -> part.hasRole(Role.COLUMN)))
            .toList();
    for (int before = Integer.MAX_VALUE; !left.isEmpty() && left.size() < before; ) {
      before = left.size();
      left = left.stream().filter(part -> !target.drop(part)).toList();
    }
    return left.isEmpty();
  }

  private boolean isStale(StoredSchemaPart part, boolean early) {
    return plan.part(part.key())
        .map(
            planned ->
                !part.matches(planned)
                    && part.drop() != null
                    && !part.hasRole(Role.TABLE, Role.COLUMN)
                    && (planned.part().replace().isEmpty() || (early && part.hasRole(Role.RULE))))
        // A setting or a column cannot be dropped from a table that goes as a whole.
        .orElse(part.hasRole(Role.TABLE) || !isOfDroppedTable(part));
  }

  private boolean isOfDroppedTable(StoredSchemaPart part) {
    String table = PlannedPart.key("table", part.tableName(), "");
    return target.find(table).isPresent() && plan.part(table).isEmpty();
  }

  /** Adds the chosen parts that the target lacks. Returns whether all of them succeeded. */
  private boolean add(Predicate<PlannedPart> chosen) {
    boolean all = true;
    for (PlannedPart part : plan.parts()) {
      TableName table = part.part().table();
      boolean lacksTable =
          table != null
              && !part.is(Role.TABLE)
              && plan.part(PlannedPart.key("table", table, "")).isPresent()
              && !hasTable(table);
      if (!target.has(part) && !lacksTable && chosen.test(part)) {
        all &= target.add(part) || part.part().add() == null;
      }
    }
    return all;
  }

  private boolean prove(PlannedPart part, Function<ResultCheck, ResultComparer.Verdict> proof) {
    for (ResultCheck check : part.checks()) {
      ResultComparer.Verdict verdict = proof.apply(check);
      if (!verdict.accepted()) {
        return target.refuse(part, String.join(" ", verdict.notes()));
      }
    }
    return true;
  }

  private static boolean isEarlyDrop(StoredSchemaPart part) {
    return part.hasRole(Role.RULE, Role.DEPENDENT, Role.SETTING);
  }

  private boolean isFollowedTable(StoredSchemaPart part) {
    return part.hasRole(Role.TABLE) && isOf(followed, part);
  }

  /** A dropped partition may still have rows in the log that the applier has yet to write. */
  private boolean isNeededBy(Set<TableName> tables, StoredSchemaPart part) {
    return target.all().stream()
        .anyMatch(other -> isOf(tables, other) && other.dependencies().contains(part.object()));
  }

  private static boolean isOf(Set<TableName> tables, PlannedPart part) {
    TableName table = part.part().table();
    return table != null && tables.contains(table);
  }

  private static boolean isOf(Set<TableName> tables, StoredSchemaPart part) {
    TableName table = part.tableName();
    return table != null && tables.contains(table);
  }
}
