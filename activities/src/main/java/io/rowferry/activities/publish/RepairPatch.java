package io.rowferry.activities.publish;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The repair of one table: staged rows to write, and staged keys to delete.
 *
 * @param filter no row outside it is touched
 * @param replaces whether the staged rows replace all the job's rows
 * @param distinct whether every staged row has a key, so that a duplicate key is an error
 */
public record RepairPatch(
    TablePlan table,
    @Nullable String filter,
    boolean replaces,
    boolean distinct,
    long inserts,
    long updates,
    long deletes) {
  /**
   * Applies the patches, parents first, in the session's transaction. Returns the number of deleted
   * rows.
   */
  public static long applyAll(SinkSession sink, List<RepairPatch> group) {
    List<SchemaObject> obstacles =
        group.stream().flatMap(patch -> patch.table().structure().obstacles().stream()).toList();
    Constraints.dropAll(sink, obstacles);
    long deleted = 0;
    for (RepairPatch patch : group) {
      deleted += StepFailures.at("Table " + patch.table().sink(), () -> patch.apply(sink));
    }
    // Otherwise they are restored when the repair releases its tables.
    if (Constraints.areTransactional(sink)) {
      obstacles.forEach(
          object ->
              StepFailures.doAt(
                  "The repaired rows break " + object,
                  () -> sink.get(Constraints.class).create(object)));
    }
    group.forEach(
        patch ->
            ConstraintValidator.refuse(
                sink, patch.table(), patch.replaces() || patch.deletes() > 0));
    return deleted;
  }

  public boolean isEmpty() {
    return !replaces && inserts + updates + deletes == 0;
  }

  private long apply(SinkSession sink) {
    Merging merging = sink.get(Merging.class);
    RowMapping mapping = table.rows().mapping();
    TableName rows = table.rows().target();
    if (sink.get(SinkTables.class).count(rows) != inserts + updates) {
      throw StoreException.retryable("The staged rows were lost.");
    }
    long deleted = replaces ? merging.deleteWithin(table.sink(), filter) : deleteExtras(sink);
    if (replaces || mapping.key().isEmpty()) {
      sink.get(Staging.class).append(table.sink(), rows, mapping.targets());
    } else if (inserts + updates > 0) {
      // The sink matches keys by its own collation, and also in rows outside the filter.
      expect(updates, merging.countStaged(table.sink(), rows, mapping.key()), "change");
      if (updates > 0 && distinct && merging.repeatedKey(rows, mapping.key()).isPresent()) {
        throw StoreException.permanent(
            "The source has more than one row with the same ("
                + String.join(", ", mapping.key())
                + "), as the sink compares them.");
      }
      merging.merge(table.sink(), rows, mapping.targetNames(), mapping.key());
    }
    return deleted;
  }

  private long deleteExtras(SinkSession sink) {
    if (deletes == 0) {
      return 0;
    }
    TablePlan.Load keys = requireNonNull(table.keys());
    if (sink.get(SinkTables.class).count(keys.target()) != deletes) {
      throw StoreException.retryable("The staged keys were lost.");
    }
    if (!sink.has(Transactions.class)) {
      // Check before deleting, because the delete cannot be rolled back.
      TableName staging = keys.target();
      expect(
          deletes,
          sink.get(Merging.class).countStaged(table.sink(), staging, keys.mapping().key()),
          "delete");
    }
    expect(
        deletes,
        sink.get(Merging.class)
            .deleteStaged(table.sink(), keys.target(), keys.mapping().key(), filter),
        "delete");
    return deletes;
  }

  private void expect(long meant, long found, String verb) {
    if (meant != found) {
      throw StoreException.permanent(
          "The repair was to "
              + verb
              + " "
              + meant
              + " row(s), and their keys ("
              + String.join(", ", table.rows().mapping().key())
              + ") would have it "
              + verb
              + " "
              + found
              + ", so the table is left as it is. Either a row outside the job's filter has one "
              + "of the keys, or the sink treats two keys as equal, or someone else is writing "
              + "the table.");
    }
  }
}
