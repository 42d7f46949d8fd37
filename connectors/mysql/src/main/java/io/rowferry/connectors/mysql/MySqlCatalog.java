package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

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
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes MySQL tables. Types come from {@code information_schema}, and definitions from the
 * output of SHOW CREATE TABLE.
 */
final class MySqlCatalog implements Catalog {
  private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";
  private static final String NAME = "`((?:[^`]|``)++)`";
  private static final Pattern COLUMN_LINE = Pattern.compile(NAME + " (.*)");
  private static final Pattern INDEX_LINE =
      Pattern.compile("((?:UNIQUE |FULLTEXT |SPATIAL )?)KEY " + NAME + " (.*)");
  private static final Pattern CHECK_LINE = Pattern.compile("CONSTRAINT " + NAME + " (CHECK .*)");
  private static final Pattern PERIOD =
      Pattern.compile("[^']* GENERATED ALWAYS AS ROW (START|END).*");
  private static final String FOREIGN_KEYS =
      """
      SELECT k.constraint_name, k.table_schema, k.table_name, k.column_name, k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name, r.update_rule, r.delete_rule
      FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r
        ON r.constraint_schema = k.constraint_schema AND r.constraint_name = k.constraint_name AND r.table_name = k.table_name
      WHERE k.referenced_table_name IS NOT NULL
      """;

  private final SqlConnection connection;

  private record IndexPart(String index, @Nullable String wholeColumn) {}

  MySqlCatalog(SqlConnection connection) {
    this.connection = connection;
  }

  @Override
  public String identity() {
    return connection.text("SELECT " + ServerFlavor.of(connection).identity()).orElseThrow();
  }

  @Override
  public boolean isCaseSensitive() {
    return connection.number("SELECT @@lower_case_table_names") == 0;
  }

  @Override
  public List<TableName> replicatedFrom(Catalog primary, List<TableName> tables) {
    return primary instanceof MySqlCatalog other
        ? new MySqlReplication(connection).replicatedTables(other.connection, tables)
        : List.of();
  }

  @Override
  public List<String> searchPath() {
    return connection.texts("SELECT database()");
  }

  @Override
  public NameLimits nameLimits() {
    return new NameLimits(
        64,
        false,
        "[^\\x{1}-\\x{FFFF}]| \\z",
        false,
        Set.of("db_row_id", "db_trx_id", "db_roll_ptr"));
  }

  @Override
  public List<Entry> entries() {
    return connection.query(
        "SELECT table_schema, table_name, table_type IN ('VIEW', 'SEQUENCE') FROM information_schema.tables WHERE table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema') ORDER BY 1, 2",
        row ->
            new Entry(
                new TableName(row.getString(1), row.getString(2)), row.getBoolean(3), null, false));
  }

  /** Describes only the columns' names and types. Enum labels may have question marks. */
  Table describeColumns(TableName name) {
    return Table.of(
        name,
        Table.Storage.ORDINARY,
        connection.query(
            "SELECT column_name, column_type, collation_name, is_nullable = 'YES', false FROM information_schema.columns"
                + OF_TABLE
                + " ORDER BY ordinal_position",
            row -> column(row, null),
            name.schema(),
            name.name()));
  }

  @Override
  public Table describe(TableName name) {
    String created = definition(name);
    boolean view = !created.startsWith("CREATE TABLE");
    List<String> lines =
        view
            ? List.of()
            : created.lines().map(line -> line.strip().replaceFirst(",$", "")).toList();
    Map<String, String> definitions = new HashMap<>();
    matches(lines, COLUMN_LINE)
        .forEach(line -> definitions.put(unquote(line.group(1)), line.group(2)));
    List<NativeParts.Clause> clauses = new ArrayList<>();
    List<NativeParts.Clause> columnChecks = new ArrayList<>();
    List<Column> columns =
        connection.query(
            "SELECT column_name, column_type, collation_name, is_nullable = 'YES', generation_expression <> '', (column_default IS NOT NULL AND (column_default <> 'NULL' OR is_nullable = 'NO')) OR extra LIKE '%auto_increment%' OR extra LIKE '%on update%' FROM information_schema.columns"
                + OF_TABLE
                + " ORDER BY ordinal_position",
            row -> {
              if (row.getBoolean(6) && !view && !isOwnKey(row.getString(1))) {
                clauses.add(new NativeParts.Clause(row.getString(1), row.getString(1), ""));
              }
              String line = definitions.get(row.getString(1));
              // MariaDB prints a column-level check on the column's own line.
              if (line != null && !isJson(line)) {
                SqlText.calls(line, "CHECK")
                    .forEach(
                        check ->
                            columnChecks.add(
                                new NativeParts.Clause(
                                    "check_" + columnChecks.size(), null, check)));
              }
              return column(row, line);
            },
            name.schema(),
            name.name());
    columns =
        columns.stream()
            .filter(column -> !isOwnKey(column.name()))
            .map(column -> MySqlEnumLabels.restore(connection, name, column))
            .toList();
    if (view) {
      return Table.of(name, Table.Storage.VIEW, columns);
    }
    clauses.addAll(columnChecks);
    matches(lines, CHECK_LINE)
        .forEach(
            line ->
                clauses.add(new NativeParts.Clause(unquote(line.group(1)), null, line.group(2))));
    Map<String, List<IndexPart>> parts =
        connection
            .query(
                "SELECT index_name, IF((sub_part IS NULL OR index_name = 'PRIMARY') AND index_type IN ('BTREE', 'HASH'), column_name, NULL) FROM information_schema.statistics"
                    + OF_TABLE
                    + " ORDER BY seq_in_index",
                row -> new IndexPart(row.getString(1), row.getString(2)),
                name.schema(),
                name.name())
            .stream()
            .filter(part -> !isOwnKey(part.wholeColumn()))
            .filter(
                part -> !PERIOD.matcher(definitions.getOrDefault(part.wholeColumn(), "")).matches())
            .collect(groupingBy(IndexPart::index));
    List<Index> indexes =
        matches(lines, INDEX_LINE)
            .map(
                line ->
                    new Index(
                        unquote(line.group(2)),
                        wholeColumns(parts.get(unquote(line.group(2)))),
                        line.group(1).startsWith("UNIQUE"),
                        line.group(1) + "KEY " + line.group(3)))
            .toList();
    List<String> notCopied = new ArrayList<>();
    triggers(name).forEach(trigger -> notCopied.add("trigger " + trigger));
    if (created.contains(" PARTITION BY ")) {
      notCopied.add("partitioning");
    }
    if (created.contains(" WITH SYSTEM VERSIONING")) {
      notCopied.add("system versioning, and the rows' history");
    }
    boolean transactional =
        !created.matches(
            "(?s).*\n\\)[^\n]* ENGINE=(MyISAM|MEMORY|CSV|ARCHIVE|MRG_MyISAM|BLACKHOLE|Aria)\\b.*");
    return new Table(
        name,
        transactional ? Table.Storage.ORDINARY : Table.Storage.NO_TRANSACTIONS,
        columns,
        // With grants on only some columns, a part of the key may be hidden.
        definitions.isEmpty() ? List.of() : wholeColumns(parts.get("PRIMARY")),
        indexes,
        created.contains(" FOREIGN KEY ")
            ? foreignKeys(
                " AND k.table_schema = ? AND k.table_name = ?", name.schema(), name.name())
            : List.of(),
        new NativeParts(null, clauses, List.of(), notCopied));
  }

  /**
   * A job treats a sink table with a {@link SurrogateKey} as the keyless table that it asked for.
   */
  private boolean isOwnKey(@Nullable String column) {
    return connection.writes() && SurrogateKey.COLUMN.equals(column);
  }

  /** An account with grants on only some columns may not see the table's definition. */
  private String definition(TableName name) {
    try {
      return connection
          .query(
              "SHOW CREATE TABLE " + connection.dialect().qualified(name), row -> row.getString(2))
          .get(0);
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED || connection.writes()) {
        throw e;
      }
      return connection
          .text(
              "SELECT concat('CREATE TABLE (\\n) ENGINE=', engine) FROM information_schema.tables"
                  + OF_TABLE,
              name.schema(),
              name.name())
          .orElseThrow(() -> e);
    }
  }

  List<String> triggers(TableName table) {
    return connection.texts(
        "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?",
        table.schema(),
        table.name());
  }

  List<ForeignKey> foreignKeys(String condition, Object... parameters) {
    return ForeignKey.joined(
        connection.query(
            FOREIGN_KEYS + condition + " ORDER BY k.ordinal_position",
            row ->
                new ForeignKey(
                    row.getString(1),
                    new TableName(row.getString(2), row.getString(3)),
                    List.of(row.getString(4)),
                    new TableName(row.getString(5), row.getString(6)),
                    List.of(row.getString(7)),
                    ForeignKey.actions(row.getString(8), row.getString(9)),
                    ""),
            parameters));
  }

  private Column column(ResultSet row, @Nullable String line) throws SQLException {
    String type = row.getString(2);
    String collated = row.getString(3) == null ? type : type + " COLLATE " + row.getString(3);
    if (line != null && PERIOD.matcher(line).matches() && !connection.writes()) {
      // Row history is not copied, so the ROW START and ROW END columns are copied as ordinary
      // values.
      return Column.of(row.getString(1), type, MySqlTypes.parse(type), row.getBoolean(4));
    }
    // SHOW CREATE TABLE omits a column's collation if it is the table's default.
    String definition =
        line != null
                && line.startsWith(type)
                && !line.substring(type.length()).matches(" (CHARACTER SET|COLLATE) .*")
            ? collated + line.substring(type.length())
            : line;
    return new Column(
        row.getString(1),
        collated,
        line != null && isJson(line)
            ? ValueType.of(Kind.JSON)
            : ServerFlavor.of(connection).type(type),
        row.getBoolean(4),
        row.getBoolean(5),
        null,
        line == null || definition == null || isJson(line) ? definition : withoutChecks(definition),
        false);
  }

  /**
   * In MariaDB, a JSON column is a LONGTEXT with a json_valid check. The text is stored unchanged.
   */
  private static boolean isJson(String line) {
    return line.matches("longtext .* CHECK \\(json_valid\\(" + NAME + "\\)\\)");
  }

  /**
   * Removes column-level checks from a definition. They are copied as table-level checks instead.
   */
  private static String withoutChecks(String definition) {
    String rest = definition;
    for (String check : SqlText.calls(definition, "CHECK")) {
      rest = rest.replace(" " + check, "");
    }
    return rest;
  }

  private static List<String> wholeColumns(@Nullable List<IndexPart> parts) {
    return parts == null || parts.stream().anyMatch(part -> part.wholeColumn() == null)
        ? List.of()
        : parts.stream().map(part -> requireNonNull(part.wholeColumn())).toList();
  }

  private static Stream<Matcher> matches(List<String> lines, Pattern pattern) {
    return lines.stream().map(pattern::matcher).filter(Matcher::matches);
  }

  private static String unquote(String name) {
    return name.replace("``", "`");
  }
}
