package io.rowferry.connectors.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.DdlTerms;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one SQLite table into the schema model. */
final class SqliteTableParser {
  private final SqlConnection connection;
  private final Map<String, String> ddl;
  private final String created;
  private final List<DdlTerms> items;
  private final List<Field> fields;
  private final SchemaTableBuilder table;
  private final Set<String> usedNames = new HashSet<>();

  private record Field(Column column, @Nullable String defaultValue, int keyPlace) {}

  private record ListedIndex(String name, boolean unique, boolean primary) {}

  private record IndexPart(@Nullable String column, boolean descending, String collation) {}

  /** {@code ddl} has the statement of each table and index, by its name. */
  SqliteTableParser(
      SqlConnection connection,
      ExpressionReader expressions,
      TableName name,
      Map<String, String> ddl) {
    this.connection = connection;
    this.ddl = ddl;
    created = requireNonNull(ddl.get(name.name()));
    DdlTerms statement = terms(created);
    items = statement.inside(statement.firstGroup()).items();
    fields =
        connection.query(
            "SELECT name, type, \"notnull\", dflt_value, pk, hidden > 1 FROM pragma_table_xinfo(?) ORDER BY cid",
            row ->
                new Field(
                    new Column(
                        row.getString(1),
                        row.getString(2),
                        SqliteTypes.parse(row.getString(2)),
                        !row.getBoolean(3) && row.getInt(5) == 0,
                        row.getBoolean(6),
                        null,
                        null,
                        false),
                    row.getString(4),
                    row.getInt(5)),
            name.name());
    // The columns come first, in their order, and the table's constraints after them.
    Map<String, Collation> collations = new HashMap<>();
    for (int index = 0; index < fields.size(); index++) {
      DdlTerms item = items.get(index);
      Column column = fields.get(index).column();
      collations.put(
          column.name(),
          column.type().kind() == Kind.TEXT
              ? SqliteCollations.of(item.name(item.after("COLLATE")))
              : Collation.EXACT);
    }
    table =
        new SchemaTableBuilder(
            name,
            fields.stream().map(Field::column).toList(),
            column -> requireNonNull(collations.get(column.name())),
            expressions);
  }

  SchemaTable parse() {
    for (int index = 0; index < fields.size(); index++) {
      column(fields.get(index), items.get(index));
    }
    items.forEach(this::checks);
    if (items.stream().anyMatch(item -> item.has("ON", "CONFLICT"))) {
      table.differs(
          "Its ON CONFLICT clauses are not kept. A row that breaks a constraint is always refused.");
    }
    List<ListedIndex> indexes =
        connection.query(
            "SELECT name, \"unique\", origin = 'pk' FROM pragma_index_list(?) ORDER BY name",
            row -> new ListedIndex(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
            table.name().name());
    List<String> key =
        fields.stream()
            .filter(field -> field.keyPlace() > 0)
            .sorted(Comparator.comparingInt(Field::keyPlace))
            .map(field -> field.column().name())
            .toList();
    table.primaryKey(key);
    // Only a key that is the rowid has no index of its own.
    if (key.size() == 1 && indexes.stream().noneMatch(ListedIndex::primary)) {
      table.column(key.get(0)).autoIncrement();
    }
    indexes.forEach(this::index);
    foreignKeys();
    return table.build(created);
  }

  private void column(Field field, DdlTerms item) {
    SchemaTableBuilder.ColumnBuilder column = table.column(field.column().name());
    column.likeIgnoresCase();
    if (field.column().generated()) {
      column.generated(item.inside(item.after("AS")).text());
    } else if (field.defaultValue() != null) {
      column.defaultValue(field.defaultValue());
    }
    String collation = item.name(item.after("COLLATE"));
    if (!collation.matches("(?i)|binary|nocase|rtrim")) {
      column.differs("The application's own collation " + collation + " is not kept.");
    }
  }

  private void checks(DdlTerms item) {
    for (int index = 0; index < item.size(); index++) {
      if (item.is(index, "CHECK") && item.isGroup(index + 1)) {
        table.check(
            item.is(index - 2, "CONSTRAINT") ? item.name(index - 1) : "",
            item.inside(index + 1).text());
      }
    }
  }

  private void index(ListedIndex index) {
    List<IndexPart> parts =
        connection.query(
            "SELECT name, \"desc\", coll FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno",
            row -> new IndexPart(row.getString(1), row.getBoolean(2), row.getString(3)),
            index.name());
    DdlTerms statement = terms(ddl.getOrDefault(index.name(), ""));
    List<SchemaIndex.Key> keys = new ArrayList<>();
    for (IndexPart part : parts) {
      if (part.column() != null) {
        keys.add(columnKey(table.column(part.column()).build(), part));
      } else {
        DdlTerms item = statement.inside(statement.firstGroup()).items().get(keys.size());
        boolean ordered = item.is(item.size() - 1, "ASC") || item.is(item.size() - 1, "DESC");
        keys.add(
            table.expressionKey(item.text(0, item.size() - (ordered ? 1 : 0)), part.descending()));
      }
    }
    // A primary key needs an index of its own only for a collation that its columns lack.
    if (index.primary() && keys.stream().allMatch(key -> key.column() != null)) {
      return;
    }
    String columns = parts.stream().map(IndexPart::column).collect(joining(", "));
    boolean own = statement.size() > 0;
    table.index(
        new SchemaIndex(
            unused(
                own
                    ? index.name()
                    : table.name().name() + "_" + columns.replace(", ", "_") + "_key"),
            SchemaIndex.Method.ORDERED,
            index.unique(),
            keys,
            List.of(),
            statement.has("WHERE")
                ? table.condition(statement.from(statement.after("WHERE")).text())
                : null,
            false,
            "",
            own ? statement.text() : "UNIQUE (" + columns + ")"));
  }

  private SchemaIndex.Key columnKey(SchemaColumn column, IndexPart part) {
    return column.column().type().kind() != Kind.TEXT
            || SqliteCollations.of(part.collation()).equals(column.collation())
        ? SchemaIndex.Key.of(column.name(), part.descending())
        : table.expressionKey(
            connection.dialect().quote(column.name()) + " COLLATE " + part.collation(),
            part.descending());
  }

  /** A key that names no columns of its parent refers to the parent's primary key. */
  private void foreignKeys() {
    for (ForeignKey key :
        ForeignKey.joined(
            connection.query(
                "SELECT k.id, k.\"from\", k.\"table\", coalesce(k.\"to\", (SELECT name FROM pragma_table_info(k.\"table\") WHERE pk = k.seq + 1), ''), k.on_update, k.on_delete FROM pragma_foreign_key_list(?) k ORDER BY k.id DESC, k.seq",
                row ->
                    new ForeignKey(
                        row.getString(1),
                        table.name(),
                        List.of(table.column(row.getString(2)).name()),
                        new TableName("", row.getString(3)),
                        List.of(row.getString(4)),
                        ForeignKey.actions(row.getString(5), row.getString(6)),
                        ""),
                table.name().name()))) {
      Optional<DdlTerms> declaration =
          items.stream().filter(item -> declares(item, key)).findFirst();
      String name =
          declaration
              .filter(item -> item.is(0, "CONSTRAINT"))
              .map(item -> item.name(1))
              .orElse(table.name().name() + "_" + String.join("_", key.columns()) + "_fkey");
      boolean deferred =
          declaration
              .filter(
                  item ->
                      item.has("DEFERRABLE", "INITIALLY", "DEFERRED")
                          && !item.has("NOT", "DEFERRABLE"))
              .isPresent();
      table.foreignKey(
          new ForeignKey(
              unused(name),
              key.table(),
              key.columns(),
              key.parent(),
              key.parentColumns(),
              key.actions(),
              ""),
          deferred ? SchemaForeignKey.Timing.DEFERRED : SchemaForeignKey.Timing.IMMEDIATE);
    }
  }

  private static boolean declares(DdlTerms item, ForeignKey key) {
    List<String> columns =
        item.has("FOREIGN", "KEY")
            ? item.names(item.after("FOREIGN", "KEY"))
            : List.of(item.name(0));
    return item.name(item.after("REFERENCES")).equalsIgnoreCase(key.parent().name())
        && columns.toString().equalsIgnoreCase(key.columns().toString());
  }

  private String unused(String wanted) {
    String name = wanted;
    for (int number = 2; !usedNames.add(name); number++) {
      name = wanted + number;
    }
    return name;
  }

  private static DdlTerms terms(String sql) {
    return DdlTerms.of(sql, DdlTerms.Syntax.BRACKETS_AND_COMMENTS);
  }
}
