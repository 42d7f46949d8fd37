package io.rowferry.activities.migration;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaEditor.ExistingObject;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.migration.ReportText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds what others have added to an unfinished migration's objects, and would lose if those were
 * dropped. It changes nothing.
 */
record UserChanges(SinkSession sink, String migration, EarlierMigration earlier) {
  private static final Pattern BETWEEN_WORDS = Pattern.compile("[^\\p{L}\\p{N}_$]+");

  /** Describes each such object, and each table with such rows. */
  List<String> find() {
    return Stream.of(dependents(), overloads(), rows()).flatMap(found -> found).toList();
  }

  /**
   * How many rows the migration has written into each table. The load's own records are erased when
   * it ends or is discarded, so these numbers must be stored before that.
   */
  static Map<TableName, Long> loadedRows(SinkSession sink, Collection<String> loads) {
    Map<TableName, Long> rows = new HashMap<>();
    for (String load : loads) {
      Ledger ledger = new Ledger(sink, load);
      TableProgress.of(ledger, ledger.tables())
          .forEach(table -> rows.put(table.table().sink(), table.totals().rows()));
    }
    return rows;
  }

  /** What the stored numbers and the records of an unfinished load say together. */
  Map<TableName, Long> ownRows() {
    Map<TableName, Long> rows = new HashMap<>(new MigrationLedger(sink, migration).rowCounts());
    loadedRows(sink, new Leases(sink, "").otherOwners(tables()).keySet())
        .forEach((table, count) -> rows.merge(table, count, Math::max));
    return rows;
  }

  /** A part of a table is the migration's own if the plan's statements have its name. */
  private Stream<String> dependents() {
    Set<String> planned =
        created()
            .flatMap(object -> object.steps().stream())
            .flatMap(step -> step.statements().stream())
            .flatMap(UserChanges::words)
            .collect(toSet());
    return sink
        .get(SchemaEditor.class)
        .dependents(earlier.created().stream().map(ExistingObject::name).collect(toSet()))
        .stream()
        .filter(
            found ->
                found.partName() == null || !words(found.partName()).allMatch(planned::contains))
        .map(SchemaEditor.Dependent::description)
        .distinct()
        .sorted();
  }

  /** Routines are dropped by name, whatever their arguments. */
  private Stream<String> overloads() {
    Map<TargetName, Long> planned =
        created()
            .flatMap(object -> object.creates().stream())
            .collect(groupingBy(name -> name, counting()));
    return earlier.created().stream()
        .filter(
            object ->
                object.name().namespace() == TargetName.Namespace.ROUTINE
                    && !object.drop().isEmpty())
        .collect(groupingBy(ExistingObject::name, counting()))
        .entrySet()
        .stream()
        .filter(present -> present.getValue() > planned.getOrDefault(present.getKey(), 0L))
        .map(present -> "another routine named " + present.getKey())
        .sorted();
  }

  private Stream<String> rows() {
    Set<TargetName> present = earlier.created().stream().map(ExistingObject::name).collect(toSet());
    Map<TableName, Long> own = ownRows();
    SinkTables counter = sink.get(SinkTables.class);
    return tables().stream()
        .filter(table -> present.contains(TargetName.relation(table)))
        .map(table -> Map.entry(table, counter.count(table) - own.getOrDefault(table, 0L)))
        .filter(added -> added.getValue() > 0)
        .map(added -> ReportText.count(added.getValue(), "row") + " in " + added.getKey());
  }

  private List<TableName> tables() {
    return earlier.progress().tables().stream().map(TableCopy::target).toList();
  }

  private Stream<PlannedObject> created() {
    return earlier.progress().wanted().filter(earlier.progress()::mayHaveCreated);
  }

  private static Stream<String> words(String text) {
    return BETWEEN_WORDS
        .splitAsStream(text.toLowerCase(Locale.ROOT))
        .filter(word -> !word.isEmpty());
  }
}
