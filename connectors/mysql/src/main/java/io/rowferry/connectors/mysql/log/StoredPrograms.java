package io.rowferry.connectors.mysql.log;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.mysql.BinlogPositions;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What else runs when a statement names a table, a view or a routine. Names are in lower case.
 *
 * @param order the end of the log just after the catalog was read
 * @param isComplete whether the account can see every object of the server
 */
record StoredPrograms(
    Set<TableName> tables, ListMultimap<TableName, Body> bodies, String order, boolean isComplete) {
  /** A cascading key is given as a body that names the child table. */
  private static final List<String> BODIES =
      List.of(
          "SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE table_schema NOT IN ('sys', 'information_schema')",
          "SELECT routine_schema, routine_name, routine_definition FROM information_schema.routines WHERE routine_schema <> 'sys'",
          "SELECT event_object_schema, event_object_table, action_statement FROM information_schema.triggers",
          """
          SELECT unique_constraint_schema, referenced_table_name,
            concat('`', replace(constraint_schema, '`', '``'), '`.`', replace(table_name, '`', '``'), '`')
          FROM information_schema.referential_constraints
          WHERE delete_rule NOT IN ('RESTRICT', 'NO ACTION') OR update_rule NOT IN ('RESTRICT', 'NO ACTION')""");

  /**
   * Some SQL.
   *
   * @param database the one that its unqualified names are in
   * @param tokens empty if the account may not see them
   */
  record Body(String database, List<String> tokens) {
    /** Each word, as if it named an object. */
    List<TableName> names() {
      List<TableName> names = new ArrayList<>();
      for (int i = 0; i < tokens.size(); i++) {
        boolean qualified = i >= 2 && tokens.get(i - 1).equals(".");
        names.add(name(qualified ? tokens.get(i - 2) : database, tokens.get(i)));
      }
      return names;
    }
  }

  static StoredPrograms read(SqlConnection connection) {
    Set<TableName> tables =
        new HashSet<>(
            connection.query(
                "SELECT table_schema, table_name FROM information_schema.tables",
                row -> name(row.getString(1), row.getString(2))));
    ListMultimap<TableName, Body> bodies = ArrayListMultimap.create();
    for (String query : BODIES) {
      connection
          .query(
              query,
              row ->
                  Map.entry(
                      name(row.getString(1), row.getString(2)),
                      new Body(
                          row.getString(1),
                          Statements.tokens(requireNonNullElse(row.getString(3), "")))))
          .forEach(body -> bodies.put(body.getKey(), body.getValue()));
    }
    String grants = BinlogChecks.globalGrants(connection);
    return new StoredPrograms(
        tables,
        bodies,
        MySqlLog.orderOfMark(new BinlogPositions(connection).present()),
        grants.contains("ALL PRIVILEGES")
            || (grants.contains("SELECT") && grants.contains("TRIGGER")));
  }

  boolean has(TableName name) {
    return tables.contains(name) || bodies.containsKey(name);
  }

  List<Body> bodiesOf(TableName name) {
    return bodies.get(name);
  }

  private static TableName name(String database, String name) {
    return new TableName(database.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT));
  }
}
