package io.rowferry.activities.migration;

import io.rowferry.activities.follow.LiveLedger;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.match.ColumnPlan;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.stream.schema.FollowedSchema;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.LedgerRemoval;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Transform;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Keeps a repair from undoing the transforms of a migration, and so from writing values that it has
 * masked. It goes by the sink's tables alone. It therefore holds however the job names its source,
 * its tables and its rows, and whether or not the migration has finished.
 */
public record RecordedTransforms(Job job, StorePools stores, Attempt attempt) {
  /** Refuses a table that a migration has loaded with a transform or a hash key that it lacks. */
  public void requireAppliedBy(List<TableJob> tables) {
    stores.writing(
        job.sink(),
        attempt,
        sink -> {
          if (sink.has(LedgerRemoval.class)
              && sink.records().exist()
              && sink.records().commitWithRows()) {
            MigrationLedger.ids(sink).forEach(migration -> check(sink, migration, tables));
          }
          return true;
        });
  }

  private void check(SinkSession sink, String migration, List<TableJob> tables) {
    MigrationLedger ledger = new MigrationLedger(sink, migration);
    List<String> rules = ledger.rules();
    if (TransformRules.among(rules).isEmpty()) {
      return;
    }
    UnaryOperator<TableName> root = roots(sink.catalog().entries());
    for (TableCopy migrated : migratedTables(sink, migration, ledger)) {
      List<Transform> recorded = migrated.transforms().stream().map(Transform::parse).toList();
      TableName target = root.apply(migrated.target());
      for (TableJob table : recorded.isEmpty() ? List.<TableJob>of() : tables) {
        if (!root.apply(table.sink()).equals(target)) {
          continue;
        }
        if (!recorded.stream().allMatch(transform -> applies(table, transform))) {
          throw StoreException.permanent(
              "A migration has loaded %s with the transforms %s, and this repair would write the source's values without them. Give the same transforms. If the table no longer comes from that migration, delete the rows of rowferry_ledger whose scope is '%s'."
                  .formatted(
                      table.sink(), String.join(", ", migrated.transforms()), ledger.scope()));
        }
        if (recorded.stream().anyMatch(each -> each.operation() == Transform.Operation.HASH)) {
          TransformRules.requireSameKey(rules, job, stores);
        }
      }
    }
  }

  /** A live migration also has the tables and the columns that were added after its plan. */
  private static List<TableCopy> migratedTables(
      SinkSession sink, String migration, MigrationLedger ledger) {
    List<TableCopy> followed =
        new LiveLedger(sink)
            .all().stream()
                .filter(state -> state.migration().equals(migration))
                .flatMap(state -> FollowedSchema.recordedNames(sink, state.stream()).stream())
                .toList();
    Map<TableName, TableCopy> tables = new HashMap<>();
    ledger.uncheckedPlan().tables().forEach(table -> tables.put(table.target(), table));
    followed.forEach(table -> tables.put(table.target(), table));
    return List.copyOf(tables.values());
  }

  private static boolean applies(TableJob table, Transform recorded) {
    return table.transforms().stream()
        .anyMatch(
            given ->
                given.operation() == recorded.operation()
                    && given.argument().equals(recorded.argument())
                    && ColumnPlan.withoutTable(given.column(), table.selection().table())
                        .equalsIgnoreCase(recorded.column()));
  }

  /**
   * Gives a partition the name of its partitioned table, since either may be written. A server may
   * also store a name in another letter case than it was given.
   */
  private static UnaryOperator<TableName> roots(List<Catalog.Entry> entries) {
    Map<TableName, Catalog.Entry> exact = new HashMap<>();
    Map<String, Catalog.Entry> folded = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Catalog.Entry entry : entries) {
      exact.put(entry.name(), entry);
      folded.put(entry.name().toString(), entry);
    }
    return name -> {
      TableName root = name;
      Catalog.Entry entry = exact.getOrDefault(name, folded.get(name.toString()));
      while (entry != null) {
        root = entry.name();
        entry = entry.partition() ? exact.get(entry.parent()) : null;
      }
      return root;
    };
  }
}
