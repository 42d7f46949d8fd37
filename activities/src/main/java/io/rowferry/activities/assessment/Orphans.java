package io.rowferry.activities.assessment;

import io.rowferry.connectors.migration.IndexKeys;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.workflows.migration.ValueProblem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows whose parent the target would not find. The source may find it, if it compares
 * text more loosely.
 */
final class Orphans {
  static final String REMEDY =
      "In the source, add the parent rows, or correct or delete these rows. Otherwise the foreign key is left for manual work.";

  private Orphans() {}

  static String problem(ForeignKey key) {
    return "rows without a parent in " + key.parent();
  }

  static Optional<ValueProblem> find(
      AssessedTable child, AssessedTable parent, ForeignKey key, @Nullable IndexKeys target) {
    Tally orphans = new Tally();
    try (SortedKeys keys =
        new SortedKeys(
            parent,
            key.parentColumns(),
            key.columns().stream().map(column -> 0).toList(),
            target)) {
      // Children come first, so that a family that is inserted meanwhile has no orphans.
      keys.addRows(child, key.columns(), null);
      keys.addParents(parent, key.parentColumns());
      keys.forEachGroup(
          (rows, referenced) -> {
            if (!referenced) {
              orphans.addAll(rows);
            }
          });
    }
    return orphans.count() == 0
        ? Optional.empty()
        : Optional.of(child.problem(key.columns(), problem(key), orphans, REMEDY, false));
  }
}
