package io.rowferry.activities.match;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.value.CellTransform;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.ObjectNames;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Derives the definition of a sink table from its source, and lists what cannot be copied. */
public final class TargetTableDefinition {
  private final ResolvedSource side;
  private final boolean sameEngine;
  private final UnaryOperator<String> newName;
  private final boolean whole;
  private final List<String> leftOut = new ArrayList<>();
  private final Set<String> leftOutClauses = new HashSet<>();

  public TargetTableDefinition(ResolvedSource side, boolean sameEngine) {
    this(side, sameEngine, UnaryOperator.identity());
  }

  /** {@code newName} adapts column names to the sink, except unchanged names on the same engine. */
  public TargetTableDefinition(
      ResolvedSource side, boolean sameEngine, UnaryOperator<String> newName) {
    this.sameEngine = sameEngine;
    this.newName = newName;
    this.side = named(side);
    this.whole = sameEngine && side.isIntact();
  }

  /** Defines only these columns, for adding them to an existing table. */
  public Table ofColumns(List<ColumnPlan> plans) {
    return new Table(
        side.job().sink(),
        Table.Storage.ORDINARY,
        plans.stream().map(this::named).map(this::column).toList(),
        List.of(),
        List.of(),
        List.of(),
        new NativeParts(null, List.of(), types(plans), List.of()));
  }

  /** Defines the whole table. {@code others} has every table of the job, by its source name. */
  public Table build(Map<TableName, ResolvedSource> others) {
    Table shape = side.shape();
    leftOut.addAll(shape.nativeParts().leftBehind());
    List<String> key =
        side.sinkNames(shape.primaryKey()).orElseGet(() -> leave("the primary key", List.of()));
    Table columns = ofColumns(side.columns());
    if (key.isEmpty() && side.job().mode() == Mode.INCREMENTAL) {
      key =
          side.job().keyColumns().stream()
              .flatMap(name -> columns.column(name).stream())
              .map(Column::name)
              .toList();
    }
    List<ForeignKey> keys =
        shape.foreignKeys().stream()
            .flatMap(foreign -> foreignKey(foreign, others).stream())
            .toList();
    boolean sameKeys =
        keys.stream()
            .map(ForeignKey::parent)
            .toList()
            .equals(shape.foreignKeys().stream().map(ForeignKey::parent).toList());
    int beforeClauses = leftOut.size();
    List<NativeParts.Clause> clauses =
        shape.nativeParts().clauses().stream().flatMap(clause -> clause(clause).stream()).toList();
    leftOutClauses.addAll(leftOut.subList(beforeClauses, leftOut.size()));
    return new Table(
        columns.name(),
        Table.Storage.ORDINARY,
        columns.columns(),
        key,
        shape.indexes().stream().flatMap(index -> index(index).stream()).toList(),
        keys,
        new NativeParts(
            whole && sameKeys && key.equals(shape.primaryKey()) ? shape.nativeParts().body() : null,
            clauses,
            columns.nativeParts().types(),
            List.of()));
  }

  public List<String> leftOut() {
    return leftOut;
  }

  /** Like {@link #leftOut}, for a caller that converts the defaults and checks itself. */
  public List<String> leftOutApartFromClauses() {
    return leftOut.stream().filter(what -> !leftOutClauses.contains(what)).toList();
  }

  private ResolvedSource named(ResolvedSource given) {
    return new ResolvedSource(
        given.job(),
        given.base(),
        given.shape(),
        given.columns().stream().map(this::named).toList());
  }

  private ColumnPlan named(ColumnPlan plan) {
    return sameEngine && plan.name().equals(plan.source().name())
        ? plan
        : new ColumnPlan(plan.source(), newName.apply(plan.name()), plan.changes());
  }

  private Column column(ColumnPlan plan) {
    Column source = plan.source();
    boolean nullable = plan.has(Transform.Operation.NULL) || source.nullable();
    // A constant or a NULL only replaces the values, so the column keeps its type.
    List<Transform> retyping =
        plan.changes().stream()
            .filter(
                change ->
                    change.operation() != Transform.Operation.NULL
                        && change.operation() != Transform.Operation.CONSTANT)
            .toList();
    if (source.generated() && !whole) {
      leftOut.add("the expression of " + source.name() + " (its values are copied)");
    }
    if (!sameEngine || !retyping.isEmpty() || source.nativeType().isEmpty()) {
      return Column.neutral(
          plan.name(),
          CellTransform.of(plan.converted(), retyping, "unused").type().without(Trait.OFFSET),
          nullable);
    }
    boolean defined = whole || (plan.changes().isEmpty() && !source.generated());
    return (defined ? source : source.plain()).named(plan.name()).withNullable(nullable);
  }

  private List<NativeParts.UserType> types(List<ColumnPlan> plans) {
    Set<String> typed =
        plans.stream()
            .filter(plan -> sameEngine && !plan.has(Transform.Operation.HASH))
            .map(plan -> plan.source().name())
            .collect(toSet());
    return side.shape().nativeParts().types().stream()
        .filter(type -> typed.contains(type.column()))
        .toList();
  }

  private Optional<NativeParts.Clause> clause(NativeParts.Clause clause) {
    if (clause.column() == null) {
      return whole ? Optional.of(clause) : leave("constraint " + clause.name(), Optional.empty());
    }
    return side.columns().stream()
        .filter(
            plan ->
                sameEngine
                    && plan.changes().isEmpty()
                    && plan.source().name().equals(clause.column()))
        .findFirst()
        .map(plan -> new NativeParts.Clause(plan.name(), plan.name(), clause.sql()))
        .or(
            () ->
                leave(
                    (side.shape().primaryKey().equals(List.of(clause.column()))
                            ? "the automatic numbering or default of "
                            : "the default of ")
                        + clause.column(),
                    Optional.empty()));
  }

  private Optional<Index> index(Index index) {
    if (whole) {
      return Optional.of(
          new Index(name(index.name()), index.columns(), index.unique(), index.definition()));
    }
    return side.sinkNames(index.columns())
        .filter(columns -> !columns.isEmpty())
        .map(columns -> new Index(name(index.name()), columns, index.unique(), null))
        .or(() -> leave("index " + index.name(), Optional.empty()));
  }

  private Optional<ForeignKey> foreignKey(ForeignKey key, Map<TableName, ResolvedSource> others) {
    ResolvedSource parent = others.get(key.parent());
    Optional<List<String>> columns = side.sinkNames(key.columns());
    Optional<List<String>> parentColumns =
        parent == null ? Optional.empty() : named(parent).sinkNames(key.parentColumns());
    if (parent == null || columns.isEmpty() || parentColumns.isEmpty()) {
      return leave(
          "the foreign key to "
              + key.parent()
              + (parent == null ? ", which is not in the job" : ""),
          Optional.empty());
    }
    return Optional.of(
        new ForeignKey(
            name(key.name()),
            side.job().sink(),
            columns.get(),
            parent.job().sink(),
            parentColumns.get(),
            key.actions(),
            sameEngine ? key.options() : ""));
  }

  /**
   * Makes an object's name unique. Engines differ in name scope, and a copy may be next to its
   * source.
   */
  private String name(String own) {
    TableName sink = side.job().sink();
    return sameEngine && sink.name().equals(side.shape().name().name())
        ? own
        : ObjectNames.forTable(sink, own);
  }

  private <T> T leave(String what, T nothing) {
    leftOut.add(what);
    return nothing;
  }
}
