package io.rowferry.activities.conversion;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.assessment.TableConstraints;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists the constraints that a plan creates on each table, for an assessment of its rows. */
final class ConvertedConstraints {
  private final ConvertedSchema schema;
  private final Set<String> created;

  ConvertedConstraints(ConvertedSchema schema, MigrationPlan plan) {
    this.schema = schema;
    this.created =
        plan.objects().stream()
            .filter(object -> object.outcome().reachesTarget())
            .map(PlannedObject::id)
            .collect(toSet());
  }

  Map<TableName, TableConstraints> byTable() {
    Map<TableName, TableConstraints> tables = new HashMap<>();
    schema.source().tables().forEach(table -> tables.put(table.name(), of(table)));
    return tables;
  }

  private TableConstraints of(SchemaTable table) {
    Map<String, TableConstraints.Collations> comparisons = new HashMap<>();
    Map<String, List<String>> labels = new HashMap<>();
    for (SchemaColumn column : table.columns()) {
      TargetType type = schema.target(table.name(), column.name()).type();
      comparisons.put(
          column.name(),
          new TableConstraints.Collations(column.collation(), type.type().collation()));
      ValueType wanted = schema.types().wantedType(table, column);
      if (type.restriction() != null
          && !wanted.labels().isEmpty()
          && !wanted.has(Trait.LABEL_SET)) {
        labels.put(column.name(), wanted.labels());
      }
    }
    return new TableConstraints(
        indexes(table),
        table.foreignKeys().stream()
            .filter(foreign -> foreign.condition() == null)
            .map(SchemaForeignKey::key)
            .filter(
                key ->
                    created.contains(ConvertedSchema.id("foreign key", table.name(), key.name())))
            .flatMap(key -> schema.references().resolve(key).stream())
            .toList(),
        table.checks().stream()
            .map(
                check -> TableConstraints.Violation.ofCheck(check.name(), check.condition().text()))
            .toList(),
        comparisons,
        labels);
  }

  private List<TableConstraints.IndexedKey> indexes(SchemaTable table) {
    List<TableConstraints.IndexedKey> keys = new ArrayList<>();
    if (!table.primaryKey().isEmpty()) {
      keys.add(TableConstraints.IndexedKey.of("the primary key", true, table.primaryKey()));
    }
    for (SchemaIndex index : table.indexes()) {
      Parsed<Expression> condition = index.condition();
      if (index.method() == SchemaIndex.Method.ORDERED
          && index.columns().size() == index.keys().size()
          && created.contains(ConvertedSchema.id("index", table.name(), index.name()))) {
        keys.add(
            new TableConstraints.IndexedKey(
                "the index " + index.name(),
                index.unique(),
                index.columns(),
                index.keys().stream().map(SchemaIndex.Key::prefix).toList(),
                condition == null ? null : condition.text()));
      }
    }
    return keys;
  }
}
