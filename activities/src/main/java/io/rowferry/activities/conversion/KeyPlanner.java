package io.rowferry.activities.conversion;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.migration.RowChecks;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.schema.SchemaWriter;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetIndex;
import io.rowferry.connectors.schema.TargetTable;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Plans primary keys, indexes and foreign keys. */
record KeyPlanner(
    ConvertedSchema schema, RowChecks rows, SchemaWriter writer, ExpressionWriter expressions) {
  private static final String PRIMARY_KEY = "primary key";

  /** The table's primary key and its other indexes. */
  List<PlannedObject> indexes(SchemaTable table) {
    TargetTable target = schema.bare(table);
    List<PlannedObject> objects = new ArrayList<>();
    if (!table.primaryKey().isEmpty()) {
      PlannedObject.Builder key =
          PlannedObject.builder(
                  ConvertedSchema.id(PRIMARY_KEY, table.name()),
                  PRIMARY_KEY,
                  table.name().toString())
              .dependsOn(ConvertedSchema.tableId(table.name()))
              .onTable(target.name())
              .sourceText("PRIMARY KEY (" + String.join(", ", table.primaryKey()) + ")");
      writer.primaryKey(
          target, schema.names().derived(table.name(), "pkey"), table.indexes().isEmpty(), key);
      objects.add(key.build());
    }
    table.indexes().forEach(index -> objects.add(index(table, target, index)));
    return objects;
  }

  List<PlannedObject> foreignKeys(SchemaTable table) {
    List<PlannedObject> objects = new ArrayList<>();
    for (SchemaForeignKey foreign : table.foreignKeys()) {
      PlannedObject key = foreignKey(table, foreign);
      objects.add(key);
      for (ForeignKey own : foreign.ofPartitions()) {
        String kind = "foreign key of a partition";
        objects.add(
            PlannedObject.builder(
                    ConvertedSchema.id(kind, own.table(), own.name()),
                    kind,
                    own.table() + "." + own.name())
                .dependsOn(key.id())
                .note("It is part of the foreign key " + key.name() + ".")
                .build());
      }
    }
    return objects;
  }

  private PlannedObject index(SchemaTable table, TargetTable target, SchemaIndex index) {
    PlannedObject.Builder object =
        ConvertedSchema.partOf(table.name(), "index", index.name())
            .onTable(target.name())
            .sourceText(index.sourceText());
    if (index.method() == SchemaIndex.Method.OTHER) {
      return object
          .manual(
              "The target has no equivalent of this kind of index."
                  + (index.unique() ? " Nothing there refuses the rows that it refuses." : ""))
          .build();
    }
    Parsed<Expression> condition = index.condition();
    boolean hasNulls =
        index.keys().stream()
            .anyMatch(
                key ->
                    key.column() == null || schema.target(table.name(), key.column()).nullable());
    writer.index(
        target,
        new TargetIndex(
            name(table, index.name(), object),
            index.method(),
            index.unique(),
            index.keys().stream().map(key -> key(table, key, object)).toList(),
            schema.targetNames(table.name(), index.included()),
            condition == null ? null : condition(table, condition, SchemaPhase.INDEXES, object),
            index.unique() && index.nullsEqual() && hasNulls,
            index.comment()),
        object);
    return object.build();
  }

  private String condition(
      SchemaTable table,
      Parsed<Expression> condition,
      SchemaPhase phase,
      PlannedObject.Builder object) {
    TranslatedSql sql = expressions.writeIndexCondition(condition, schema);
    if (!sql.isRefused()) {
      object.check(phase, rows.ofCondition(schema.asInSource(table), condition, sql));
    }
    return ConvertedSchema.report(sql, object);
  }

  private TargetIndex.Key key(
      SchemaTable table, SchemaIndex.Key key, PlannedObject.Builder object) {
    Parsed<Expression> expression = key.expression();
    if (expression != null) {
      Expression tree = expression.tree();
      return new TargetIndex.Key(
          ConvertedSchema.report(expressions.writeIndexKey(expression, schema), object),
          true,
          tree == null ? ExpressionType.TEXT : tree.type(),
          0,
          key.descending());
    }
    SchemaColumn source = table.column(requireNonNull(key.column())).orElseThrow();
    TargetColumn column = schema.target(table.name(), source.name());
    ExpressionType type = column.type().type();
    ValueType wanted = schema.types().wantedType(table, source);
    // A restriction may limit the length of a type that has no limit itself.
    boolean restricted =
        column.type().restriction() != null
            && type.value().length() == 0
            && wanted.kind() == type.kind();
    return new TargetIndex.Key(
        column.name(),
        false,
        restricted ? new ExpressionType(wanted, type.collation()) : type,
        key.prefix(),
        key.descending());
  }

  private PlannedObject foreignKey(SchemaTable table, SchemaForeignKey foreign) {
    ForeignKey written = foreign.key();
    PlannedObject.Builder object =
        ConvertedSchema.partOf(table.name(), "foreign key", written.name())
            .sourceText(
                "FOREIGN KEY (%s) REFERENCES %s (%s)%s"
                    .formatted(
                        String.join(", ", written.columns()),
                        written.parent(),
                        String.join(", ", written.parentColumns()),
                        written.actions()));
    Optional<ForeignKey> resolved = schema.references().resolve(written);
    if (resolved.isEmpty()) {
      return object
          .manual(
              "It refers to "
                  + written.parent()
                  + ", which is not a table of this migration or lacks those columns.")
          .build();
    }
    ForeignKey key = resolved.get();
    object.dependsOn(ConvertedSchema.tableId(key.parent()));
    uniqueKeyId(schema.references().table(key.parent()), Set.copyOf(key.parentColumns()))
        .ifPresentOrElse(
            object::dependsOn,
            () ->
                object.manual(
                    "The columns that it refers to have no unique key of their own, which the target requires."));
    ForeignKey converted =
        new ForeignKey(
            name(table, key.name(), object),
            schema.relation(table.name()),
            schema.targetNames(table.name(), key.columns()),
            schema.relation(key.parent()),
            schema.targetNames(key.parent(), key.parentColumns()),
            key.actions(),
            "");
    Parsed<Expression> condition = foreign.condition();
    if (condition == null) {
      writer.foreignKey(converted, foreign.timing(), object);
    } else {
      writer.partialForeignKey(
          schema.bare(table),
          converted,
          foreign.timing(),
          condition(table, condition, SchemaPhase.CONSTRAINTS, object),
          object);
    }
    return object.build();
  }

  private static Optional<String> uniqueKeyId(SchemaTable parent, Set<String> columns) {
    if (columns.equals(Set.copyOf(parent.primaryKey()))) {
      return Optional.of(ConvertedSchema.id(PRIMARY_KEY, parent.name()));
    }
    return parent.indexes().stream()
        .filter(index -> index.isUniqueKey() && columns.equals(Set.copyOf(index.columns())))
        .map(index -> ConvertedSchema.id("index", parent.name(), index.name()))
        .findFirst();
  }

  private String name(SchemaTable table, String own, PlannedObject.Builder object) {
    String name = schema.names().part(table.name(), own);
    if (!name.equalsIgnoreCase(own)) {
      object.note("It is named " + name + " on the target.");
    }
    return name;
  }
}
