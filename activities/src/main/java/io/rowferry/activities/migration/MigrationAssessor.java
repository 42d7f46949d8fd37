package io.rowferry.activities.migration;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.assessment.DurationEstimate;
import io.rowferry.activities.assessment.ValueAssessor;
import io.rowferry.activities.conversion.CrossEnginePlanner;
import io.rowferry.activities.match.TableFinder;
import io.rowferry.connectors.Session;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.Privileges;
import io.rowferry.connectors.migration.SameEnginePlanner;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.migration.Assessment;
import io.rowferry.workflows.migration.PrivilegeProblem;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks the source's values and the accounts' privileges against a plan. */
final class MigrationAssessor {
  private MigrationAssessor() {}

  /**
   * Unless it is {@code thorough}, it reads no rows, and finds only the missing privileges that
   * would stop the load. The load itself refuses a value that the target cannot hold.
   */
  static Assessment assess(PlanningContext context, MigrationPlan plan, boolean thorough) {
    Set<String> kinds =
        plan.objects().stream()
            .filter(object -> object.outcome().reachesTarget())
            .map(PlannedObject::kind)
            .collect(toSet());
    List<TableCopy> tables = plan.tables();
    List<Privileges.Missing> toRead =
        missing(context.source(), tables.stream().map(TableCopy::source).toList(), kinds).stream()
            .filter(lack -> !(lack.forSnapshot() && context.job().allowInconsistent()))
            .toList();
    List<Privileges.Missing> toCreate =
        missing(context.target(), tables.stream().map(TableCopy::target).toList(), kinds);
    List<PrivilegeProblem> privileges =
        Stream.concat(problems("source", toRead), problems("target", toCreate)).toList();
    if (!thorough) {
      return new Assessment(
          List.of(), privileges.stream().filter(PrivilegeProblem::blocking).toList(), null);
    }
    Set<TableName> unreadable =
        toRead.stream().flatMap(lack -> lack.blocked().stream()).collect(toSet());
    boolean keepsDefinitions =
        context
            .source()
            .find(SameEnginePlanner.class)
            .filter(planner -> planner.accepts(context.targetEngine()))
            .isPresent();
    ValueAssessor values =
        new ValueAssessor(
            context,
            tables.stream().filter(table -> !unreadable.contains(table.source())).toList(),
            keepsDefinitions ? null : CrossEnginePlanner.constraints(context, plan));
    return new Assessment(values.problems(), privileges, DurationEstimate.of(plan, values.sizes()));
  }

  /**
   * Finds what keeps the account from reading the selected tables, for when no plan can be made.
   */
  static List<PrivilegeProblem> unreadable(PlanningContext context) {
    List<TableName> tables =
        new TableFinder(context.source().catalog())
            .usersEntries().stream()
                .filter(entry -> !entry.view())
                .map(Catalog.Entry::name)
                .filter(context.request().selects())
                .toList();
    return problems("source", missing(context.source(), tables, Set.of()))
        .filter(PrivilegeProblem::blocking)
        .toList();
  }

  private static List<Privileges.Missing> missing(
      Session session, List<TableName> tables, Set<String> kinds) {
    return session
        .find(Privileges.class)
        .map(privileges -> privileges.missing(tables, kinds))
        .orElse(List.of());
  }

  private static Stream<PrivilegeProblem> problems(String side, List<Privileges.Missing> missing) {
    return missing.stream()
        .map(
            lack ->
                new PrivilegeProblem(
                    side,
                    lack.problem(),
                    "Have an administrator run: " + lack.grant() + ";",
                    lack.forSnapshot() || !lack.blocked().isEmpty()));
  }
}
