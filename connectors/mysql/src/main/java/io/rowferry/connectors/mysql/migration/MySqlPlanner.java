package io.rowferry.connectors.mysql.migration;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlanRequest;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SameEnginePlanner;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSinkSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Plans a migration between MySQL and MariaDB servers, in any pairing. */
public record MySqlPlanner(SqlConnection connection, Catalog catalog) implements SameEnginePlanner {
  private static final String OWN_PREFIX = "rowferry_";

  private record Routine(TableName name, String type) {}

  @Override
  public boolean accepts(String targetEngine) {
    return Set.of("mysql", "mariadb").contains(targetEngine);
  }

  @Override
  public MigrationPlan plan(PlanRequest request, SinkSession sink) {
    SqlConnection target = ((SqlSinkSession) sink).connection();
    Map<String, String> databases = databases(request, target);
    List<ShownTablePlanner.Listed> relations =
        databases.keySet().stream().flatMap(database -> relations(database).stream()).toList();
    List<Routine> routines =
        databases.keySet().stream().flatMap(database -> routines(database).stream()).toList();
    TargetFlavor flavor = new TargetFlavor(connection, target);
    SourceDatabases source =
        new SourceDatabases(
            connection,
            new DatabaseNames(
                databases,
                Stream.concat(
                        relations.stream().map(ShownTablePlanner.Listed::name),
                        routines.stream().map(Routine::name))
                    .map(DatabaseNames::lowerCase)
                    .collect(toSet()),
                connection.dialect()),
            flavor);

    List<PlannedObject> objects = new ArrayList<>();
    Map<String, String> collations = new HashMap<>();
    databases.forEach(
        (name, targetName) -> {
          PlannedObject.Builder database =
              PlannedObject.builder("database " + name, "database", name);
          collations.put(
              name,
              planDatabase(
                  database,
                  flavor.collation(collation(connection, name).orElseThrow(), database::different),
                  targetName,
                  request,
                  target));
          objects.add(database.build());
        });
    objects.addAll(tables(source, relations, request));
    ProgramPlanner programs = new ProgramPlanner(source);
    routines.forEach(
        routine ->
            objects.add(
                programs.routine(
                    routine.type(),
                    routine.name(),
                    requireNonNull(collations.get(routine.name().schema())))));
    objects.addAll(
        programs.views(
            relations.stream()
                .filter(relation -> relation.type().equals("VIEW"))
                .map(ShownTablePlanner.Listed::name)
                .toList()));
    AccountGrants grants = AccountGrants.read(connection);
    for (String database : databases.keySet()) {
      objects.addAll(programs.triggers(database));
      objects.addAll(programs.events(database));
      objects.addAll(hidden(database, grants, request));
    }

    List<String> notes =
        new ArrayList<>(
            List.of(
                "Accounts and their grants belong to the server, and are not migrated. The application's account and each definer need privileges on the target's database."));
    if (flavor.isMariaDbFromMySql() || flavor.isMySqlFromMariaDb()) {
      notes.add(
          "The target checks only the syntax of a routine, a trigger or an event. One that calls a function which only the source's server has fails when it runs.");
    }
    NullTimestamps.difference(connection, target, databases.keySet()).ifPresent(notes::add);
    return new MigrationPlan(objects, List.of(), notes);
  }

  /** Maps the connection's database, and any other that has a selected table, to the target's. */
  private Map<String, String> databases(PlanRequest request, SqlConnection target) {
    Map<String, String> databases = new TreeMap<>();
    if (!request.wholeDatabase()) {
      catalog.entries().stream()
          .map(Catalog.Entry::name)
          .filter(request.selects())
          .forEach(
              table ->
                  databases.put(
                      table.schema(), requireNonNullElse(request.targetSchema(), table.schema())));
    }
    Optional<String> own = connection.text("SELECT database()");
    if (own.isEmpty() && databases.isEmpty()) {
      throw StoreException.permanent("The source's URL names no database to migrate.");
    }
    own.filter(name -> databases.isEmpty() || databases.containsKey(name))
        .ifPresent(
            name ->
                databases.put(
                    name,
                    Optional.ofNullable(request.targetSchema())
                        .or(() -> target.text("SELECT database()"))
                        .orElseThrow(
                            () ->
                                StoreException.permanent("The target's URL names no database."))));
    return databases;
  }

  /**
   * Returns the default collation that the target's database will have. Routines and later tables
   * take theirs from it. A migration of some tables leaves an existing database as it is.
   */
  private String planDatabase(
      PlannedObject.Builder database,
      String collation,
      String name,
      PlanRequest request,
      SqlConnection target) {
    String options = connection.dialect().quote(name) + " COLLATE " + collation;
    if (!target.texts("SELECT database()").contains(name)) {
      database.statement(SchemaPhase.BEFORE_LOAD, "CREATE DATABASE IF NOT EXISTS " + options);
    }
    if (!request.wholeDatabase()) {
      return collation(target, name).orElse(collation);
    }
    database.statement(SchemaPhase.BEFORE_LOAD, "ALTER DATABASE " + options);
    return collation;
  }

  /** Sequences come first, because defaults name them. Tables that merge others come last. */
  private List<PlannedObject> tables(
      SourceDatabases source, List<ShownTablePlanner.Listed> relations, PlanRequest request) {
    ShownTablePlanner planner = new ShownTablePlanner(source, catalog);
    List<PlannedObject> objects = new ArrayList<>();
    relations.stream()
        .filter(relation -> relation.type().equals("SEQUENCE"))
        .forEach(sequence -> objects.add(planner.sequence(sequence.name())));
    relations.stream()
        .filter(relation -> !Set.of("SEQUENCE", "VIEW", "TEMPORARY").contains(relation.type()))
        .sorted(Comparator.comparing(ShownTablePlanner.Listed::isMerge))
        .forEach(
            table ->
                objects.addAll(
                    table.name().name().startsWith(OWN_PREFIX)
                        ? List.of(
                            PlannedObject.builder(
                                    SourceDatabases.relationId(table.name()),
                                    "table",
                                    table.name().toString())
                                .leftOut(
                                    "Names that begin with "
                                        + OWN_PREFIX
                                        + " are those of Rowferry's own tables.")
                                .build())
                        : planner.table(table, request.selects().test(table.name()))));
    return objects;
  }

  /** The catalog omits what the account has no privilege on, and gives no sign that it did. */
  private static List<PlannedObject> hidden(
      String database, AccountGrants grants, PlanRequest request) {
    Map<String, String> missing = new LinkedHashMap<>();
    if (request.wholeDatabase() && !grants.has(database, "SELECT")) {
      missing.put("tables and views", "SELECT");
    }
    if (!grants.hasGlobal("SELECT", "SHOW_ROUTINE")
        && !grants.has(
            database, "EXECUTE", "ALTER ROUTINE", "CREATE ROUTINE", "SHOW CREATE ROUTINE")) {
      missing.put("routines", "EXECUTE");
    }
    if (!grants.has(database, "TRIGGER")) {
      missing.put("triggers", "TRIGGER");
    }
    if (!grants.has(database, "EVENT")) {
      missing.put("events", "EVENT");
    }
    return missing.entrySet().stream()
        .map(
            kind ->
                PlannedObject.builder(
                        "hidden " + kind.getKey() + " " + database,
                        "hidden " + kind.getKey(),
                        database)
                    .manual(
                        "The database may have "
                            + kind.getKey()
                            + " that the source's account cannot see. Grant it "
                            + kind.getValue()
                            + " on the whole database.")
                    .build())
        .toList();
  }

  private List<ShownTablePlanner.Listed> relations(String database) {
    return connection.query(
        "SELECT table_name, table_type, upper(coalesce(engine, '')), coalesce(table_collation, '') FROM information_schema.tables"
            + " WHERE table_schema = ? ORDER BY CAST(table_name AS BINARY)",
        row ->
            new ShownTablePlanner.Listed(
                new TableName(database, row.getString(1)),
                row.getString(2),
                row.getString(3),
                row.getString(4)),
        database);
  }

  /** A package comes before its body. */
  private List<Routine> routines(String database) {
    return connection.query(
        "SELECT routine_name, routine_type FROM information_schema.routines WHERE routine_schema = ? ORDER BY 2, 1",
        row -> new Routine(new TableName(database, row.getString(1)), row.getString(2)),
        database);
  }

  private static Optional<String> collation(SqlConnection server, String database) {
    return server.text(
        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?",
        database);
  }
}
