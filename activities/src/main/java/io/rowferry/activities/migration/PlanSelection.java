package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Leaves out the tables that are not selected, and carries each loss on to what depends on it. */
final class PlanSelection {
  private PlanSelection() {}

  /**
   * A view is left out only if it is among the {@code excluded} names, or needs what is left out.
   */
  static MigrationPlan apply(
      MigrationPlan plan, Predicate<TableName> selects, Set<TableName> excluded) {
    Set<String> excludedNames = excluded.stream().map(TableName::toString).collect(toSet());
    Map<String, PlannedObject> objects = new LinkedHashMap<>();
    Map<String, List<String>> dependents = new HashMap<>();
    for (PlannedObject object : plan.objects()) {
      TableCopy rows = object.rows();
      PlannedObject selected =
          rows == null || object.outcome() == ObjectOutcome.LEFT_OUT || selects.test(rows.source())
              ? object
              : object.withOutcome(
                  ObjectOutcome.LEFT_OUT, "The migration does not select this table.");
      if (object.kind().endsWith("view") && excludedNames.contains(object.name())) {
        selected = object.withOutcome(ObjectOutcome.LEFT_OUT, "The migration excludes this view.");
      }
      if (objects.put(object.id(), selected) != null) {
        throw new IllegalStateException("The plan has two objects with the id " + object.id());
      }
      object
          .dependencies()
          .forEach(
              id -> dependents.computeIfAbsent(id, absent -> new ArrayList<>()).add(object.id()));
    }
    // An object that is left out needs no manual work, so that outcome spreads first.
    spread(ObjectOutcome.LEFT_OUT, objects, dependents);
    spread(ObjectOutcome.MANUAL, objects, dependents);
    return new MigrationPlan(List.copyOf(objects.values()), plan.preamble(), plan.notes());
  }

  static String needs(PlannedObject missing, ObjectOutcome outcome) {
    return "It depends on the %s %s, which %s."
        .formatted(
            missing.kind(),
            missing.name(),
            outcome == ObjectOutcome.LEFT_OUT ? "is left out" : "needs manual work");
  }

  private static void spread(
      ObjectOutcome outcome,
      Map<String, PlannedObject> objects,
      Map<String, List<String>> dependents) {
    Deque<PlannedObject> lost =
        objects.values().stream()
            .filter(object -> object.outcome() == outcome)
            .collect(toCollection(ArrayDeque::new));
    while (!lost.isEmpty()) {
      PlannedObject missing = lost.remove();
      for (String id : dependents.getOrDefault(missing.id(), List.of())) {
        PlannedObject dependent = requireNonNull(objects.get(id));
        if (dependent.outcome().compareTo(outcome) < 0) {
          objects.put(id, dependent.withOutcome(outcome, needs(missing, outcome)));
          lost.add(dependent);
        }
      }
    }
  }
}
