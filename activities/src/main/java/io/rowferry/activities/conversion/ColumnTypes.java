package io.rowferry.activities.conversion;

import io.rowferry.activities.match.NullableDates;
import io.rowferry.activities.match.TypeOverrides;
import io.rowferry.activities.value.Conversion;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.schema.TypeMapper;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Chooses each column's type on the target. A foreign key column follows the column that it refers
 * to, because a target may refuse a key between different types, or compare them in another way.
 */
final class ColumnTypes {
  private static final ValueType BIGINT = ValueType.precise(Kind.INTEGER, 64);

  private final ColumnReferences references;
  private final SchemaNames names;
  private final TypeMapper mapper;
  private final TypeOverrides overrides;
  private final Map<ColumnReferences.ColumnId, TableName> typeNames = new HashMap<>();

  private record Wanted(ValueType type, Collation collation, ColumnReferences.ColumnId owner) {}

  ColumnTypes(
      ColumnReferences references, SchemaNames names, TypeMapper mapper, TypeOverrides overrides) {
    this.overrides = overrides;
    this.references = references;
    this.names = names;
    this.mapper = mapper;
  }

  /** The table's columns by their source names, without defaults. */
  Map<String, TargetColumn> of(SchemaTable table) {
    List<Wanted> wanted = table.columns().stream().map(column -> wanted(table, column)).toList();
    Table neutral = neutral(table, wanted);
    Map<String, TargetColumn> columns = new LinkedHashMap<>();
    for (int index = 0; index < wanted.size(); index++) {
      SchemaColumn source = table.columns().get(index);
      Wanted want = wanted.get(index);
      Column column = neutral.columns().get(index);
      TargetType type =
          override(table, source, want.owner())
              .orElseGet(
                  () -> withDifferences(mapped(source, column, want, neutral), source, want));
      boolean gainsNulls =
          overrides.rules().gainsNulls(source.column(), type.type().value(), table.primaryKey());
      if (gainsNulls) {
        type = type.differing(NullableDates.DIFFERENCE);
      }
      boolean nullable =
          (source.column().nullable()
                  || gainsNulls
                  || source.value() instanceof ColumnValue.InvalidDate)
              && !table.primaryKey().contains(source.name());
      String restriction =
          type.restriction() == null ? "" : names.derived(table.name(), column.name() + "_valid");
      columns.put(
          source.name(),
          new TargetColumn(column.name(), type, nullable, restriction, source.comment()));
    }
    return columns;
  }

  /** The type before it is mapped, which still has the limits that a restriction enforces. */
  ValueType wantedType(SchemaTable table, SchemaColumn column) {
    return wanted(table, column).type();
  }

  private TargetType mapped(SchemaColumn source, Column column, Wanted wanted, Table neutral) {
    TargetType type =
        mapper.map(column, wanted.collation(), neutral, () -> typeName(wanted.owner()));
    return source.likeIgnoresCase()
        ? mapper.ignoringCaseInLike(type, neutral.name().schema())
        : type;
  }

  /** The job's type for the column, or else for the column that it refers to. */
  private Optional<TargetType> override(
      SchemaTable table, SchemaColumn column, ColumnReferences.ColumnId owner) {
    return overrides
        .find(table.name(), column.column())
        .or(() -> overrides.find(owner.table(), references.column(owner).column()))
        .map(
            type -> {
              if (Conversion.between(column.column().keepingOffset().type(), type.type().value())
                  .isEmpty()) {
                throw StoreException.permanent(
                    "Column %s.%s (%s) cannot be written exactly into the type %s of its override."
                        .formatted(
                            table.name(), column.name(), column.column().nativeType(), type.sql()));
              }
              TargetType chosen =
                  type.differing("Its type is " + type.sql() + ", because of a type override.");
              return column.collation().ignoresCase()
                      && type.type().is(Kind.TEXT)
                      && !type.type().collation().ignoresCase()
                  ? chosen.differing("Comparisons now respect letter case.")
                  : chosen;
            });
  }

  private Wanted wanted(SchemaTable table, SchemaColumn column) {
    ColumnReferences.ColumnId id = new ColumnReferences.ColumnId(table.name(), column.name());
    ColumnReferences.ColumnId root = references.root(id);
    if (root.equals(id)) {
      return new Wanted(ownType(id, column), column.collation(), id);
    }
    SchemaColumn parent = references.column(root);
    ValueType own = column.logicalType();
    ValueType theirs = ownType(root, parent);
    boolean keepsLength =
        own.kind() == theirs.kind()
            && own.labels().isEmpty()
            && theirs.labels().isEmpty()
            && own.has(Trait.PADDED) == theirs.has(Trait.PADDED)
            && (own.kind() == Kind.TEXT || own.kind() == Kind.BINARY);
    return new Wanted(keepsLength ? own : theirs, parent.collation(), root);
  }

  private ValueType ownType(ColumnReferences.ColumnId id, SchemaColumn column) {
    ValueType type = column.logicalType();
    if (column.value() instanceof ColumnValue.Identity) {
      // Identities and sequences count in signed 64-bit integers.
      return type.kind() != Kind.INTEGER
          ? BIGINT
          : type.signedBits() > Long.SIZE
              ? ValueType.precise(Kind.INTEGER, 63).with(Trait.UNSIGNED)
              : type;
    }
    // A small key that has only two values so far will get more.
    boolean key =
        references.isReferenced(id)
            || references.table(id.table()).primaryKey().equals(List.of(id.name()));
    return key && type.kind() == Kind.BOOLEAN ? column.column().type() : type;
  }

  private static TargetType withDifferences(TargetType mapped, SchemaColumn source, Wanted wanted) {
    TargetType type = mapped;
    ValueType from = source.column().type();
    ValueType to = mapped.type().value();
    if (from.kind() != Kind.BOOLEAN && to.kind() == Kind.BOOLEAN) {
      type =
          type.differing(
              "It is a boolean. Statements must give it true and false, or '1' and '0' in quotes, instead of numbers.");
    } else if (wanted.type().kind() == Kind.INTEGER
        && (from.kind() != Kind.INTEGER || from.signedBits() > wanted.type().signedBits())) {
      type =
          type.differing(
              "Its type is "
                  + mapped.sql()
                  + " instead of "
                  + source.column().nativeType()
                  + ", because it is an identity or refers to such a key. It holds no values beyond that type's range.");
    } else if (wanted.type().kind() != source.logicalType().kind()
        && wanted.type().kind() != from.kind()) {
      type =
          type.differing("It has the type of the column that it refers to, " + mapped.sql() + ".");
    }
    if (from.kind() != Kind.TEXT || to.kind() != Kind.TEXT || !from.labels().isEmpty()) {
      return type;
    }
    Collation before = source.collation();
    Collation after = mapped.type().collation();
    if (before.ignoresCase() != after.ignoresCase()) {
      type =
          type.differing(
              "Comparisons now "
                  + (after.ignoresCase() ? "ignore" : "respect")
                  + " letter case, as they do in the column that it refers to.");
    } else if (before.caseRule() != after.caseRule()) {
      type =
          type.differing(
              "Comparisons ignore the case of all letters. The source ignores only that of A to Z.");
    }
    if (before.ignoresAccents() && !after.ignoresAccents()) {
      type = type.differing("Comparisons respect accents, which the source ignores.");
    }
    if (before.ignoresTrailingSpaces() && !after.ignoresTrailingSpaces() && !to.has(Trait.PADDED)) {
      type = type.differing("Comparisons respect trailing spaces, which the source ignores.");
    }
    return type;
  }

  private TableName typeName(ColumnReferences.ColumnId owner) {
    return typeNames.computeIfAbsent(
        owner,
        absent ->
            new TableName(
                names.relation(owner.table()).schema(),
                names.derived(owner.table(), owner.name())));
  }

  /** The table in the form from which a target chooses types: its columns and its keys. */
  private Table neutral(SchemaTable table, List<Wanted> wanted) {
    TableName name = names.relation(table.name());
    UnaryOperator<List<String>> renamed =
        key -> key.stream().map(column -> names.column(table.name(), column)).toList();
    return new Table(
        name,
        Table.Storage.ORDINARY,
        IntStream.range(0, wanted.size())
            .mapToObj(
                index ->
                    Column.neutral(
                        names.column(table.name(), table.columns().get(index).name()),
                        wanted.get(index).type(),
                        true))
            .toList(),
        renamed.apply(table.primaryKey()),
        table.indexes().stream()
            .map(
                index ->
                    new Index(index.name(), renamed.apply(index.columns()), index.unique(), null))
            .toList(),
        table.foreignKeys().stream()
            .map(SchemaForeignKey::key)
            .map(
                key ->
                    new ForeignKey(
                        key.name(),
                        name,
                        renamed.apply(key.columns()),
                        key.parent(),
                        key.parentColumns(),
                        "",
                        ""))
            .toList(),
        NativeParts.NONE);
  }
}
