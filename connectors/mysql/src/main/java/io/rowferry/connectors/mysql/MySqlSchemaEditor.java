package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Runs a migration's DDL in MySQL or MariaDB, and finds the objects that are in its way. */
record MySqlSchemaEditor(SqlConnection connection) implements SchemaEditor {
  private static final Map<TargetName.Namespace, String> OBJECTS =
      Map.of(
          TargetName.Namespace.RELATION,
          "SELECT table_name, CASE table_type WHEN 'VIEW' THEN 'view' WHEN 'SEQUENCE' THEN 'sequence' ELSE 'table' END"
              + " FROM information_schema.tables WHERE table_schema = ?",
          TargetName.Namespace.ROUTINE,
          "SELECT routine_name, lower(routine_type) FROM information_schema.routines WHERE routine_schema = ?",
          TargetName.Namespace.TRIGGER,
          "SELECT trigger_name, 'trigger' FROM information_schema.triggers WHERE trigger_schema = ?",
          TargetName.Namespace.EVENT,
          "SELECT event_name, 'event' FROM information_schema.events WHERE event_schema = ?");

  /**
   * Each row has a kind, a name, the database and the table that have it, and the table that it
   * needs.
   */
  private static final String PARTS =
      """
      SELECT 'trigger', CAST(trigger_name AS CHAR), CAST(event_object_schema AS CHAR), CAST(event_object_table AS CHAR), ''
      FROM information_schema.triggers WHERE event_object_schema = ?
      UNION ALL
      SELECT 'index', CAST(index_name AS CHAR), CAST(table_schema AS CHAR), CAST(table_name AS CHAR), ''
      FROM information_schema.statistics WHERE table_schema = ? AND seq_in_index = 1 AND index_name <> 'PRIMARY'
      UNION ALL
      SELECT 'foreign key', CAST(constraint_name AS CHAR), CAST(constraint_schema AS CHAR), CAST(table_name AS CHAR), CAST(referenced_table_name AS CHAR)
      FROM information_schema.referential_constraints WHERE unique_constraint_schema = ?""";

  /** The order matters: setting a collation also sets its character set. */
  private static final List<String> RESTORED =
      List.of("sql_mode", "time_zone", "character_set_client", "collation_connection");

  /**
   * The errors of a statement whose work is already done: the database, table, column, index,
   * constraint, routine, trigger or event exists, or what it drops is gone.
   */
  private static final int[] ALREADY_DONE = {
    1007, 1022, 1050, 1060, 1061, 1068, 1091, 1304, 1359, 1537, 1826, 3822
  };

  @Override
  public List<ExistingObject> existing(Collection<TargetName> names) {
    boolean foldsTables = connection.number("SELECT @@lower_case_table_names") != 0;
    List<ExistingObject> found = new ArrayList<>();
    names.stream()
        .collect(
            groupingBy(
                name -> new TargetName(name.namespace(), name.schema(), ""),
                LinkedHashMap::new,
                toList()))
        .forEach((group, wanted) -> found.addAll(existing(group, wanted, foldsTables)));
    return found;
  }

  @Override
  public void execute(List<String> statements, boolean again) {
    List<String> settings =
        connection
            .query(
                RESTORED.stream()
                    .map(name -> "@@" + name)
                    .collect(joining(", ", "SELECT database(), ", "")),
                row -> {
                  List<String> values = new ArrayList<>();
                  for (int column = 0; column <= RESTORED.size(); column++) {
                    values.add(row.getString(column + 1));
                  }
                  return values;
                })
            .get(0);
    try {
      // Without this the server adds a foreign key and never looks at the rows.
      connection.execute("SET foreign_key_checks = 1");
      statements.forEach(again ? this::executeUnlessDone : connection::execute);
      connection.execute(
          IntStream.range(0, RESTORED.size())
              .mapToObj(index -> RESTORED.get(index) + " = '" + settings.get(index + 1) + "'")
              .collect(joining(", ", "SET foreign_key_checks = 0, ", "")));
      connection.execute("USE " + connection.dialect().quote(settings.get(0)));
    } catch (RuntimeException e) {
      connection.discardOnClose();
      throw e;
    }
  }

  @Override
  public boolean isAlreadyDone(StoreException failure) {
    // MariaDB reports a repeated foreign key only through the storage engine's error number.
    return (SqlDialect.hasCode(failure, 1005) && failure.reason().contains("errno: 121"))
        || IntStream.of(ALREADY_DONE).anyMatch(code -> SqlDialect.hasCode(failure, code));
  }

  @Override
  public void createStaging(TableName staging, TableName like, Map<String, String> columns) {
    String collation =
        connection
            .text(
                "SELECT table_collation FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                like.schema(),
                like.name())
            .orElseThrow();
    StringJoiner parts = new StringJoiner(", ", " (", ") ENGINE=InnoDB COLLATE=" + collation);
    Optional<String> key = SurrogateKey.ifRequired(connection);
    columns.forEach(
        (name, type) -> {
          if (key.isEmpty() || !name.equals(SurrogateKey.COLUMN)) {
            parts.add(connection.dialect().quote(name) + " " + type);
          }
        });
    key.ifPresent(parts::add);
    connection.execute("CREATE TABLE " + connection.dialect().qualified(staging) + parts);
  }

  @Override
  public void setZeroDates(TableName table, List<String> columns) {
    for (String column : columns) {
      connection.execute(
          "UPDATE %s SET %s = '0000-00-00' WHERE %2$s IS NULL"
              .formatted(
                  connection.dialect().qualified(table), connection.dialect().quote(column)));
    }
  }

  /** A view is not listed, since it works again once its tables are back. */
  @Override
  public List<Dependent> dependents(Set<TargetName> names) {
    boolean folds = connection.number("SELECT @@lower_case_table_names") != 0;
    UnaryOperator<TableName> key =
        name ->
            folds
                ? new TableName(
                    name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT))
                : name;
    Set<TableName> tables =
        names.stream()
            .filter(name -> name.namespace() == TargetName.Namespace.RELATION)
            .map(name -> key.apply(new TableName(name.schema(), name.name())))
            .collect(toSet());
    List<Dependent> found = new ArrayList<>();
    for (String schema : tables.stream().map(TableName::schema).collect(toSet())) {
      connection
          .query(
              PARTS,
              row -> {
                TableName owner = new TableName(row.getString(3), row.getString(4));
                String description = row.getString(1) + " " + row.getString(2) + " on " + owner;
                boolean isPart = tables.contains(key.apply(owner));
                boolean refersToOne =
                    tables.contains(key.apply(new TableName(schema, row.getString(5))));
                return isPart || refersToOne
                    ? List.of(new Dependent(description, isPart ? row.getString(2) : null))
                    : List.<Dependent>of();
              },
              schema,
              schema,
              schema)
          .forEach(found::addAll);
    }
    return found;
  }

  @Override
  public boolean isTransactional() {
    return false;
  }

  /** ALTER TABLE locks out every other ALTER TABLE of its table. */
  @Override
  public boolean sharesTables() {
    return false;
  }

  private List<ExistingObject> existing(
      TargetName group, List<TargetName> wanted, boolean foldsTables) {
    boolean folds =
        switch (group.namespace()) {
          case RELATION, TRIGGER -> foldsTables;
          case ROUTINE, EVENT, OTHER -> true;
        };
    UnaryOperator<String> key = name -> folds ? name.toLowerCase(Locale.ROOT) : name;
    Map<String, TargetName> byKey =
        wanted.stream()
            .collect(toMap(name -> key.apply(name.name()), name -> name, (first, other) -> first));
    List<ExistingObject> found = new ArrayList<>();
    for (Map.Entry<String, String> object :
        connection.query(
            requireNonNull(OBJECTS.get(group.namespace())),
            row -> Map.entry(row.getString(1), row.getString(2)),
            group.schema())) {
      TargetName name = byKey.get(key.apply(object.getKey()));
      if (name != null) {
        String qualified =
            connection.dialect().qualified(new TableName(group.schema(), object.getKey()));
        found.add(
            new ExistingObject(
                name,
                object.getValue(),
                List.of(
                    "SET foreign_key_checks = 0",
                    "DROP " + object.getValue() + " IF EXISTS " + qualified)));
      }
    }
    return found;
  }

  private void executeUnlessDone(String statement) {
    try {
      connection.execute(statement);
    } catch (StoreException e) {
      if (!isAlreadyDone(e)) {
        throw e;
      }
    }
  }
}
