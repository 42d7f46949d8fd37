package io.rowferry.activities.conversion;

import io.rowferry.activities.migration.RowChecks;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaCheck;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.schema.SchemaWriter;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetTable;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans one table with its defaults, identities, generated columns and checks. */
final class TablePlanner {
  private final ConvertedSchema schema;
  private final SchemaTable source;
  private final RowChecks rows;
  private final SchemaWriter writer;
  private final ExpressionWriter expressions;
  private final List<PlannedObject> parts = new ArrayList<>();

  /** The columns that each sentence is about. */
  private final Map<String, List<String>> differences = new LinkedHashMap<>();

  private TargetTable target;

  TablePlanner(
      ConvertedSchema schema,
      SchemaTable source,
      RowChecks rows,
      SchemaWriter writer,
      ExpressionWriter expressions) {
    this.schema = schema;
    this.source = source;
    this.rows = rows;
    this.writer = writer;
    this.expressions = expressions;
    target = schema.bare(source);
  }

  /** The table comes first. */
  List<PlannedObject> plan() {
    PlannedObject.Builder table =
        PlannedObject.builder(
                ConvertedSchema.tableId(source.name()), "table", source.name().toString())
            .sourceText(source.sourceText());
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<SchemaColumn, ColumnValue.Identity> identities = new LinkedHashMap<>();
    for (SchemaColumn column : source.columns()) {
      TargetColumn converted = converted(column);
      columns.put(
          column.name(),
          Column.of(
              converted.name(),
              converted.type().sql(),
              converted.valueType(),
              converted.nullable()));
      converted.type().needs().forEach(needed -> table.dependsOn(needed.id()));
      Stream.of(
              schema
                  .names()
                  .differences(
                      schema.names().wanted(source.name(), column.name()), converted.name()),
              converted.type().differences(),
              column.differences())
          .flatMap(List::stream)
          .forEach(sentence -> differs(column, sentence));
      value(column).ifPresent(identity -> identities.put(column, identity));
    }
    number(identities);
    table
        .rows(new TableCopy(source.name(), target.name(), columns))
        .dependsOn(CrossEnginePlanner.schemaId(target.name().schema()));
    writer.table(target, table);
    schema.names().differences(source.name()).forEach(table::different);
    source.differences().forEach(table::different);
    differences.forEach(
        (sentence, names) ->
            table.different(
                (names.size() == 1 ? "Column " : "Columns ")
                    + String.join(", ", names)
                    + ": "
                    + sentence));
    parts.add(0, table.build());

    for (SchemaColumn column : source.columns()) {
      if (column.value() instanceof ColumnValue.Generated generated) {
        generated(column, generated.expression());
      }
    }
    source.columns().forEach(this::onUpdate);
    source.columns().forEach(this::onNull);
    source.columns().stream().filter(SchemaColumn::numbersNull).forEach(this::numberNull);
    source.columns().forEach(this::orderSet);
    checks();
    return parts;
  }

  /** Plans the column's default. Returns its numbering instead, if it has one. */
  private Optional<ColumnValue.Identity> value(SchemaColumn column) {
    ColumnValue value = column.value();
    if (value instanceof ColumnValue.Identity identity) {
      return Optional.of(identity);
    }
    if (value instanceof ColumnValue.NextValue next) {
      return nextValue(column, next.sequence());
    }
    if (value instanceof ColumnValue.Default given) {
      defaultValue(column, given.expression());
    } else if (value instanceof ColumnValue.InvalidDate date) {
      differs(
          column,
          "The target cannot store the default "
              + date.text()
              + (converted(column).nullable()
                  ? ". A row that omits the column gets NULL, which the column allows."
                  : ", so an INSERT must give a value."));
    }
    return Optional.empty();
  }

  private void defaultValue(SchemaColumn column, Parsed<Expression> value) {
    TargetColumn converted = converted(column);
    TranslatedSql sql = expressions.writeDefault(value, converted.type().type(), schema);
    if (!sql.isRefused() && InlineDefaults.isSafe(value, converted.type().type())) {
      target = target.with(converted.withDefault(sql.sql()));
      sql.differences().forEach(sentence -> differs(column, sentence));
      return;
    }
    PlannedObject.Builder object = part("default", column).sourceText(value.text());
    parts.add(
        object
            .statement(
                SchemaPhase.AFTER_LOAD,
                writer.setDefault(
                    target.name(), converted.name(), ConvertedSchema.report(sql, object)))
            .build());
  }

  private Optional<ColumnValue.Identity> nextValue(SchemaColumn column, TableName sequence) {
    Optional<String> call = writer.nextValue(schema.relation(sequence));
    if (call.isEmpty()) {
      differs(
          column,
          "The target has no sequences, so the column counts by itself instead of using "
              + sequence
              + ".");
      return Optional.of(ColumnValue.Identity.FROM_ONE);
    }
    parts.add(
        part("default", column)
            .sourceText("The next value of " + sequence)
            .dependsOn(ConvertedSchema.id("sequence", sequence))
            .statement(
                SchemaPhase.AFTER_LOAD,
                writer.setDefault(target.name(), converted(column).name(), call.get()))
            .build());
    return Optional.empty();
  }

  private void number(Map<SchemaColumn, ColumnValue.Identity> identities) {
    // The primary key comes first, for a target that numbers only one column of a table.
    List<TargetColumn> numbered =
        writer.numberable(
            identities.entrySet().stream()
                .filter(identity -> !converted(identity.getKey()).nullable())
                .sorted(
                    Comparator.comparing(
                        identity -> !source.primaryKey().contains(identity.getKey().name())))
                .map(identity -> converted(identity.getKey()).numbered(identity.getValue()))
                .toList());
    numbered.forEach(column -> target = target.with(column));
    identities.keySet().stream()
        .filter(
            column ->
                numbered.stream().noneMatch(done -> done.name().equals(converted(column).name())))
        .forEach(
            column ->
                parts.add(
                    part("default", column)
                        .manual(
                            "The target cannot number this column, because of its type, because it allows NULL, or because it numbers another column of the table. New rows must give it a value.")
                        .build()));
  }

  /**
   * The table is created with an ordinary column, which keeps the source's values if this fails.
   */
  private void generated(SchemaColumn column, Parsed<Expression> value) {
    PlannedObject.Builder object = part("generated column", column).sourceText(value.text());
    TranslatedSql sql =
        expressions.writeGenerated(
            withoutGeneratedColumns(value), converted(column).type().type(), schema);
    TargetColumn generated = converted(column).generated(ConvertedSchema.report(sql, object));
    TargetTable changed = target.with(generated);
    writer.generation(changed, generated, object);
    if (sql.isRefused()) {
      object.note("It is an ordinary column that has the source's values.");
    } else {
      target = changed;

      object.check(
          SchemaPhase.AFTER_LOAD,
          rows.ofGeneratedColumn(schema.asInSource(source), column.name(), value)
              .withFallback(
                  List.of(writer.dropGeneration(target.name(), generated)), target.name()));
    }
    parts.add(object.build());
  }

  /** Not every target lets one generated column use another, so that one's expression is put in. */
  private Parsed<Expression> withoutGeneratedColumns(Parsed<Expression> value) {
    Expression tree = value.tree();
    return tree == null
        ? value
        : new Parsed<>(
            value.text(),
            value.standardText(),
            expanded(tree, source.columns().size()),
            null,
            value.differences());
  }

  private Expression expanded(Expression expression, int depth) {
    if (expression instanceof Expression.Call call) {
      return new Expression.Call(
          call.operation(),
          call.arguments().stream().map(argument -> expanded(argument, depth)).toList(),
          call.type());
    }
    if (depth > 0
        && expression instanceof Expression.ColumnReference reference
        && source.column(reference.column().name()).orElseThrow().value()
            instanceof ColumnValue.Generated other) {
      Expression tree = other.expression().tree();
      return tree == null ? expression : expanded(tree, depth - 1);
    }
    return expression;
  }

  private void onUpdate(SchemaColumn column) {
    Parsed<Expression> value = column.onUpdate();
    if (value == null) {
      return;
    }
    TargetColumn converted = converted(column);
    PlannedObject.Builder object =
        part("automatic update", column).sourceText("ON UPDATE " + value.text());
    if (!converted.type().type().hasDate()) {
      object.manual("The column is no longer a timestamp.");
    }
    String sql =
        ConvertedSchema.report(
            expressions.writeDefault(value, converted.type().type(), schema), object);
    writer.onUpdate(
        target,
        converted,
        sql,
        schema.names().derived(source.name(), converted.name() + "_on_update"),
        object);
    parts.add(object.build());
  }

  private void onNull(SchemaColumn column) {
    Parsed<Expression> value = column.onNull();
    if (value == null) {
      return;
    }
    TargetColumn converted = converted(column);
    PlannedObject.Builder object =
        part("replacement of NULL", column).sourceText("NULL is stored as " + value.text());
    // A trigger would also replace the NULL that stands for a zero date.
    if (converted.nullable()) {
      parts.add(
          object
              .different(
                  "A statement that gives the column NULL stores NULL, instead of "
                      + value.text()
                      + ".")
              .build());
      return;
    }
    String sql =
        ConvertedSchema.report(
            expressions.writeDefault(value, converted.type().type(), schema), object);
    if (!converted.type().type().hasDate()) {
      object.manual("The column is no longer a timestamp.");
    }
    writer.onNull(
        target,
        converted,
        sql,
        schema.names().derived(source.name(), converted.name() + "_on_null"),
        object);
    parts.add(object.build());
  }

  private void numberNull(SchemaColumn column) {
    String name = converted(column).name();
    for (TargetColumn numbered : target.columns()) {
      if (numbered.name().equals(name) && numbered.identity() != null) {
        PlannedObject.Builder object =
            part("numbering of NULL", column).sourceText("An INSERT of NULL gets the next number");
        writer.numberNull(
            target, numbered, schema.names().derived(source.name(), name + "_on_null"), object);
        Optional.of(object.build()).filter(built -> !built.steps().isEmpty()).ifPresent(parts::add);
      }
    }
  }

  /** Only a set that has its labels in a check needs this. A type override takes them away. */
  private void orderSet(SchemaColumn column) {
    ValueType type = schema.types().wantedType(source, column);
    TargetColumn converted = converted(column);
    if (type.has(Trait.LABEL_SET)
        && converted.type().restriction() != null
        && !(column.value() instanceof ColumnValue.Generated)) {
      PlannedObject.Builder object =
          part("order of a set", column)
              .sourceText(
                  "Its members are stored once each, in the order and the spelling of their labels");
      writer.orderSet(
          target,
          converted,
          type.labels(),
          schema.names().derived(source.name(), converted.name() + "_members"),
          object);
      Optional.of(object.build()).filter(built -> !built.steps().isEmpty()).ifPresent(parts::add);
    }
  }

  private void checks() {
    Set<String> shown = new HashSet<>();
    for (SchemaCheck check : source.checks()) {
      String name =
          check.name().isEmpty()
              ? schema.names().derived(source.name(), "check")
              : schema.names().part(source.name(), check.name());
      String label = !check.name().isEmpty() && shown.add(check.name()) ? check.name() : name;
      PlannedObject.Builder object =
          PlannedObject.builder(
                  ConvertedSchema.id("check", source.name(), name),
                  "check",
                  source.name() + "." + label)
              .dependsOn(ConvertedSchema.tableId(source.name()))
              .sourceText("CHECK (" + check.condition().text() + ")");
      TranslatedSql sql = expressions.writeCheck(check.condition(), schema);
      if (!sql.isRefused()) {
        object.check(
            SchemaPhase.CONSTRAINTS,
            rows.ofCondition(schema.asInSource(source), check.condition(), sql));
      }
      String condition = ConvertedSchema.report(sql, object);
      parts.add(
          object
              .statement(SchemaPhase.CONSTRAINTS, writer.addCheck(target.name(), name, condition))
              .build());
    }
  }

  private TargetColumn converted(SchemaColumn column) {
    return schema.target(source.name(), column.name());
  }

  private PlannedObject.Builder part(String kind, SchemaColumn column) {
    return ConvertedSchema.partOf(source.name(), kind, column.name());
  }

  private void differs(SchemaColumn column, String sentence) {
    differences.computeIfAbsent(sentence, absent -> new ArrayList<>()).add(column.name());
  }
}
