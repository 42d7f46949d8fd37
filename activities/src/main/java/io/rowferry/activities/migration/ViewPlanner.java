package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.ExpressionWriter.TranslatedView;
import io.rowferry.connectors.expression.NameQuoter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.expression.ViewReader.View;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Translates a source's views for another engine, and orders them so that each follows those it
 * reads.
 */
public final class ViewPlanner {
  private final ViewReader reader;
  private final NameQuoter source;
  private final ExpressionWriter writer;
  private final TargetNames tableNames;
  private final Function<TableName, String> tableIds;
  private final Map<TableName, Relation> tables = new HashMap<>();
  private final Map<TableName, View> views = new LinkedHashMap<>();

  /** Finds a table or view whose name a query has written in another letter case. */
  private final Map<String, TableName> byLowerCase = new HashMap<>();

  private final Map<TableName, TableName> claimed = new HashMap<>();
  private final Set<TableName> started = new HashSet<>();
  private final Map<TableName, Columns> translated = new HashMap<>();
  private final List<PlannedObject> planned = new ArrayList<>();

  /** A translated view's columns on each side, in the same order. */
  private record Columns(List<TypedColumn> source, List<TypedColumn> target) {}

  private ViewPlanner(
      ViewReader reader,
      NameQuoter source,
      ExpressionWriter writer,
      TargetNames tableNames,
      Function<TableName, String> tableIds) {
    this.reader = reader;
    this.source = source;
    this.writer = writer;
    this.tableNames = tableNames;
    this.tableIds = tableIds;
  }

  /**
   * Plans every view. The source must be a {@link ViewReader}, and the target an {@link
   * ExpressionWriter}.
   *
   * @param tables the source's tables that reach the target
   * @param names its {@code relation} must also give the name of a view
   * @param tableIds gives the id of a table's planned object
   */
  public static List<PlannedObject> plan(
      Session source,
      Session target,
      Collection<Relation> tables,
      TargetNames names,
      Function<TableName, String> tableIds) {
    return new ViewPlanner(
            source.get(ViewReader.class),
            source.get(ExpressionReader.class),
            target.get(ExpressionWriter.class),
            names,
            tableIds)
        .plan(tables);
  }

  public static String id(TableName view) {
    return "view " + view;
  }

  private List<PlannedObject> plan(Collection<Relation> sourceTables) {
    for (Relation table : sourceTables) {
      tables.put(table.name(), table);
      claimed.put(tableNames.relation(table.name()), table.name());
    }
    reader.views().forEach(view -> views.put(view.name(), view));
    Stream.concat(sourceTables.stream().map(Relation::name), views.keySet().stream())
        .forEach(name -> byLowerCase.putIfAbsent(lowerCase(name), name));
    views.values().forEach(this::translate);
    return planned;
  }

  private void translate(View view) {
    if (!started.add(view.name())) {
      return;
    }
    PlannedObject.Builder object =
        PlannedObject.builder(id(view.name()), "view", view.name().toString())
            .sourceText(view.query());
    Parsed<Query> query = reader.read(view, name -> relation(name, object));
    TableName name = tableNames.relation(view.name());
    TranslatedView written = writer.writeView(name, query, new Names());
    TableName rival = claimed.putIfAbsent(name, view.name());
    String refusal =
        rival == null
            ? written.query().refusal()
            : "Its name on the target, " + name + ", is also that of " + rival + ".";
    object.suggestion(written.create() + ";");
    if (refusal != null) {
      planned.add(object.manual(refusal).build());
      return;
    }
    List<TypedColumn> columns = requireNonNull(query.tree()).columns();
    translated.put(view.name(), new Columns(columns, written.columns()));
    written.query().differences().forEach(object::different);
    written
        .prerequisites()
        .forEach(statement -> object.statement(SchemaPhase.AFTER_LOAD, statement));
    planned.add(
        object
            .creates(TargetName.relation(name))
            .check(
                SchemaPhase.FINAL,
                new ResultCheck(
                    "SELECT * FROM " + source.qualified(view.name()),
                    written.query().sql(),
                    columns))
            .statement(SchemaPhase.FINAL, written.create())
            .build());
  }

  /** Finds what a query reads, and translates it first if it is a view. */
  private Optional<Relation> relation(TableName written, PlannedObject.Builder reading) {
    TableName name =
        tables.containsKey(written) || views.containsKey(written)
            ? written
            : byLowerCase.getOrDefault(lowerCase(written), written);
    View view = views.get(name);
    if (view == null) {
      Optional<Relation> table = Optional.ofNullable(tables.get(name));
      table.ifPresent(found -> reading.dependsOn(tableIds.apply(name)));
      return table;
    }
    translate(view);
    reading.dependsOn(id(name));
    return Optional.ofNullable(translated.get(name))
        .map(columns -> new Relation(name, columns.source()));
  }

  private static String lowerCase(TableName name) {
    return name.toString().toLowerCase(Locale.ROOT);
  }

  /** The tables' names, and the columns of the views that have been translated so far. */
  private final class Names implements TargetNames {
    @Override
    public TableName relation(TableName name) {
      return tableNames.relation(name);
    }

    @Override
    public TypedColumn column(TableName relation, String column) {
      Columns view = translated.get(relation);
      return view == null
          ? tableNames.column(relation, column)
          : view.target()
              .get(view.source().stream().map(TypedColumn::name).toList().indexOf(column));
    }

    @Override
    public String fold(String name) {
      return tableNames.fold(name);
    }
  }
}
