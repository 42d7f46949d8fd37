package io.rowferry.activities.migration;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The triggers of a MySQL or MariaDB target, which no session can suppress. The migration creates
 * them like any object, which shows that the target takes them. They are dropped before the first
 * change is applied, and created again at the cutover.
 */
public record HeldBackObjects(LiveMigration live) {

  /**
   * The triggers to create, with their statements.
   *
   * @param tables the target's tables that get them
   */
  public record Prepared(
      List<String> preamble, List<PlannedObject> triggers, List<TableName> tables) {
    /** Creates those that are missing. Call it only when no more changes are applied. */
    public void create(LiveMigration live) {
      for (PlannedObject trigger : triggers) {
        List<String> statements =
            Stream.concat(
                    preamble.stream(),
                    trigger.steps().stream().flatMap(step -> step.statements().stream()))
                .toList();
        execute(live, "Creating the trigger " + trigger.name(), statements);
      }
    }
  }

  /** Drops the triggers that the migration has created. */
  public void drop() {
    List<TargetName> names = created().stream().flatMap(HeldBackObjects::triggerNames).toList();
    if (!names.isEmpty()) {
      live.context()
          .writing(sink -> sink.get(SchemaEditor.class).existing(names))
          .forEach(found -> execute(live, "Dropping the trigger " + found.name(), found.drop()));
    }
  }

  /**
   * Reads the triggers from the source, since no statement in the target's ledger may be trusted.
   * This can take long, so call it before the writers are stopped.
   */
  public Prepared prepare() {
    Set<String> held =
        live.state().isReverse()
            ? Set.of()
            : created().stream().map(PlannedObject::id).collect(toSet());
    if (held.isEmpty()) {
      return new Prepared(List.of(), List.of(), List.of());
    }
    MigrationPlan plan =
        new MigrationPlanner(live.original(), live.stores(), live.attempt()).plan();
    List<PlannedObject> triggers =
        plan.objects().stream()
            .filter(object -> held.contains(object.id()) && object.outcome().reachesTarget())
            .toList();
    Set<String> needed =
        triggers.stream().flatMap(trigger -> trigger.dependencies().stream()).collect(toSet());
    return new Prepared(
        plan.preamble(),
        triggers,
        plan.objects().stream()
            .filter(object -> needed.contains(object.id()))
            .flatMap(object -> Stream.ofNullable(object.rows()))
            .map(TableCopy::target)
            .toList());
  }

  private List<PlannedObject> created() {
    return live.context()
        .writing(
            sink -> {
              MigrationLedger ledger = new MigrationLedger(sink, live.state().migration());
              PlanProgress progress = new PlanProgress(ledger.uncheckedPlan(), ledger.steps());
              return progress
                  .wanted()
                  .filter(object -> triggerNames(object).findAny().isPresent())
                  .filter(object -> progress.isDone(object, SchemaPhase.FINAL))
                  .toList();
            });
  }

  private static Stream<TargetName> triggerNames(PlannedObject object) {
    return object.creates().stream()
        .filter(name -> name.namespace() == TargetName.Namespace.TRIGGER);
  }

  private static void execute(LiveMigration live, String what, List<String> statements) {
    live.context()
        .writing(
            sink -> {
              StepFailures.doAt(what, () -> sink.get(SchemaEditor.class).execute(statements, true));
              sink.commit();
              return true;
            });
  }
}
