package io.rowferry.activities.publish;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Mode;
import java.util.List;
import java.util.Optional;

/** Checks the foreign keys and other constraints that were not enforced during a load. */
final class ConstraintValidator {
  private ConstraintValidator() {}

  /** Fails on a violation. If rows were only added or updated, it checks only those rows. */
  static void refuse(SinkSession sink, TablePlan table, boolean deleted) {
    refuse(sink, table, deleted, List.of());
  }

  /**
   * Like the other overload, but skips the keys of child tables whose rows have not been replaced
   * yet.
   */
  static void refuse(SinkSession sink, TablePlan table, boolean deleted, List<TableName> exempt) {
    if (!table.created()) {
      sink.find(Constraints.class)
          .flatMap(constraints -> constraints.violation(table.sink()))
          .ifPresent(
              violation -> {
                throw StoreException.permanent(
                    "The copied rows break constraint " + violation + ".");
              });
    }
    RowMapping mapping = table.rows().mapping();
    boolean replaced = table.mode() == Mode.COMPLETE || table.mode() == Mode.COMPLETE_ATOMIC;
    for (ForeignKey key : table.structure().unenforced()) {
      if (exempt.contains(key.table())) {
        continue;
      }
      boolean parentsChanged =
          replaced
              || deleted
              || (table.mode() == Mode.INCREMENTAL
                  && !mapping.key().containsAll(key.parentColumns()));
      if (key.parent().equals(table.sink()) && parentsChanged) {
        refuse(sink, key, key.table());
      } else if (key.table().equals(table.sink())) {
        refuse(
            sink,
            key,
            !replaced && mapping.targetNames().containsAll(key.columns())
                ? table.rows().target()
                : table.sink());
      }
    }
  }

  static Optional<String> find(SinkSession sink, ForeignKey key, TableName rows) {
    return sink.get(Constraints.class)
        .orphan(key, rows)
        .map(
            values ->
                key.table()
                    + " has a row with ("
                    + String.join(", ", key.columns())
                    + ") = ("
                    + values
                    + ") and "
                    + key.parent()
                    + " has no parent for it");
  }

  private static void refuse(SinkSession sink, ForeignKey key, TableName rows) {
    find(sink, key, rows)
        .ifPresent(
            orphan -> {
              throw StoreException.permanent(
                  "The copied rows break foreign key "
                      + key.name()
                      + ": "
                      + orphan
                      + ". Copy both tables in one job, or fix the rows.");
            });
  }
}
