package io.rowferry.activities.migration;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.ledger.MigrationState;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaEditor.ExistingObject;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.migration.MigrationStage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What an earlier run of the same migration has left in the target.
 *
 * @param created the objects that it made and that still exist
 */
record EarlierMigration(MigrationState state, PlanProgress progress, List<ExistingObject> created) {
  static Optional<EarlierMigration> find(SinkSession sink, String id) {
    if (!sink.records().exist()) {
      return Optional.empty();
    }
    MigrationLedger ledger = new MigrationLedger(sink, id);
    return ledger
        .state()
        .map(
            state -> {
              PlanProgress progress = new PlanProgress(ledger.uncheckedPlan(), ledger.steps());
              return new EarlierMigration(
                  state, progress, sink.get(SchemaEditor.class).existing(claimed(progress)));
            });
  }

  /** Names the target's objects that are in the plan's way, other than the migration's own. */
  static List<String> conflicts(
      SinkSession sink, MigrationPlan plan, Optional<EarlierMigration> earlier) {
    Set<TargetName> own = earlier.map(EarlierMigration::createdNames).orElse(Set.of());
    List<TargetName> wanted =
        plan.objects().stream()
            .filter(object -> object.outcome().reachesTarget())
            .flatMap(object -> object.creates().stream())
            .filter(name -> !own.contains(name))
            .distinct()
            .toList();
    return sink.get(SchemaEditor.class).existing(wanted).stream()
        .map(object -> object.kind() + " " + object.name())
        .distinct()
        .toList();
  }

  /**
   * False if the user has dropped everything that it created, or every table of a finished one. It
   * can then begin again.
   */
  boolean isInTarget() {
    int tables = progress.tables().size();
    return (isFinished() && tables > 0) ? droppedTables().size() < tables : !created.isEmpty();
  }

  boolean isFinished() {
    return state.stage() == MigrationStage.FINISHED;
  }

  /** Names the objects for which the new plan has other work than the stored one. */
  List<String> changedIn(MigrationPlan plan) {
    Map<String, PlannedObject> before = new LinkedHashMap<>();
    progress.wanted().forEach(object -> before.put(object.id(), object));
    List<PlannedObject> changed = new ArrayList<>();
    for (PlannedObject object : plan.objects()) {
      if (object.outcome().reachesTarget()) {
        PlannedObject stored = before.remove(object.id());
        if (stored == null || !stored.steps().equals(object.steps())) {
          changed.add(object);
        }
      }
    }
    changed.addAll(before.values());
    return changed.stream().map(object -> object.kind() + " " + object.name()).toList();
  }

  List<String> droppedTables() {
    Set<TargetName> present = createdNames();
    return progress.tables().stream()
        .map(TableCopy::target)
        .filter(table -> !present.contains(TargetName.relation(table)))
        .map(TableName::toString)
        .toList();
  }

  private Set<TargetName> createdNames() {
    return created.stream().map(ExistingObject::name).collect(toSet());
  }

  private static List<TargetName> claimed(PlanProgress progress) {
    return progress
        .wanted()
        .filter(progress::mayHaveCreated)
        .flatMap(object -> object.creates().stream())
        .distinct()
        .toList();
  }
}
