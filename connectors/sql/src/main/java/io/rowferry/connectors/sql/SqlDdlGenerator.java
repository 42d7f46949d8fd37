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

/** Spells CREATE TABLE and what follows it. An engine supplies its types and its limits. */
public abstract class SqlDdlGenerator implements DdlGenerator {

  protected final SqlDialect dialect;

  protected SqlDdlGenerator(SqlDialect dialect) {
    this.dialect = dialect;
  }

  /** The column with the engine's nearest type that is at least as wide. */
  protected abstract Column widen(Column column, Table table);

  /** Why the engine would refuse or shorten this name. */
  protected abstract Optional<String> nameProblem(String name);

  protected abstract TableDdl create(Table table, List<String> columnDefinitions);

  /** What must exist before the table can: its schema, its types. */
  protected List<String> prerequisites(Table table) {
    return List.of();
  }

  /** What follows ALTER TABLE and the table's name. */
  protected String addColumn(String definition) {
    return "ADD COLUMN " + definition;
  }

  /** What follows ALTER TABLE and the table's name, in each statement. */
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

  /** What follows a column's new type. */
  protected String conversion(Column present, Column wanted) {
    return "";
  }

  protected boolean isCaseSensitive() {
    return false;
  }

  @Override
  public final TableDdl create(Table wanted) {
    checkName("Table", wanted.name().name());
    Table table = typed(wanted);
    TableDdl design = create(table, table.columns().stream().map(this::define).toList());
    return new TableDdl(
        Stream.concat(prerequisites(table).stream(), design.statements().stream()).toList(),
        design.columns(),
        design.deferred(),
        design.notes());
  }

  @Override
  public final TableDdl addColumns(Table wanted) {
    Table table = typed(wanted);
    List<Column> columns =
        table.columns().stream().map(column -> column.plain().withNullable(true)).toList();
    List<String> statements = new ArrayList<>(prerequisites(table));
    columns.forEach(column -> statements.add(alter(table.name()) + addColumn(define(column))));
    return new TableDdl(statements, columns, List.of(), List.of());
  }

  @Override
  public final List<String> changeColumn(Table wanted, Column present) {
    Table table = typed(wanted);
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

  /** The column definitions and the primary key, for an engine that stores rows in key order. */
  protected final List<String> withPrimaryKey(Table table, List<String> columnDefinitions) {
    List<String> parts = new ArrayList<>(columnDefinitions);
    if (!table.primaryKey().isEmpty()) {
      parts.add("PRIMARY KEY (" + dialect.list(table.primaryKey()) + ")");
    }
    return parts;
  }

  /** The primary key, for an engine that builds it after the load. */
  protected final Optional<SchemaObject> laterPrimaryKey(Table table) {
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

  private Table typed(Table wanted) {
    Set<String> names = new HashSet<>();
    List<Column> columns = new ArrayList<>();
    for (Column column : wanted.columns()) {
      checkName("Column", column.name());
      if (!names.add(isCaseSensitive() ? column.name() : column.name().toLowerCase(Locale.ROOT))) {
        throw StoreException.permanent(
            "The sink cannot tell column "
                + column.name()
                + " from another of nearly the same name; rename one with a transform.");
      }
      Column keyed =
          wanted.primaryKey().contains(column.name()) ? column.withNullable(false) : column;
      columns.add(
          keyed.nativeType().isEmpty() && keyed.definition() == null
              ? widen(keyed, wanted)
              : keyed);
    }
    return new Table(
        wanted.name(),
        wanted.storage(),
        columns,
        wanted.primaryKey(),
        wanted.indexes(),
        wanted.foreignKeys(),
        wanted.nativeParts());
  }

  private void checkName(String what, String name) {
    nameProblem(name)
        .ifPresent(
            problem -> {
              throw StoreException.permanent(
                  what + " name " + name + " " + problem + "; give it another name in the job.");
            });
  }

  /** The table's primary, unique and foreign keys of which the column is a part. */
  protected static Stream<List<String>> keysWith(Column column, Table table) {
    return Stream.of(
            Stream.of(table.primaryKey()),
            table.indexes().stream().filter(Index::unique).map(Index::columns),
            table.foreignKeys().stream().map(ForeignKey::columns))
        .flatMap(keys -> keys)
        .filter(key -> key.contains(column.name()));
  }
}
