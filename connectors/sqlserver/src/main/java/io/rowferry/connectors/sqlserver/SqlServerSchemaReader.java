package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.DatabaseSchema;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.DdlTerms;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Reads a SQL Server schema for another engine. */
final class SqlServerSchemaReader extends SqlSchemaReader {
  private static final Map<String, String> KINDS =
      Map.ofEntries(
          Map.entry("V", OtherObject.VIEW),
          Map.entry("P", "procedure"),
          Map.entry("PC", "procedure"),
          Map.entry("FN", "function"),
          Map.entry("IF", "function"),
          Map.entry("TF", "function"),
          Map.entry("FS", "function"),
          Map.entry("FT", "function"),
          Map.entry("AF", "aggregate"),
          Map.entry("SN", "synonym"),
          Map.entry("R", "rule"),
          Map.entry("SP", "security policy"),
          Map.entry("TT", "table type"),
          Map.entry("SQ", "queue"));

  private static final String OBJECTS =
      "SELECT SCHEMA_NAME(schema_id), name, type, OBJECT_DEFINITION(object_id) FROM sys.objects WHERE is_ms_shipped = 0 AND parent_object_id = 0 AND type NOT IN ('U', 'SO') ORDER BY 1, 2";

  private static final String SEQUENCES =
      "SELECT OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id), CAST(start_value AS varchar(40)), CAST(increment AS varchar(40)), CAST(minimum_value AS varchar(40)), CAST(maximum_value AS varchar(40)), is_cycling FROM sys.sequences ORDER BY 1, 2";

  private static final String COMMENTS =
      "SELECT OBJECT_SCHEMA_NAME(major_id), OBJECT_NAME(major_id), CASE WHEN minor_id > 0 THEN COL_NAME(major_id, minor_id) END, CAST([value] AS nvarchar(4000)) FROM sys.extended_properties WHERE class = 1 AND name = 'MS_Description'";

  private final SqlServerCatalog catalog;

  private record Comment(TableName table, @Nullable String column, String text) {}

  private record Check(String name, String definition, boolean disabled) {}

  SqlServerSchemaReader(SqlConnection connection) {
    super(connection, SqlServerRules.reader());
    catalog = new SqlServerCatalog(connection);
  }

  @Override
  public DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects) {
    Map<TableName, List<Comment>> comments =
        connection
            .query(
                COMMENTS,
                row ->
                    new Comment(
                        name(row, 1), row.getString(3), requireNonNullElse(row.getString(4), "")))
            .stream()
            .collect(groupingBy(Comment::table));
    Set<TableName> partitioned =
        Set.copyOf(
            connection.query(
                "SELECT OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id) FROM sys.partitions WHERE partition_number = 2",
                row -> name(row, 1)));
    List<SchemaTable> tables = new ArrayList<>();
    for (Catalog.Entry entry : catalog.entries().stream().filter(found -> !found.view()).toList()) {
      SchemaTableBuilder table = table(catalog.describe(entry.name()));
      for (Comment comment : comments.getOrDefault(entry.name(), List.of())) {
        if (comment.column() == null) {
          table.comment(comment.text());
        } else {
          table.find(comment.column()).ifPresent(column -> column.comment(comment.text()));
        }
      }
      if (partitioned.contains(entry.name())) {
        table.differs("It is one table, without the source's partitions.");
      }
      tables.add(table.build(""));
    }
    List<SchemaSequence> sequences =
        connection.query(
            SEQUENCES,
            row ->
                new SchemaSequence(
                    name(row, 1),
                    new BigInteger(row.getString(3)),
                    Long.parseLong(row.getString(4)),
                    new BigInteger(row.getString(5)),
                    new BigInteger(row.getString(6)),
                    row.getBoolean(7)));
    return new DatabaseSchema(catalog.searchPath().get(0), tables, sequences, others(), List.of());
  }

  @Override
  public List<SchemaTable> complete(List<Table> tables) {
    return tables.stream().map(table -> table(table).build("")).toList();
  }

  private List<OtherObject> others() {
    List<OtherObject> others =
        new ArrayList<>(
            connection.query(
                OBJECTS,
                row ->
                    OtherObject.manual(
                        KINDS.getOrDefault(row.getString(3).strip(), "object"),
                        name(row, 1),
                        null,
                        row.getString(4))));
    others.addAll(
        connection.query(
            "SELECT OBJECT_SCHEMA_NAME(parent_id), OBJECT_NAME(parent_id), name, OBJECT_DEFINITION(object_id) FROM sys.triggers ORDER BY 1, 3",
            row ->
                OtherObject.manual(
                    "trigger",
                    new TableName(name(row, 1).schema(), row.getString(3)),
                    row.getString(2) == null ? null : name(row, 1),
                    row.getString(4))));
    others.addAll(
        connection.query(
            "SELECT OBJECT_SCHEMA_NAME(object_id), OBJECT_NAME(object_id) FROM sys.fulltext_indexes ORDER BY 1, 2",
            row -> OtherObject.manual("full-text index", name(row, 1), name(row, 1), "")));
    if (connection.number(
            "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION')")
        != 1) {
      others.add(OtherObject.hidden("objects", "", "VIEW DEFINITION on the database"));
    }
    return others;
  }

  private SchemaTableBuilder table(Table described) {
    TableName name = described.name();
    SchemaTableBuilder table =
        new SchemaTableBuilder(
            name, described.columns(), SqlServerSchemaReader::collation, expressions);
    StoredColumn.of(connection, name).stream()
        .filter(column -> !column.hidden())
        .forEach(column -> value(name, table.column(column.name()), column));
    table.primaryKey(described.primaryKey());
    described
        .foreignKeys()
        .forEach(key -> table.foreignKey(key, SchemaForeignKey.Timing.IMMEDIATE));
    for (Check check :
        connection.query(
            "SELECT name, definition, is_disabled FROM sys.check_constraints WHERE parent_object_id = OBJECT_ID(?) ORDER BY name",
            row ->
                new Check(
                    row.getString(1), requireNonNullElse(row.getString(2), ""), row.getBoolean(3)),
            dialect.qualified(name))) {
      if (check.disabled()) {
        table.differs("The check " + check.name() + " is left out, because it is disabled.");
      } else {
        table.check(check.name(), check.definition());
      }
    }
    StoredIndex.of(connection, name).stream()
        .filter(index -> !index.primary())
        .forEach(index -> table.index(index(table, index)));
    described.nativeParts().leftBehind().stream()
        .filter(
            part ->
                !part.matches("(?s)(the default of|the expression of|constraint|trigger|index) .*"))
        .forEach(part -> table.differs("The target does not get " + part + "."));
    return table;
  }

  private static void value(
      TableName table, SchemaTableBuilder.ColumnBuilder column, StoredColumn stored) {
    String expression = stored.expression();
    Matcher sequence = SqlServerCounters.CALL.matcher(requireNonNullElse(expression, ""));
    if (stored.identity() != null) {
      List<String> seedAndStep = List.of(stored.identity().split(",", -1));
      column.value(
          new ColumnValue.Identity(
              new BigInteger(seedAndStep.get(0)), Long.parseLong(seedAndStep.get(1))));
      column.differs(ALWAYS_NUMBERED);
    } else if (stored.isRowVersion() || stored.period()) {
      column.untranslatable(
          stored.period() ? "GENERATED ALWAYS AS ROW START or END" : "rowversion",
          "Only SQL Server sets this column whenever its row changes.");
    } else if (sequence.matches()) {
      DdlTerms name = DdlTerms.of(sequence.group(1), DdlTerms.Syntax.BRACKETS_AND_COMMENTS);
      column.value(
          new ColumnValue.NextValue(
              new TableName(
                  name.size() > 1 ? name.name(0) : table.schema(), name.name(name.size() - 1))));
    } else if (expression != null && stored.computed()) {
      column.generated(expression);
    } else if (expression != null) {
      column.defaultValue(expression);
    } else if (stored.computed() || stored.hasDefault()) {
      column.untranslatable(
          "", "The account may not read the column's expression. Grant it VIEW DEFINITION.");
    }
  }

  /** A unique index takes two NULLs for duplicates, unless its filter leaves them out. */
  private SchemaIndex index(SchemaTableBuilder table, StoredIndex index) {
    Index plain = index.index(dialect);
    String text = requireNonNullElse(plain.definition(), "");
    if (!index.isUsable()
        || index.parts().stream().anyMatch(part -> table.find(part.column()).isEmpty())) {
      return SchemaIndex.of(
          index.name(), SchemaIndex.Method.OTHER, index.unique(), List.of(), text);
    }
    boolean whole = !plain.columns().isEmpty();
    return new SchemaIndex(
        index.name(),
        SchemaIndex.Method.ORDERED,
        index.unique(),
        index.parts().stream()
            .filter(StoredIndex.Part::key)
            .map(part -> SchemaIndex.Key.of(part.column(), part.descending()))
            .toList(),
        index.parts().stream()
            .filter(StoredIndex.Part::included)
            .map(StoredIndex.Part::column)
            .toList(),
        whole ? null : table.condition(requireNonNull(index.filter())),
        !(whole && index.filtered()),
        "",
        text);
  }

  /** Trailing spaces never count. */
  private static Collation collation(Column column) {
    String type = column.nativeType();
    if (column.type().kind() != Kind.TEXT || !type.contains(" COLLATE ")) {
      return Collation.EXACT;
    }
    return new Collation(
        type.contains("_CI") ? Collation.CaseRule.IGNORED : Collation.CaseRule.SENSITIVE,
        type.contains("_AI"),
        true,
        type.endsWith("_BIN2"),
        type.endsWith("_UTF8"));
  }

  private static TableName name(ResultSet row, int first) throws SQLException {
    return new TableName(
        requireNonNullElse(row.getString(first), ""),
        requireNonNullElse(row.getString(first + 1), ""));
  }
}
