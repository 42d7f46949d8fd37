package io.rowferry.connectors.mysql.migration;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Plans routines, views, triggers and events. Each is created with the settings that it was written
 * under.
 */
final class ProgramPlanner {
  /** Where a view, as the server prints it, names a table or another view. */
  private static final String RELATION =
      "\\b(?:from|join|straight_join|nextval|lastval)[\\s(]++(?:(`_*`)\\.)?(`_*`)";

  private static final String FUNCTION_CALL = "(?:(`_*`)\\.)?(`_*`)\\(";

  private final SourceDatabases source;
  private final SqlDialect dialect;

  ProgramPlanner(SourceDatabases source) {
    this.source = source;
    this.dialect = source.dialect();
  }

  /** The type is as the catalog gives it, such as {@code FUNCTION} or {@code PACKAGE BODY}. */
  PlannedObject routine(String type, TableName name, String databaseCollation) {
    String kind = type.toLowerCase(Locale.ROOT);
    PlannedObject.Builder object =
        begin(kind, name).creates(claim(TargetName.Namespace.ROUTINE, name));
    source
        .show(type, name, object)
        .ifPresent(
            shown -> {
              String created = shown.getOrDefault("database collation", databaseCollation);
              if (!source.flavor().collation(created, difference -> {}).equals(databaseCollation)) {
                object.different(
                    "Its parameters and variables have the collation "
                        + databaseCollation
                        + " instead of "
                        + created
                        + ", unless they name their own.");
              }
              create(object, name, shown, sql -> sql);
            });
    return object.build();
  }

  /** Returns each view after those that it reads. */
  List<PlannedObject> views(List<TableName> names) {
    Map<String, PlannedObject> waiting = new LinkedHashMap<>();
    names.stream().map(this::view).forEach(view -> waiting.put(view.id(), view));
    List<PlannedObject> ordered = new ArrayList<>();
    List.copyOf(waiting.keySet()).forEach(id -> addAfterDependencies(id, waiting, ordered));
    return ordered;
  }

  /** Triggers of one table fire in the order in which they were created. */
  List<PlannedObject> triggers(String database) {
    return source
        .connection()
        .query(
            "SELECT trigger_name, event_object_table FROM information_schema.triggers WHERE event_object_schema = ?"
                + " ORDER BY event_object_table, action_order, trigger_name",
            row -> Map.entry(row.getString(1), row.getString(2)),
            database)
        .stream()
        .map(
            row ->
                trigger(
                    new TableName(database, row.getKey()), new TableName(database, row.getValue())))
        .toList();
  }

  List<PlannedObject> events(String database) {
    return source
        .connection()
        .texts(
            "SELECT event_name FROM information_schema.events WHERE event_schema = ? ORDER BY 1",
            database)
        .stream()
        .map(name -> event(new TableName(database, name)))
        .toList();
  }

  private PlannedObject view(TableName name) {
    PlannedObject.Builder object =
        PlannedObject.builder(SourceDatabases.relationId(name), "view", name.toString())
            .creates(claim(TargetName.Namespace.RELATION, name));
    source
        .show("VIEW", name, object)
        .ifPresent(
            shown -> {
              MaskedDdl sql = new MaskedDdl(shown.getOrDefault("sql", ""));
              Function<MaskedDdl.Match, TableName> named =
                  match ->
                      new TableName(
                          match.group(1).isEmpty() ? name.schema() : match.name(1), match.name(2));
              sql.all(RELATION)
                  .map(named)
                  .filter(other -> !other.equals(name))
                  .forEach(other -> object.dependsOn(SourceDatabases.relationId(other)));
              sql.all(FUNCTION_CALL)
                  .map(named)
                  .forEach(function -> object.dependsOn(SourceDatabases.id("function", function)));
              create(object, name, shown, same -> same);
            });
    return object.build();
  }

  private static void addAfterDependencies(
      String id, Map<String, PlannedObject> waiting, List<PlannedObject> ordered) {
    PlannedObject view = waiting.remove(id);
    if (view != null) {
      view.dependencies().forEach(other -> addAfterDependencies(other, waiting, ordered));
      ordered.add(view);
    }
  }

  /**
   * The server keeps the statement as it was typed, perhaps with a database or an older trigger in
   * it.
   */
  private PlannedObject trigger(TableName name, TableName table) {
    PlannedObject.Builder object =
        begin("trigger", name)
            .creates(claim(TargetName.Namespace.TRIGGER, name))
            .dependsOn(SourceDatabases.relationId(table));
    source
        .show("TRIGGER", name, object)
        .ifPresent(
            shown ->
                create(
                    object,
                    name,
                    shown,
                    sql ->
                        sql.replace(
                            "^(.*?\\bFOR\\s+EACH\\s+ROW\\b)(?:\\s+(?:FOLLOWS|PRECEDES)\\s+(?:"
                                + MaskedDdl.NAME
                                + "|'_*'))?",
                            header ->
                                new MaskedDdl(header.group(1))
                                    .remove(MaskedDdl.NAME + "\\s*\\.\\s*")
                                    .text())));
    return object.build();
  }

  /**
   * An enabled event would change the target during its verification, and run in two places
   * afterwards.
   */
  private PlannedObject event(TableName name) {
    PlannedObject.Builder object =
        begin("event", name).creates(claim(TargetName.Namespace.EVENT, name));
    source
        .show("EVENT", name, object)
        .ifPresent(
            shown ->
                create(
                    object,
                    name,
                    shown,
                    sql ->
                        sql.replace(
                            "^(CREATE (DEFINER=\\S+ )?EVENT .*? ON COMPLETION (?:NOT )?PRESERVE )(ENABLE|DISABLE ON \\w+)",
                            match -> {
                              object.different(
                                  "It is disabled on the target. When the application moves there, run: ALTER "
                                      + match.group(2)
                                      + "EVENT "
                                      + dialect.qualified(source.names().target(name))
                                      + " ENABLE;");
                              return match.group(1) + "DISABLE";
                            })));
    return object.build();
  }

  private void create(
      PlannedObject.Builder object,
      TableName name,
      Map<String, String> shown,
      UnaryOperator<MaskedDdl> adapt) {
    TargetFlavor flavor = source.flavor();
    Set<String> differences = new LinkedHashSet<>();
    String original = shown.getOrDefault("sql", "");
    MaskedDdl sql =
        new MaskedDdl(
            original, !shown.getOrDefault("sql_mode", "").contains("NO_BACKSLASH_ESCAPES"));
    sql =
        source
            .names()
            .rename(
                flavor.withCollations(
                    adapt.apply(flavor.withDefiner(sql, differences::add)), differences::add),
                object);

    Map<String, String> settings = new LinkedHashMap<>();
    Optional.ofNullable(shown.get("sql_mode"))
        .ifPresent(modes -> settings.put("sql_mode", flavor.sqlMode(modes, object)));
    Optional.ofNullable(shown.get("time_zone")).ifPresent(zone -> settings.put("time_zone", zone));
    settings.put(
        "character_set_client",
        flavor.clientCharset(shown.getOrDefault("character_set_client", "utf8mb4"), sql.text()));
    settings.put(
        "collation_connection",
        flavor.collation(
            shown.getOrDefault("collation_connection", "utf8mb4_bin"), differences::add));

    differences.forEach(object::different);
    // A session notices a database's new default collation only when it comes from another
    // database.
    object
        .sourceText(original)
        .statement(SchemaPhase.FINAL, "USE information_schema")
        .statement(SchemaPhase.FINAL, source.use(name))
        .statement(
            SchemaPhase.FINAL,
            settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = " + dialect.literal(setting.getValue()))
                .collect(joining(", ", "SET ", "")))
        .statement(SchemaPhase.FINAL, sql.text());
  }

  private static PlannedObject.Builder begin(String kind, TableName name) {
    return PlannedObject.builder(SourceDatabases.id(kind, name), kind, name.toString());
  }

  private TargetName claim(TargetName.Namespace namespace, TableName name) {
    return new TargetName(namespace, source.names().target(name).schema(), name.name());
  }
}
