package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists the views, routines, triggers and events of one database, with their source text. */
record MySqlOtherObjects(SqlConnection connection, String schema) {
  private static final Pattern GRANT =
      Pattern.compile("(?s)GRANT (.+?) ON (\\*|`(?:[^`]|``)++`)\\.\\* TO .*");

  private record Program(String kind, String name, @Nullable String table) {}

  List<OtherObject> list() {
    List<OtherObject> objects = new ArrayList<>();
    for (String query :
        List.of(
            "SELECT 'view', table_name, NULL FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema = ?",
            "SELECT lower(routine_type), routine_name, NULL FROM information_schema.routines WHERE routine_schema = ?",
            "SELECT 'trigger', trigger_name, event_object_table FROM information_schema.triggers WHERE trigger_schema = ?",
            "SELECT 'event', event_name, NULL FROM information_schema.events WHERE event_schema = ?")) {
      for (Program program :
          connection.query(
              query + " ORDER BY 2, 1",
              row -> new Program(row.getString(1), row.getString(2), row.getString(3)),
              schema)) {
        TableName name = new TableName(schema, program.name());
        String definition = definition(program.kind(), name);
        OtherObject object =
            OtherObject.manual(
                program.kind(),
                name,
                program.table() == null ? null : new TableName(schema, program.table()),
                definition);
        objects.add(
            definition == null && program.kind().matches("function|procedure|package.*")
                ? new OtherObject(
                    object.kind(),
                    name,
                    null,
                    object.outcome(),
                    object.note()
                        + " In MySQL, grant SHOW_ROUTINE ON *.*. In MariaDB, grant SELECT ON mysql.proc.",
                    "")
                : object);
      }
    }
    Set<String> granted = privileges();
    if (!granted.contains("ALL PRIVILEGES")) {
      for (List<String> needed :
          List.of(
              List.of("tables", "SELECT"),
              List.of("routines", "EXECUTE"),
              List.of("triggers", "TRIGGER"),
              List.of("events", "EVENT"))) {
        if (!granted.contains(needed.get(1))) {
          objects.add(
              OtherObject.hidden(needed.get(0), schema, needed.get(1) + " on the whole database"));
        }
      }
    }
    return objects;
  }

  private @Nullable String definition(String kind, TableName name) {
    int column = kind.equals("view") ? 2 : kind.equals("event") ? 4 : 3;
    try {
      return connection
          .query(
              "SHOW CREATE " + kind + " " + connection.dialect().qualified(name),
              row -> Optional.ofNullable(row.getString(column)))
          .get(0)
          .orElse(null);
    } catch (StoreException refused) {
      if (refused.kind() == StoreException.Kind.TRANSIENT) {
        throw refused;
      }
      return null;
    }
  }

  /** The privileges that hold for the whole database, including those of the active roles. */
  private Set<String> privileges() {
    Set<String> granted = new HashSet<>();
    for (String line : connection.texts("SHOW GRANTS")) {
      Matcher grant = GRANT.matcher(line);
      if (grant.matches() && covers(grant.group(2))) {
        List<String> privileges = List.of(grant.group(1).split(", ?"));
        granted.addAll(privileges);
        // These show the routines as well.
        if (privileges.contains("SHOW_ROUTINE")
            || privileges.contains("ALTER ROUTINE")
            || (grant.group(2).equals("*") && privileges.contains("SELECT"))) {
          granted.add("EXECUTE");
        }
      }
    }
    return granted;
  }

  /** A grant names its databases with a LIKE pattern. */
  private boolean covers(String databases) {
    return databases.equals("*")
        || connection.number(
                "SELECT ? LIKE ?",
                schema,
                databases.substring(1, databases.length() - 1).replace("``", "`"))
            == 1;
  }
}
