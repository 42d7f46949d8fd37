package io.rowferry.connectors.sql;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Generates CREATE TABLE and ALTER TABLE statements. A subclass supplies the engine's types and
 * limits.
 */
public abstract class SqlDdlGenerator implements DdlGenerator {

  protected final SqlDialect dialect;

  protected SqlDdlGenerator(SqlDialect dialect) {
    this.dialect = dialect;
  }

  /** Returns the column with the engine's closest type that holds all of its values. */
  protected abstract Column widen(Column column, Table table);

  /** Returns the reason why the engine would refuse or truncate this name, if there is one. */
  protected abstract Optional<String> nameProblem(String name);

  protected abstract TableDdl create(Table table, List<String> columnDefinitions);

  /** Returns the statements that create what the table depends on, such as its schema and types. */
  protected List<String> prerequisites(Table table) {
    return List.of();
  }

  /** Returns the ALTER TABLE clause that adds a column. */
  protected String addColumn(String definition) {
    return "ADD COLUMN " + definition;
  }

  /** Returns the ALTER TABLE clauses that change a column. Each runs as a separate statement. */
  protected List<String> change(Column present, Column wanted) {
    String column = "ALTER COLUMN " + dialect.quote(wanted.name());
    return Stream.concat(
            Stream.of(
                    column + " SET DATA TYPE " + wanted.nativeType() + conversion(present, wanted))
                .filter(unused -> !present.nativeType().equals(wanted.nativeType())),
            Stream.of(column + " DROP NOT NULL")
                .filter(unused -> wanted.nullable() && !present.nullable()))
        .toList();
  }

  /** Returns the clause that converts existing values to a column's new type, such as USING. */
  protected String conversion(Column present, Column wanted) {
    return "";
  }

  protected boolean isCaseSensitive() {
    return false;
  }

  @Override
  public final TableDdl create(Table wanted) {
    checkName("Table", wanted.name().name());
    Table table = withNativeTypes(wanted);
    TableDdl design = create(table, table.columns().stream().map(this::define).toList());
    return new TableDdl(
        Stream.concat(prerequisites(table).stream(), design.statements().stream()).toList(),
        design.columns(),
        design.deferred(),
        design.notes());
  }

  @Override
  public final TableDdl addColumns(Table wanted) {
    Table table = withNativeTypes(wanted);
    List<Column> columns =
        table.columns().stream().map(column -> column.plain().withNullable(true)).toList();
    List<String> statements = new ArrayList<>(prerequisites(table));
    columns.forEach(column -> statements.add(alter(table.name()) + addColumn(define(column))));
    return new TableDdl(statements, columns, List.of(), List.of());
  }

  @Override
  public final List<String> changeColumn(Table wanted, Column present) {
    Table table = withNativeTypes(wanted);
    Column column = table.column(present.name()).orElseThrow().named(present.name());
    return Stream.concat(
            prerequisites(table).stream(),
            change(present, column).stream().map(change -> alter(table.name()) + change))
        .toList();
  }

  @Override
  public final List<String> dropColumn(TableName table, String column) {
    return List.of(alter(table) + "DROP COLUMN " + dialect.quote(column));
  }

  @Override
  public List<String> renameColumn(TableName table, String column, String newName) {
    return List.of(
        alter(table) + "RENAME COLUMN " + dialect.quote(column) + " TO " + dialect.quote(newName));
  }

  public static String references(SqlDialect dialect, ForeignKey key) {
    return "FOREIGN KEY ("
        + dialect.list(key.columns())
        + ") REFERENCES "
        + dialect.qualified(key.parent())
        + " ("
        + dialect.list(key.parentColumns())
        + ")"
        + key.actions()
        + key.options();
  }

  protected SchemaObject constraint(
      SchemaObject.Type type, TableName table, String name, String definition) {
    return new SchemaObject(
        type,
        table,
        name,
        alter(table) + "ADD CONSTRAINT " + dialect.quote(name) + " " + definition,
        alter(table) + "DROP CONSTRAINT " + dialect.quote(name));
  }

  /** Returns an index for an engine that keeps it in its table's schema. */
  protected final SchemaObject indexInSchema(TableName table, Index index, String definition) {
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table,
        index.name(),
        createIndex(table, index.name(), index.unique(), definition),
        "DROP INDEX " + dialect.qualified(new TableName(table.schema(), index.name())));
  }

  /** {@code definition} is all that follows the table's name. */
  protected final String createIndex(
      TableName table, String name, boolean unique, String definition) {
    return "CREATE "
        + (unique ? "UNIQUE " : "")
        + "INDEX "
        + dialect.quote(name)
        + " ON "
        + dialect.qualified(table)
        + " "
        + definition;
  }

  protected final String alter(TableName table) {
    return "ALTER TABLE " + dialect.qualified(table) + " ";
  }

  protected final String createTable(Table table, List<String> parts) {
    return "CREATE TABLE "
        + dialect.qualified(table.name())
        + " ("
        + String.join(", ", parts)
        + ")";
  }

  /**
   * Appends the primary key to the column definitions, for an engine that stores rows in key order.
   */
  protected final List<String> withPrimaryKey(Table table, List<String> columnDefinitions) {
    List<String> parts = new ArrayList<>(columnDefinitions);
    if (!table.primaryKey().isEmpty()) {
      parts.add("PRIMARY KEY (" + dialect.list(table.primaryKey()) + ")");
    }
    return parts;
  }

  /** Returns the primary key as a separate object, for an engine that builds it after the load. */
  protected final Optional<SchemaObject> deferredPrimaryKey(Table table) {
    List<String> key = table.primaryKey();
    return key.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new SchemaObject(
                SchemaObject.Type.PRIMARY_KEY,
                table.name(),
                "(" + String.join(", ", key) + ")",
                alter(table.name()) + "ADD PRIMARY KEY (" + dialect.list(key) + ")",
                ""));
  }

  protected final String define(Column column) {
    return dialect.quote(column.name())
        + " "
        + requireNonNullElse(
            column.definition(), column.nativeType() + (column.nullable() ? "" : " NOT NULL"));
  }

  protected final Table withNativeTypes(Table wanted) {
    Set<String> names = new HashSet<>();
    List<Column> columns = new ArrayList<>();
    for (Column column : wanted.columns()) {
      checkName("Column", column.name());
      if (!names.add(isCaseSensitive() ? column.name() : column.name().toLowerCase(Locale.ROOT))) {
        throw StoreException.permanent(
            "The sink would treat column "
                + column.name()
                + " and another column as having the same name. Rename one of them with a transform.");
      }
      Column keyed =
          wanted.primaryKey().contains(column.name()) ? column.withNullable(false) : column;
      columns.add(
          keyed.nativeType().isEmpty() && keyed.definition() == null
              ? widen(keyed, wanted)
              : keyed);
    }
    return wanted.withColumns(columns);
  }

  private void checkName(String what, String name) {
    nameProblem(name)
        .ifPresent(
            problem -> {
              throw StoreException.permanent(
                  what + " name " + name + " " + problem + "; give it another name in the job.");
            });
  }

  /** Returns the primary, unique and foreign keys that include the column. */
  protected static Stream<List<String>> keysContaining(Column column, Table table) {
    return Stream.of(
            Stream.of(table.primaryKey()),
            table.indexes().stream().filter(Index::unique).map(Index::columns),
            table.foreignKeys().stream().map(ForeignKey::columns))
        .flatMap(keys -> keys)
        .filter(key -> key.contains(column.name()));
  }
}
