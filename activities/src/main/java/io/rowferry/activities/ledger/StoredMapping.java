package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.each;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.job.Transform;
import io.rowferry.workflows.job.ValueRule;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link RowMapping} in the ledger. */
public record StoredMapping(
    StoredSelection selection,
    List<StoredColumn> targets,
    List<List<String>> transforms,
    List<String> key,
    // Left out if empty, so that the signature of a plan without rules stays the same.
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<String> rules) {
  static StoredMapping of(RowMapping mapping) {
    return new StoredMapping(
        StoredSelection.of(mapping.selection()),
        each(mapping.targets(), StoredColumn::of),
        each(mapping.transforms(), column -> each(column, Transform::toString)),
        mapping.key(),
        each(mapping.rules(), ValueRule::name));
  }

  RowMapping restore() {
    return new RowMapping(
        selection.restore(),
        each(targets, StoredColumn::restore),
        each(transforms, column -> each(column, Transform::parse)),
        key,
        each(requireNonNullElse(rules, List.of()), ValueRule::valueOf));
  }

  record StoredSelection(
      StoredName table,
      boolean ownRowsOnly,
      @Nullable String query,
      @Nullable String projection,
      @Nullable String filter,
      @Nullable StoredSince since,
      List<StoredColumn> columns,
      List<String> seen) {
    static StoredSelection of(Selection selection) {
      Selection.Since since = selection.since();
      return new StoredSelection(
          StoredName.of(selection.table()),
          selection.ownRowsOnly(),
          selection.query(),
          selection.projection(),
          selection.filter(),
          since == null
              ? null
              : new StoredSince(StoredColumn.of(since.column()), since.value(), since.inclusive()),
          each(selection.columns(), StoredColumn::of),
          selection.seen());
    }

    Selection restore() {
      return new Selection(
          table.restore(),
          ownRowsOnly,
          query,
          projection,
          filter,
          since == null
              ? null
              : new Selection.Since(since.column().restore(), since.value(), since.inclusive()),
          each(columns, StoredColumn::restore),
          seen);
    }
  }

  record StoredSince(StoredColumn column, String value, boolean inclusive) {}

  /** A {@link Column} in the ledger. */
  public record StoredColumn(
      String name,
      String nativeType,
      StoredType type,
      boolean nullable,
      boolean generated,
      @Nullable String wireType,
      @Nullable String definition,
      boolean verbatim) {
    public static StoredColumn of(Column column) {
      return new StoredColumn(
          column.name(),
          column.nativeType(),
          StoredType.of(column.type()),
          column.nullable(),
          column.generated(),
          column.wireType(),
          column.definition(),
          column.verbatim());
    }

    public Column restore() {
      return new Column(
          name, nativeType, type.restore(), nullable, generated, wireType, definition, verbatim);
    }
  }

  record StoredType(
      String kind,
      long length,
      int precision,
      int scale,
      List<String> traits,
      List<String> labels) {
    static StoredType of(ValueType type) {
      return new StoredType(
          type.kind().name(),
          type.length(),
          type.precision(),
          type.scale(),
          type.traits().stream().map(Trait::name).sorted().toList(),
          type.labels());
    }

    ValueType restore() {
      return new ValueType(
          Kind.valueOf(kind),
          length,
          precision,
          scale,
          Set.copyOf(each(traits, Trait::valueOf)),
          labels);
    }
  }
}
