package io.rowferry.connectors.migration;

import java.util.List;
import java.util.stream.Stream;

/**
 * Every object of a source database, and what a migration does with each.
 *
 * <p>The same source schema must always give the same statements. A migration that continues makes
 * its plan again, and takes a different statement for a changed schema. A statement must therefore
 * hold no counter's value, no time and no random name. It must hold no secret either.
 *
 * @param objects in an order in which the statements of each phase can run
 * @param preamble session settings that run before each object's statements, and end with them
 * @param notes what the user should know about the database as a whole, in sentences
 */
public record MigrationPlan(
    List<PlannedObject> objects, List<String> preamble, List<String> notes) {
  public MigrationPlan(List<PlannedObject> objects) {
    this(objects, List.of(), List.of());
  }

  /** The tables whose rows are copied. */
  public List<TableCopy> tables() {
    return objects.stream()
        .filter(object -> object.outcome().reachesTarget())
        .flatMap(object -> Stream.ofNullable(object.rows()))
        .toList();
  }
}
