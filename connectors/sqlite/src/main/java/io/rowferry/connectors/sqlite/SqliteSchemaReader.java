package io.rowferry.connectors.sqlite;

import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.schema.DatabaseSchema;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a SQLite schema. Pragmas give the structure, and the stored DDL gives the expressions. */
final class SqliteSchemaReader extends SqlSchemaReader {
  private static final List<String> NOTES =
      List.of(
          "SQLite lets any column hold a value of any type, and the target enforces the declared types. It also always enforces foreign keys.",
          "An INTEGER PRIMARY KEY is numbered on the target if an INSERT omits it or gives NULL. PostgreSQL does not advance its counter for an explicit number. No table has a hidden rowid.",
          "SQLite's LIKE ignores the case of A to Z in every column. In PostgreSQL it does so for a text column, but not for an expression or a column with a type override. In MySQL and MariaDB it does so only in a column that had COLLATE NOCASE. In the other cases, use lower() on both sides. On the target, a backslash in a pattern is an escape character.");

  private record Stored(String type, String name, String table, String sql) {}

  SqliteSchemaReader(SqlConnection connection) {
    super(connection, new SqliteExpressions(connection).reader());
  }

  @Override
  public DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects) {
    List<Stored> stored = stored();
    Map<String, String> ddl = ddl(stored);
    Set<String> ordinary =
        Set.copyOf(
            connection.texts(
                "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'"));
    Map<String, String> tableNames =
        ordinary.stream()
            .collect(
                toMap(
                    name -> name.toLowerCase(Locale.ROOT), name -> name, (first, other) -> first));
    List<SchemaTable> tables = new ArrayList<>();
    List<OtherObject> others = new ArrayList<>();
    for (Stored object : stored) {
      TableName name = new TableName("", object.name());
      if (object.type().equals("table") && ordinary.contains(object.name())) {
        tables.add(new SqliteTableParser(connection, expressions, name, ddl).parse());
      } else if (object.sql().startsWith("CREATE VIRTUAL")) {
        others.add(
            new OtherObject(
                "virtual table",
                name,
                null,
                ObjectOutcome.MANUAL,
                "Only SQLite has its module. Its rows are not copied.",
                object.sql()));
      } else if (object.type().matches("view|trigger")) {
        String table = tableNames.get(object.table().toLowerCase(Locale.ROOT));
        others.add(
            OtherObject.manual(
                object.type(),
                name,
                table == null ? null : new TableName("", table),
                object.sql()));
      }
    }
    return new DatabaseSchema("", tables, List.of(), others, NOTES);
  }

  @Override
  public List<SchemaTable> complete(List<Table> tables) {
    Map<String, String> ddl = ddl(stored());
    return tables.stream()
        .filter(table -> ddl.containsKey(table.name().name()))
        .map(table -> new SqliteTableParser(connection, expressions, table.name(), ddl).parse())
        .toList();
  }

  private List<Stored> stored() {
    return connection.query(
        "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name, type",
        row -> new Stored(row.getString(1), row.getString(2), row.getString(3), row.getString(4)));
  }

  private static Map<String, String> ddl(List<Stored> stored) {
    return stored.stream()
        .filter(object -> object.type().matches("table|index"))
        .collect(toMap(Stored::name, Stored::sql));
  }
}
