package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.migration.PlanRequest;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plans what a dump of the schema does not hold. */
record UndumpedObjects(SqlConnection source, SqlConnection target) {
  /** The JSON form has whichever columns this version of the server has. */
  private static final String LOCALE =
      """
      SELECT concat('the encoding ', pg_encoding_to_char(encoding), ', the collation ', datcollate, ' and the character classes ', datctype,
        ', with the locale ' || coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale'))
      FROM pg_database d WHERE datname = current_database()""";

  private static final String SETTINGS =
      """
      SELECT coalesce(r.rolname, ''), setting FROM pg_db_role_setting s LEFT JOIN pg_roles r ON r.oid = s.setrole, unnest(s.setconfig) setting
      WHERE s.setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1, 2""";

  private static final String DATABASE_PRIVILEGES =
      """
      SELECT a.privilege_type || ' to ' || coalesce(r.rolname, 'PUBLIC')
      FROM pg_database d, aclexplode(coalesce(d.datacl, acldefault('d', d.datdba))) a LEFT JOIN pg_roles r ON r.oid = a.grantee
      WHERE d.datname = current_database() AND a.grantee <> d.datdba ORDER BY 1""";

  private static final String OID_COLUMNS =
      """
      SELECT DISTINCT n.nspname, c.relname FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
      JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE a.attnum > 0 AND c.relkind = 'r' AND c.oid >= 16384 AND 'oid'::regtype IN (t.oid, t.typbasetype, t.typelem)""";

  /** Settings whose value is a list, which must not be quoted as a whole. */
  private static final Set<String> LISTS =
      Set.of(
          "search_path",
          "temp_tablespaces",
          "session_preload_libraries",
          "local_preload_libraries");

  PlannedObject database() {
    String name = source.text("SELECT current_database()").orElseThrow();
    PlannedObject.Builder database = PlannedObject.builder("database", "database", name);
    String theirs = source.text(LOCALE).orElseThrow();
    String own = target.text(LOCALE).orElseThrow();
    if (!theirs.equals(own)) {
      database.different(
          "The source has "
              + theirs
              + ". The target has "
              + own
              + ". Text may therefore sort and change case differently.");
    }
    List<String> granted = source.texts(DATABASE_PRIVILEGES);
    if (!granted.equals(target.texts(DATABASE_PRIVILEGES))) {
      database.different(
          "The target keeps its own privileges on the database. The source grants "
              + (granted.isEmpty() ? "none" : String.join(", ", granted))
              + ".");
    }
    String comment =
        "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = current_database()";
    source
        .text(comment)
        .filter(text -> !target.texts(comment).contains(text))
        .ifPresent(
            text ->
                database.different(
                    "The target lacks the source's comment on the database: " + text));
    return database.build();
  }

  /** A setting would change the migration's own sessions, so the user applies it afterwards. */
  List<PlannedObject> settings() {
    SqlDialect dialect = target.dialect();
    String database = dialect.quote(target.text("SELECT current_database()").orElseThrow());
    SqlConnection.RowMapper<Map.Entry<String, String>> mapper =
        row -> Map.entry(row.getString(1), row.getString(2));
    Set<Map.Entry<String, String>> present = Set.copyOf(target.query(SETTINGS, mapper));
    return source.query(SETTINGS, mapper).stream()
        .map(
            setting -> {
              String role = setting.getKey();
              String[] parts = setting.getValue().split("=", 2);
              String name = parts[0] + (role.isEmpty() ? "" : " for the role " + role);
              PlannedObject.Builder object =
                  PlannedObject.builder("setting " + name, "setting", name);
              if (present.contains(setting)) {
                return object.note("The target already has it.").build();
              }
              object.manual("Rowferry does not change the settings of the target's database.");
              String value = LISTS.contains(parts[0]) ? parts[1] : dialect.literal(parts[1]);
              if (parts[0].contains(".")) {
                object.note(
                    "Its value is not shown, because applications keep secrets in their own settings.");
                value = "'...'";
              }
              return object
                  .suggestion(
                      "ALTER "
                          + (role.isEmpty() ? "" : "ROLE " + dialect.quote(role) + " IN ")
                          + "DATABASE "
                          + database
                          + " SET "
                          + dialect.quote(parts[0])
                          + " TO "
                          + value
                          + ";")
                  .build();
            })
        .toList();
  }

  List<PlannedObject> subscriptions() {
    return source.query(
        """
        SELECT subname, format('CREATE SUBSCRIPTION %I CONNECTION ''...'' PUBLICATION %s WITH (copy_data = false);', subname,
          (SELECT string_agg(quote_ident(name), ', ') FROM unnest(subpublications) name))
        FROM pg_subscription WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1""",
        row ->
            PlannedObject.builder(
                    "subscription " + row.getString(1), "subscription", row.getString(1))
                .manual(
                    "Two subscribers cannot share a replication slot. Its connection string is not shown, because it may hold a password.")
                .suggestion(row.getString(2))
                .build());
  }

  List<PlannedObject> invalidIndexes() {
    return source.query(
        "SELECT c.relnamespace::regnamespace || '.' || c.relname FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE NOT i.indisvalid AND c.relkind = 'i' ORDER BY 1",
        row ->
            PlannedObject.builder("invalid " + row.getString(1), "index", row.getString(1))
                .leftOut(
                    "It is invalid in the source, because its build failed or has not finished.")
                .build());
  }

  List<PlannedObject> ownTables() {
    return source.query(
        "SELECT relnamespace::regnamespace || '.' || relname FROM pg_class"
            + " WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't' AND starts_with(relname, ?) ORDER BY 1",
        row ->
            PlannedObject.builder("own " + row.getString(1), "table", row.getString(1))
                .leftOut(
                    "Names that begin with "
                        + SourceObjects.OWN_PREFIX
                        + " are those of Rowferry's own tables.")
                .build(),
        SourceObjects.OWN_PREFIX);
  }

  /** The tables and sequences that an extension has marked as holding the user's data. */
  List<PlannedObject> extensionData(DumpEntry extension, String extensionId) {
    return source.query(
        """
        SELECT c.oid::int8, format('%s.%I', c.relnamespace::regnamespace, c.relname), c.relkind = 'S'
        FROM pg_extension e, unnest(e.extconfig) WITH ORDINALITY u(id, place) JOIN pg_class c ON c.oid = u.id
        WHERE e.extname = ? ORDER BY u.place""",
        row ->
            PlannedObject.builder(
                    "extension data " + row.getString(2), "extension data", row.getString(2))
                .dependsOn(extensionId)
                .transfer(
                    SchemaPhase.AFTER_LOAD,
                    row.getBoolean(3)
                        ? PostgresTransfers.sequence(row.getLong(1))
                        : PostgresTransfers.extensionRows(row.getLong(1)))
                .build(),
        extension.tag());
  }

  /** Their options usually hold a password, so they go straight from one server to the other. */
  List<PlannedObject> userMappings(DumpEntry server, String serverId) {
    return source.query(
        """
        SELECT usename, format('CREATE USER MAPPING FOR %I SERVER %I;', usename, srvname),
          umoptions IS NOT NULL OR current_setting('is_superuser') = 'on'
        FROM pg_user_mappings WHERE srvname = ? ORDER BY 1""",
        row -> {
          PlannedObject.Builder object =
              PlannedObject.builder(
                      row.getString(2), "user mapping", row.getString(1) + " on " + server.tag())
                  .dependsOn(serverId)
                  .suggestion(row.getString(2));
          return (row.getBoolean(3)
                  ? object.transfer(
                      SchemaPhase.FINAL,
                      PostgresTransfers.userMapping(server.oid(), row.getString(1)))
                  : object.manual(
                      "The source's account sees none of its options, and may lack the right to."))
              .build();
        },
        server.tag());
  }

  Optional<PlannedObject> largeObjects(
      PlanRequest request, TargetServer server, PrivilegePlanner privileges) {
    if (source.text("SELECT 1 FROM pg_largeobject_metadata LIMIT 1").isEmpty()) {
      return Optional.empty();
    }
    PlannedObject.Builder object =
        PlannedObject.builder("large objects", "large objects", "pg_largeobject");
    if (!request.wholeDatabase()
        && source
            .query(OID_COLUMNS, row -> new TableName(row.getString(1), row.getString(2)))
            .stream()
            .noneMatch(request.selects())) {
      return Optional.of(
          object
              .leftOut("No selected table has a column that can refer to a large object.")
              .build());
    }
    source.texts("SELECT DISTINCT pg_get_userbyid(lomowner) FROM pg_largeobject_metadata").stream()
        .filter(role -> !server.roles().getOrDefault(role, false))
        .forEach(
            role ->
                privileges.postpone(
                    role, "-- This role owns large objects. Use ALTER LARGE OBJECT ... OWNER TO."));
    source
        .texts(
            "SELECT DISTINCT pg_get_userbyid(grantee) FROM pg_largeobject_metadata, aclexplode(lomacl) WHERE grantee NOT IN (0, lomowner)")
        .stream()
        .filter(role -> !server.roles().containsKey(role))
        .forEach(
            role ->
                privileges.postpone(
                    role,
                    "-- This role has privileges on large objects. Use GRANT ... ON LARGE OBJECT."));
    return Optional.of(
        object.transfer(SchemaPhase.AFTER_LOAD, PostgresTransfers.LARGE_OBJECTS).build());
  }
}
