package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.postgres.migration.DependentObjects;
import io.rowferry.connectors.postgres.migration.NamedObjects;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Runs a migration's DDL in PostgreSQL, and finds the objects that are in its way. */
record PostgresSchemaEditor(SqlConnection connection, boolean triggersDisabled)
    implements SchemaEditor {
  /** A table's row type and a type's array type are not listed, since they come and go with it. */
  private static final String OBJECTS =
      """
      SELECT 'RELATION', n.nspname, c.relname,
        CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'S' THEN 'sequence'
          WHEN 'f' THEN 'foreign table' WHEN 'i' THEN 'index' WHEN 'I' THEN 'index' WHEN 'c' THEN 'type'
          ELSE 'table' END,
        format('%I.%I', n.nspname, c.relname),
        c.relkind IN ('i', 'I') OR EXISTS (SELECT FROM pg_depend d
          WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.objsubid = 0 AND d.deptype = 'i' AND c.relkind <> 'c')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = ANY (?)
      UNION ALL
      SELECT 'RELATION', n.nspname, t.typname, CASE t.typtype WHEN 'd' THEN 'domain' ELSE 'type' END,
        format('%I.%I', n.nspname, t.typname), t.typtype = 'm'
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
      WHERE n.nspname = ANY (?) AND t.typrelid = 0 AND NOT (t.typelem <> 0 AND t.typlen = -1 AND t.typtype = 'b')
      UNION ALL
      SELECT 'ROUTINE', n.nspname, p.proname,
        CASE p.prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END,
        format('%I.%I(%s)', n.nspname, p.proname, pg_get_function_identity_arguments(p.oid)),
        EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'i')
      FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
      WHERE n.nspname = ANY (?) AND NOT EXISTS (SELECT FROM pg_depend d
        WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e')""";

  /**
   * An index build may wait for hours behind another one on its table. The default memory makes a
   * large index sort on disk.
   */
  private static final String SETTINGS =
      "SELECT current_setting('search_path'), set_config('lock_timeout', '0', true),"
          + " set_config('maintenance_work_mem',"
          + " greatest(pg_size_bytes(current_setting('maintenance_work_mem')) / 1024, 262144)::text, true)";

  /** The states of errors that say that an object already exists. */
  private static final Set<String> DUPLICATE = Set.of("42710", "42723", "42P06", "42P07");

  @Override
  public List<ExistingObject> existing(Collection<TargetName> names) {
    Set<TargetName> wanted = new HashSet<>(names);
    String[] schemas = names.stream().map(TargetName::schema).distinct().toArray(String[]::new);
    List<ExistingObject> inSchemas =
        connection.query(
            OBJECTS,
            row -> {
              String kind = row.getString(4);
              return new ExistingObject(
                  new TargetName(
                      TargetName.Namespace.valueOf(row.getString(1)),
                      row.getString(2),
                      row.getString(3)),
                  kind,
                  row.getBoolean(6)
                      ? List.of()
                      : List.of("DROP " + kind + " IF EXISTS " + row.getString(5) + " CASCADE"));
            },
            schemas,
            schemas,
            schemas);
    return Stream.concat(inSchemas.stream(), NamedObjects.existing(connection).stream())
        .filter(object -> wanted.contains(object.name()))
        // An event trigger would fire when the others are dropped, and may need one of them.
        .sorted(Comparator.comparing(object -> !object.kind().equals("event trigger")))
        .toList();
  }

  /** Every setting is local to the transaction, so only what its later writes need is restored. */
  @Override
  public void execute(List<String> statements, boolean again) {
    String searchPath = connection.text(SETTINGS).orElseThrow();
    if (triggersDisabled) {
      connection.execute("SET LOCAL session_replication_role = origin");
    }
    statements.forEach(again ? this::executeUnlessDone : connection::execute);
    connection.execute(
        "SELECT pg_catalog.set_config('search_path', ?, true)"
            + (triggersDisabled
                ? ", pg_catalog.set_config('session_replication_role', 'replica', true)"
                : ""),
        searchPath);
  }

  @Override
  public boolean isAlreadyDone(StoreException failure) {
    return failure.getCause() instanceof SQLException cause
        && DUPLICATE.contains(String.valueOf(cause.getSQLState()));
  }

  @Override
  public void createStaging(TableName staging, TableName like, Map<String, String> columns) {
    connection.execute(
        columns.entrySet().stream()
            .map(column -> connection.dialect().quote(column.getKey()) + " " + column.getValue())
            .collect(
                joining(
                    ", ", "CREATE TABLE " + connection.dialect().qualified(staging) + " (", ")")));
  }

  @Override
  public List<Dependent> dependents(Set<TargetName> names) {
    return DependentObjects.of(connection, names);
  }

  @Override
  public boolean isTransactional() {
    return true;
  }

  @Override
  public boolean sharesTables() {
    return true;
  }

  private void executeUnlessDone(String statement) {
    connection.execute("SAVEPOINT rowferry_statement");
    try {
      connection.execute(statement);
    } catch (StoreException e) {
      if (!isAlreadyDone(e)) {
        throw e;
      }
      connection.execute("ROLLBACK TO SAVEPOINT rowferry_statement");
    }
  }
}
