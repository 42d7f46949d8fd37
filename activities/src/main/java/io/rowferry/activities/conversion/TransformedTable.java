package io.rowferry.activities.conversion;

import static java.util.stream.Collectors.joining;

import io.rowferry.activities.match.ColumnPlan;
import io.rowferry.activities.match.TableTransforms;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaCheck;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A source table as its transforms leave it. Its columns keep the source's names. */
record TransformedTable(SchemaTable source, TableTransforms transforms) {
  /** {@code migrated} tells whether a foreign key's parent reaches the target. */
  SchemaTable table(Predicate<TableName> migrated) {
    if (transforms.applied().isEmpty()) {
      return source;
    }
    List<String> differences = new ArrayList<>(source.differences());
    dropped().forEach(column -> differences.add("A transform drops the column " + column + "."));
    List<SchemaIndex> indexes =
        kept(
            source.indexes(),
            index -> dropped().anyMatch(column -> uses(index, column)),
            index -> "index " + index.name(),
            differences);
    List<SchemaCheck> checks =
        kept(
            source.checks(),
            check -> readsDropped(check.condition()),
            check -> "check " + (check.name().isEmpty() ? check.condition().text() : check.name()),
            differences);
    List<SchemaForeignKey> keys =
        kept(
            source.foreignKeys(),
            foreign ->
                foreign.key().columns().stream().anyMatch(transforms::drops)
                    || Stream.ofNullable(foreign.condition()).anyMatch(this::readsDropped),
            foreign -> "foreign key " + foreign.key().name(),
            differences);
    return new SchemaTable(
        source.name(),
        source.columns().stream()
            .flatMap(
                column -> transforms.plan(column.name()).map(plan -> column(column, plan)).stream())
            .toList(),
        source.primaryKey(),
        indexes,
        // A column would take its type from a parent that has not been transformed.
        keys.stream()
            .filter(
                foreign ->
                    migrated.test(foreign.key().parent())
                        || foreign.key().columns().stream().noneMatch(transforms::altersValues))
            .toList(),
        checks.stream().map(this::check).toList(),
        source.comment(),
        differences,
        source.sourceText());
  }

  /** The table as the source's views see it. A view of a dropped column cannot be translated. */
  Relation relation() {
    Relation whole = source.relation();
    return new Relation(
        whole.name(),
        whole.columns().stream().filter(column -> !transforms.drops(column.name())).toList(),
        // Rows cannot be paired by a key that differs between the two ends.
        whole.keys().stream()
            .filter(key -> key.stream().noneMatch(transforms::altersValues))
            .toList());
  }

  private SchemaColumn column(SchemaColumn column, ColumnPlan plan) {
    List<String> differences = new ArrayList<>(column.differences());
    if (!plan.name().equals(column.name())) {
      differences.add("A transform renames it to " + plan.name() + ".");
    }
    if (!plan.changes().isEmpty()) {
      differences.add(
          plan.changes().stream()
              .map(change -> change.operation().toString())
              .collect(joining(", ", "Its values are transformed with ", ".")));
    }
    Column own = column.column();
    ValueType type = retyped(plan).orElse(own.type());
    boolean hashed = plan.has(Transform.Operation.HASH);
    boolean replaced = hashed || type.kind() != own.type().kind();
    ColumnValue value = column.value();
    if (value != null
        && (replaced
            || (value instanceof ColumnValue.Default given && readsDropped(given.expression())))) {
      differences.add("It has no default, because the source's does not suit the transforms.");
      value = null;
    }
    boolean retyped = replaced || !type.equals(own.type());
    return new SchemaColumn(
        (retyped ? Column.of(own.name(), replaced ? "" : own.nativeType(), type, true) : own)
            .withNullable(own.nullable() || plan.has(Transform.Operation.NULL)),
        retyped ? type : column.logicalType(),
        hashed ? Collation.EXACT : column.collation(),
        value,
        replaced ? null : column.onUpdate(),
        replaced ? null : column.onNull(),
        column.numbersNull(),
        column.likeIgnoresCase() && !replaced,
        column.comment(),
        differences);
  }

  /** A constant or a NULL only replaces the values, so the column keeps its type. */
  private static Optional<ValueType> retyped(ColumnPlan plan) {
    List<Transform> retyping =
        plan.changes().stream()
            .filter(
                change ->
                    change.operation() != Transform.Operation.NULL
                        && change.operation() != Transform.Operation.CONSTANT)
            .toList();
    return retyping.isEmpty()
        ? Optional.empty()
        : Optional.of(
            CellTransform.of(plan.source(), retyping, "unused").type().without(Trait.OFFSET));
  }

  /** The existing rows may all pass a check that the next masked value breaks. */
  private SchemaCheck check(SchemaCheck check) {
    Parsed<Expression> condition = check.condition();
    return Column.names(transforms.columns()).stream()
        .filter(column -> transforms.hides(column) && TransformChecks.reads(condition, column))
        .findFirst()
        .map(
            column ->
                new SchemaCheck(
                    check.name(),
                    new Parsed<Expression>(
                        condition.text(),
                        condition.standardText(),
                        null,
                        "It tests the column " + column + ", whose values a transform replaces.",
                        List.of())))
        .orElse(check);
  }

  private static boolean uses(SchemaIndex index, String column) {
    return index.columns().contains(column)
        || index.included().contains(column)
        || Stream.concat(
                Stream.ofNullable(index.condition()),
                index.keys().stream().flatMap(key -> Stream.ofNullable(key.expression())))
            .anyMatch(expression -> TransformChecks.reads(expression, column));
  }

  private boolean readsDropped(Parsed<Expression> expression) {
    return dropped().anyMatch(column -> TransformChecks.reads(expression, column));
  }

  private Stream<String> dropped() {
    return Column.names(transforms.columns()).stream().filter(transforms::drops);
  }

  private static <T> List<T> kept(
      List<T> parts,
      Predicate<T> needsDropped,
      Function<T, String> label,
      List<String> differences) {
    parts.stream()
        .filter(needsDropped)
        .forEach(
            part ->
                differences.add(
                    "It lacks the " + label.apply(part) + ", which needs a dropped column."));
    return parts.stream().filter(needsDropped.negate()).toList();
  }
}
