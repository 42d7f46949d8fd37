package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NameLimits;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

record DuckDbCatalog(DuckDbDialect dialect, SqlConnection connection) implements Catalog {
  static final String DEFAULT_SCHEMA = "main";

  private static final String HERE = " WHERE database_name = current_database()";
  private static final String ONE_TABLE =
      HERE + " AND lower(schema_name) = lower(?) AND lower(table_name) = lower(?)";

  /** Separates the names of a list in one text. No name can hold it. */
  private static final String SEPARATOR = "\0";

  private record Constraint(
      TableName table,
      String type,
      String name,
      String sql,
      List<String> columns,
      String parent,
      List<String> parentColumns) {
    ForeignKey foreignKey() {
      return new ForeignKey(
          name, table, columns, new TableName(table.schema(), parent), parentColumns, "", "");
    }
  }

  @Override
  public String identity() {
    return dialect.settings().path().toString();
  }

  @Override
  public List<String> searchPath() {
    return List.of(DEFAULT_SCHEMA);
  }

  @Override
  public boolean isCaseSensitive() {
    return false;
  }

  @Override
  public NameLimits nameLimits() {
    return new NameLimits(Integer.MAX_VALUE, false, "", false, Set.of());
  }

  @Override
  public List<Entry> entries() {
    return connection.query(
        "SELECT schema_name, table_name, false FROM duckdb_tables()"
            + HERE
            + " UNION ALL SELECT schema_name, view_name, true FROM duckdb_views()"
            + HERE
            + " AND NOT internal ORDER BY 1, 2",
        row ->
            new Entry(
                new TableName(row.getString(1), row.getString(2)), row.getBoolean(3), null, false));
  }

  boolean exists(TableName name) {
    String schema = schemaOf(name);
    return entries().stream()
        .anyMatch(
            entry ->
                entry.name().schema().equalsIgnoreCase(schema)
                    && entry.name().name().equalsIgnoreCase(name.name()));
  }

  @Override
  public Table describe(TableName given) {
    TableName name = new TableName(schemaOf(given), given.name());
    Optional<String> created =
        connection.text("SELECT sql FROM duckdb_tables()" + ONE_TABLE, name.schema(), name.name());
    if (created.isEmpty()) {
      if (!exists(name)) {
        throw StoreException.permanent("Table " + name + " does not exist.");
      }
      return Table.of(
          name, Table.Storage.VIEW, describeResult("SELECT * FROM " + dialect.qualified(name)));
    }
    // Only the statement shows a column's collation, and whether it is generated.
    String body = SqlText.fromParenthesis(created.get());
    Iterator<String> definitions =
        SqlText.items(body.substring(1, body.lastIndexOf(')'))).iterator();
    List<NativeParts.Clause> clauses = new ArrayList<>();
    List<String> leftBehind = new ArrayList<>();
    List<Column> columns =
        connection.query(
            "SELECT column_name, data_type, column_default, is_nullable FROM duckdb_columns()"
                + ONE_TABLE
                + " ORDER BY column_index",
            row -> column(row, SqlText.outermost(definitions.next()), clauses, leftBehind),
            name.schema(),
            name.name());
    List<String> key = List.of();
    List<Index> indexes = new ArrayList<>();
    List<ForeignKey> foreignKeys = new ArrayList<>();
    for (Constraint constraint : constraints(ONE_TABLE, name.schema(), name.name())) {
      switch (constraint.type()) {
        case "PRIMARY KEY" -> key = constraint.columns();
        case "UNIQUE" ->
            indexes.add(new Index(constraint.name(), constraint.columns(), true, null));
        case "FOREIGN KEY" -> foreignKeys.add(constraint.foreignKey());
        case "CHECK" ->
            clauses.add(new NativeParts.Clause(constraint.name(), null, constraint.sql()));
        default -> {}
      }
    }
    indexes.addAll(indexes(Table.of(name, Table.Storage.ORDINARY, columns)));
    return new Table(
        name,
        Table.Storage.ORDINARY,
        columns,
        key,
        indexes,
        foreignKeys,
        new NativeParts(null, clauses, List.of(), leftBehind));
  }

  List<Column> describeResult(String query) {
    return connection.query(
        "DESCRIBE " + query,
        row ->
            Column.of(
                row.getString(1), row.getString(2), DuckDbTypes.parse(row.getString(2)), true));
  }

  List<ForeignKey> foreignKeys() {
    return constraints(HERE + " AND constraint_type = 'FOREIGN KEY'").stream()
        .map(Constraint::foreignKey)
        .toList();
  }

  /** The indexes that CREATE INDEX made. */
  List<Index> indexes(Table table) {
    return connection.query(
        "SELECT index_name, is_unique, sql FROM duckdb_indexes()" + ONE_TABLE + " ORDER BY 1",
        row -> {
          String definition = SqlText.fromParenthesis(row.getString(3)).replaceFirst(";\\s*$", "");
          List<Optional<Column>> parts =
              SqlText.items(definition.substring(1, definition.lastIndexOf(')'))).stream()
                  .map(
                      part ->
                          table.column(
                              part.replaceFirst("(?s)^\"(.*)\"$", "$1").replace("\"\"", "\"")))
                  .toList();
          return new Index(
              row.getString(1),
              parts.stream().allMatch(Optional::isPresent)
                  ? parts.stream().map(part -> part.orElseThrow().name()).toList()
                  : List.of(),
              row.getBoolean(2),
              definition);
        },
        schemaOf(table.name()),
        table.name().name());
  }

  /** The default of each column that has one. */
  Map<String, String> defaults(TableName table) {
    return byColumn("column_default", table);
  }

  /** The comment of each column that has one. The table's own is under the empty name. */
  Map<String, String> comments(TableName table) {
    Map<String, String> comments = byColumn("comment", table);
    connection
        .text(
            "SELECT comment FROM duckdb_tables()" + ONE_TABLE + " AND comment IS NOT NULL",
            schemaOf(table),
            table.name())
        .ifPresent(comment -> comments.put("", comment));
    return comments;
  }

  /** The table's columns and constraints, in parentheses. */
  String definition(TableName table) {
    return SqlText.fromParenthesis(
        connection
            .text("SELECT sql FROM duckdb_tables()" + ONE_TABLE, schemaOf(table), table.name())
            .orElseThrow(() -> StoreException.permanent("Table " + table + " does not exist.")));
  }

  boolean hasDependencies(TableName table) {
    return connection
        .text(
            "SELECT 1 FROM duckdb_tables() JOIN duckdb_dependencies() ON table_oid IN (objid, refobjid)"
                + ONE_TABLE,
            schemaOf(table),
            table.name())
        .isPresent();
  }

  /** The committed rows, with the deleted ones that still take up room. */
  long storedRows(TableName table) {
    return connection.number(
        "SELECT coalesce(max(estimated_size), 0) FROM duckdb_tables()" + ONE_TABLE,
        schemaOf(table),
        table.name());
  }

  /** Raises the memory limit by what DuckDB needs to delete this many rows of the table. */
  void makeRoomToDelete(TableName table, long rows) {
    dialect.beforeWrite();
    long stored = storedRows(table);
    long deleted = Math.min(stored, rows);
    dialect
        .link()
        .memory()
        .allowDeletes(
            connection,
            new TableName(schemaOf(table), table.name()),
            stored,
            DuckDbMemory.versionsOf(deleted, deleted));
  }

  private Map<String, String> byColumn(String field, TableName table) {
    Map<String, String> values = new HashMap<>();
    connection
        .query(
            "SELECT column_name, "
                + field
                + " FROM duckdb_columns()"
                + ONE_TABLE
                + " AND "
                + field
                + " IS NOT NULL",
            row -> Map.entry(row.getString(1), row.getString(2)),
            schemaOf(table),
            table.name())
        .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    return values;
  }

  static String schemaOf(TableName table) {
    return table.schema().isEmpty() ? DEFAULT_SCHEMA : table.schema();
  }

  private Column column(
      ResultSet row, String words, List<NativeParts.Clause> clauses, List<String> leftBehind)
      throws SQLException {
    String name = row.getString("column_name");
    String type = row.getString("data_type");
    String value = row.getString("column_default");
    boolean nullable = row.getBoolean("is_nullable");
    boolean generated = words.contains(" GENERATED ALWAYS AS");
    Matcher collation = Pattern.compile(" COLLATE \\S+").matcher(words);
    String definition = type + (collation.find() ? collation.group() : "");
    if (generated) {
      definition += " GENERATED ALWAYS AS (" + value + ")";
    } else if (value != null) {
      clauses.add(new NativeParts.Clause(name, name, ""));
      if (value.contains("nextval(")) {
        leftBehind.add("the automatic numbering of " + name);
      } else {
        definition += " DEFAULT (" + value + ")";
      }
    }
    return new Column(
        name,
        type,
        DuckDbTypes.parse(type),
        nullable,
        generated,
        null,
        definition + (nullable ? "" : " NOT NULL"),
        false);
  }

  private List<Constraint> constraints(String where, Object... parameters) {
    return connection.query(
        "SELECT schema_name, table_name, constraint_type, constraint_name, constraint_text,"
            + " array_to_string(constraint_column_names, chr(0)), coalesce(referenced_table, ''),"
            + " array_to_string(referenced_column_names, chr(0)) FROM duckdb_constraints()"
            + where
            + " ORDER BY constraint_index",
        row ->
            new Constraint(
                new TableName(row.getString(1), row.getString(2)),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                names(row.getString(6)),
                row.getString(7),
                names(row.getString(8))),
        parameters);
  }

  private static List<String> names(@Nullable String joined) {
    return joined == null || joined.isEmpty() ? List.of() : List.of(joined.split(SEPARATOR, -1));
  }
}
