package io.rowferry.activities.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.rowferry.activities.match.TableJob;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The sink's foreign keys to and from a job's tables. They decide the order and grouping of tables.
 */
final class ForeignKeyGraph {
  /**
   * PostgreSQL locks every table and index that a transaction touches, and its lock table is small.
   */
  static final int MAX_ATOMIC = 200;

  private static final int MAX_PACKED = 50;

  private final SinkSession sink;
  private final List<TableJob> tables;
  private final Map<TableName, Integer> numbers = new HashMap<>();
  private final Map<TableName, List<ForeignKey>> touching = new HashMap<>();
  private final Map<Integer, Integer> places = new HashMap<>();

  ForeignKeyGraph(SinkSession sink, List<TableJob> tables) {
    this.sink = sink;
    this.tables = tables;
    IntStream.range(0, tables.size())
        .forEach(number -> numbers.put(tables.get(number).sink(), number));
    for (ForeignKey key : Constraints.foreignKeysOf(sink)) {
      Stream.of(key.table(), key.parent())
          .distinct()
          .forEach(table -> touching.computeIfAbsent(table, name -> new ArrayList<>()).add(key));
    }
    Set<Integer> seen = new HashSet<>();
    IntStream.range(0, tables.size()).forEach(number -> placeAfterParents(number, seen));
  }

  /**
   * Groups the tables that are published in one transaction. Tables linked by foreign keys share a
   * group. So do the atomic tables, unless there are too many. Other small tables are packed
   * together to save commits.
   *
   * @param swapCommits whether swapping a shadow table commits. Such tables then get separate
   *     groups, so that a swap does not commit half of a group.
   */
  List<List<Integer>> groups(List<TablePlan> plans, boolean swapCommits) {
    List<List<Integer>> groups = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    plans.stream()
        .filter(plan -> swapCommits && plan.hasShadowTable())
        .collect(
            groupingBy(
                plan -> plan.rows().storage(), TreeMap::new, mapping(TablePlan::number, toList())))
        .values()
        .forEach(shadowed -> groups.addAll(Lists.partition(connected(shadowed, seen), MAX_ATOMIC)));
    List<Integer> atomic =
        plans.stream()
            .filter(plan -> plan.mode() == Mode.COMPLETE_ATOMIC)
            .map(TablePlan::number)
            .toList();
    if (!atomic.isEmpty() && atomic.size() <= MAX_ATOMIC) {
      groups.add(connected(atomic, seen));
    }
    List<Integer> packed = new ArrayList<>();
    for (TablePlan plan : plans) {
      List<Integer> group = connected(List.of(plan.number()), seen);
      if (group.size() != 1 || plan.chunks() > 1) {
        groups.add(group);
      } else if (packed.add(plan.number()) && packed.size() == MAX_PACKED) {
        groups.add(packed);
        packed = new ArrayList<>();
      }
    }
    groups.add(packed);
    return groups.stream().filter(group -> !group.isEmpty()).toList();
  }

  /**
   * The triggers and foreign keys to drop while the table is written. Foreign keys are dropped only
   * if no order of the tables satisfies them. Warns of the triggers that will fire.
   */
  List<SchemaObject> obstacles(TableName table, List<String> warnings) {
    if (!sink.has(Constraints.class)) {
      return List.of();
    }
    Constraints constraints = sink.get(Constraints.class);
    Constraints.Triggers triggers = constraints.triggers(table);
    if (!triggers.firing().isEmpty()) {
      warnings.add(
          Severity.DATA.warning(
              "Triggers of "
                  + table
                  + " cannot be suppressed and may change the rows: "
                  + String.join(", ", triggers.firing())
                  + "."));
    }
    return Stream.concat(
            triggers.removable().stream(),
            keys(table).stream()
                .filter(this::blocksLoad)
                .flatMap(key -> constraints.obstacle(key).stream()))
        .toList();
  }

  List<ForeignKey> unenforced(TableName table) {
    return sink.find(Constraints.class).filter(Constraints::enforcesKeys).isPresent()
        ? List.of()
        : keys(table);
  }

  private boolean blocksLoad(ForeignKey key) {
    Integer parent = numbers.get(key.parent());
    Integer child = numbers.get(key.table());
    if (parent == null) {
      return false;
    }
    TableJob job = tables.get(parent);
    boolean losesRows =
        job.mode() == Mode.COMPLETE
            || job.mode() == Mode.COMPLETE_ATOMIC
            || job.incremental().deleteMissing();
    return losesRows
        || (child != null
            && (tables.get(child).mode() == Mode.COMPLETE || place(child) <= place(parent)));
  }

  private void placeAfterParents(int number, Set<Integer> seen) {
    if (seen.add(number)) {
      TableName table = tables.get(number).sink();
      keys(table).stream()
          .map(key -> numbers.get(key.parent()))
          .filter(Objects::nonNull)
          .forEach(parent -> placeAfterParents(parent, seen));
      places.put(number, places.size());
    }
  }

  private List<Integer> connected(List<Integer> start, Set<Integer> seen) {
    List<Integer> group = new ArrayList<>(start.stream().filter(seen::add).toList());
    for (int i = 0; i < group.size(); i++) {
      keys(tables.get(group.get(i)).sink()).stream()
          .flatMap(key -> Stream.of(key.table(), key.parent()))
          .map(numbers::get)
          .filter(Objects::nonNull)
          .filter(seen::add)
          .forEach(group::add);
    }
    group.sort(Comparator.comparing(this::place));
    return group;
  }

  private int place(int number) {
    return requireNonNull(places.get(number));
  }

  private List<ForeignKey> keys(TableName table) {
    return touching.getOrDefault(table, List.of());
  }
}
