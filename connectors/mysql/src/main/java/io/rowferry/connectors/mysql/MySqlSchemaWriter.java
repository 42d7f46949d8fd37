package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetIndex;
import io.rowferry.connectors.schema.TargetTable;
import io.rowferry.connectors.schema.TypeMapper;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.sql.schema.SqlSchemaWriter;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes the DDL of MySQL or MariaDB for a schema from another engine. */
final class MySqlSchemaWriter extends SqlSchemaWriter {
  private static final int MAX_TABLE_COMMENT = 2048;
  private static final int MAX_COMMENT = 1024;

  private final SqlConnection connection;
  private final ServerFlavor server;
  private final NameRules names;
  private final TypeMapper types;

  MySqlSchemaWriter(SqlConnection connection) {
    super(connection.dialect());
    this.connection = connection;
    server = ServerFlavor.of(connection);
    names = new MySqlNameRules(connection);
    types = new MySqlTypeMapper(connection);
  }

  @Override
  public NameRules names() {
    return names;
  }

  @Override
  public TypeMapper types() {
    return types;
  }

  @Override
  public List<String> notes() {
    return List.of(
        "Case-sensitive text sorts by code point, and ORDER BY puts NULL first. The target refuses bad values only in a strict sql_mode, which is its default. An INSERT of 0 or NULL into an AUTO_INCREMENT column takes the next number.");
  }

  /** A table has at most one counter, and it only counts upwards. */
  @Override
  public List<TargetColumn> numberable(List<TargetColumn> columns) {
    return columns.stream()
        .filter(
            column ->
                column.valueType().kind() == Kind.INTEGER
                    && requireNonNull(column.identity()).increment() > 0)
        .limit(1)
        .toList();
  }

  @Override
  public Optional<String> nextValue(TableName sequence) {
    return hasSequences()
        ? Optional.of("(nextval(" + dialect.qualified(sequence) + "))")
        : Optional.empty();
  }

  @Override
  public boolean allowsChecksOn(ForeignKey key) {
    return !key.actions().contains("SET NULL") && !key.actions().contains("UPDATE CASCADE");
  }

  @Override
  public String define(TargetColumn column) {
    // MariaDB does not allow NOT NULL on a generated column.
    boolean notNull =
        !column.nullable() && (column.generation() == null || server.equals(ServerFlavor.MYSQL));
    return column.type().sql()
        + (column.generation() == null
            ? ""
            : " GENERATED ALWAYS AS (" + column.generation() + ") STORED")
        + (notNull ? " NOT NULL" : "")
        + (column.defaultValue() == null ? "" : " DEFAULT " + column.defaultValue())
        + (column.identity() == null ? "" : " AUTO_INCREMENT");
  }

  @Override
  public List<String> finish(TableName table, TargetColumn column) {
    return List.of();
  }

  @Override
  public String dropGeneration(TableName table, TargetColumn column) {
    return modify(
        table,
        new TargetColumn(
            column.name(),
            column.type(),
            column.nullable(),
            column.restrictionName(),
            column.comment()));
  }

  @Override
  public void schema(String name, PlannedObject.Builder object) {
    object.statement(
        SchemaPhase.BEFORE_LOAD, "CREATE DATABASE IF NOT EXISTS " + dialect.quote(name));
  }

  @Override
  public void sequence(TableName name, SchemaSequence sequence, PlannedObject.Builder object) {
    if (hasSequences()) {
      object.statement(SchemaPhase.BEFORE_LOAD, createSequence(name, sequence, Long.MAX_VALUE - 1));
    } else {
      object
          .manual("MySQL has no sequences.")
          .suggestion(
              "CREATE TABLE "
                  + dialect.qualified(name)
                  + " (id bigint AUTO_INCREMENT PRIMARY KEY);");
    }
  }

  /** InnoDB stores rows in the order of the primary key, so that is created with the table. */
  @Override
  public void table(TargetTable table, PlannedObject.Builder object) {
    List<String> keys = new ArrayList<>();
    if (!table.primaryKey().isEmpty()) {
      keys.add("PRIMARY KEY (" + dialect.list(table.primaryKey()) + ")");
    } else if (table.columns().stream().allMatch(column -> column.identity() == null)) {
      SurrogateKey.ifRequired(connection)
          .ifPresent(
              key -> {
                keys.add(key);
                object.different(SurrogateKey.difference());
              });
    }
    for (TargetColumn column : table.columns()) {
      ColumnValue.Identity identity = column.identity();
      if (identity != null && table.primaryKey().indexOf(column.name()) != 0) {
        keys.add("KEY rowferry_auto_increment (" + dialect.quote(column.name()) + ")");
      }
      if (identity != null && identity.increment() != 1) {
        object.different(
            "Column "
                + column.name()
                + " counts in steps of 1, instead of "
                + identity.increment()
                + ".");
      }
    }
    if (!storable(table.comment(), MAX_TABLE_COMMENT).equals(table.comment())
        || table.columns().stream()
            .anyMatch(
                column -> !storable(column.comment(), MAX_COMMENT).equals(column.comment()))) {
      object.different(
          "A comment is cut short, or has a question mark for a character that the target does not allow there.");
    }
    object.statement(
        SchemaPhase.BEFORE_LOAD,
        createTable(table, this::commented, keys)
            + " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4"
            + comment(table.comment(), MAX_TABLE_COMMENT));
  }

  @Override
  public void generation(TargetTable table, TargetColumn column, PlannedObject.Builder object) {
    object.statement(SchemaPhase.BEFORE_LOAD, modify(table.name(), column));
  }

  @Override
  public void onUpdate(
      TargetTable table,
      TargetColumn column,
      String value,
      String name,
      PlannedObject.Builder object) {
    object.manual("Rowferry carries such a column to this target only from MySQL and MariaDB.");
  }

  @Override
  public void onNull(
      TargetTable table,
      TargetColumn column,
      String value,
      String name,
      PlannedObject.Builder object) {
    object.manual("The target refuses NULL for this column, unless a trigger replaces it.");
  }

  /** AUTO_INCREMENT already numbers a NULL. */
  @Override
  public void numberNull(
      TargetTable table, TargetColumn column, String name, PlannedObject.Builder object) {}

  @Override
  public void primaryKey(
      TargetTable table, String name, boolean alone, PlannedObject.Builder object) {
    object.note("It is created with its table.");
  }

  @Override
  public void index(TargetTable table, TargetIndex index, PlannedObject.Builder object) {
    String clauses =
        switch (index.method()) {
          case ORDERED, OTHER ->
              new MySqlOrderedIndex(dialect, server, names, index).clauses(object);
          case FULL_TEXT -> {
            object.different(
                "A full-text search must be written as MATCH ("
                    + columns(index)
                    + ") AGAINST ('words'). The target does not reduce words to their stems, and compares them by the columns' collation.");
            yield "ADD FULLTEXT KEY " + dialect.quote(index.name()) + " (" + columns(index) + ")";
          }
          case SPATIAL -> {
            object.manual(
                "The column is not one of the target's geometry types. Convert it to one first.");
            yield "ADD SPATIAL KEY " + dialect.quote(index.name()) + " (" + columns(index) + ")";
          }
        };
    object.statement(
        SchemaPhase.INDEXES, alter(table.name()) + clauses + comment(index.comment(), MAX_COMMENT));
  }

  @Override
  public void foreignKey(
      ForeignKey key, SchemaForeignKey.Timing timing, PlannedObject.Builder object) {
    addForeignKey(key, timing, "", object);
  }

  /** A key with a NULL refers to nothing, so one of its columns is NULL outside the condition. */
  @Override
  public void partialForeignKey(
      TargetTable table,
      ForeignKey key,
      SchemaForeignKey.Timing timing,
      String condition,
      PlannedObject.Builder object) {
    if (!allowsChecksOn(key)) {
      object.manual(
          "Only some partitions have it. The target needs a generated column for that, which the key's action could not change.");
    }
    TargetColumn first =
        table.columns().stream()
            .filter(column -> column.name().equals(key.columns().get(0)))
            .findFirst()
            .orElseThrow();
    List<String> columns = new ArrayList<>(key.columns());
    columns.set(0, names.legal(key.name() + "_key"));
    object.note(
        "It holds for the rows of the partitions that have it, through the new invisible column "
            + columns.get(0)
            + ".");
    addForeignKey(
        new ForeignKey(
            key.name(), key.table(), columns, key.parent(), key.parentColumns(), key.actions(), ""),
        timing,
        "ADD COLUMN %s %s AS (CASE WHEN %s THEN %s END) STORED INVISIBLE, "
            .formatted(
                dialect.quote(columns.get(0)),
                first.type().sql(),
                condition,
                dialect.quote(first.name())),
        object);
  }

  /** {@code before} has the clauses that the statement begins with. */
  private void addForeignKey(
      ForeignKey key, SchemaForeignKey.Timing timing, String before, PlannedObject.Builder object) {
    if (timing != SchemaForeignKey.Timing.IMMEDIATE) {
      object.different("It is checked for each row at once, and cannot be deferred.");
    }
    if (key.actions().contains("SET DEFAULT")) {
      object.manual("The target has no SET DEFAULT action.");
    }
    // With a MATCH clause, the server would silently ignore the key's actions.
    String actions = key.actions().replace(" MATCH FULL", "");
    if (!actions.equals(key.actions()) && key.columns().size() > 1) {
      object.different("It accepts a row in which only some of its columns are NULL.");
    }
    object.statement(
        SchemaPhase.CONSTRAINTS,
        alter(key.table())
            + before
            + "ADD CONSTRAINT "
            + dialect.quote(key.name())
            + " "
            + SqlDdlGenerator.references(
                dialect,
                new ForeignKey(
                    key.name(),
                    key.table(),
                    key.columns(),
                    key.parent(),
                    key.parentColumns(),
                    actions,
                    "")));
  }

  private boolean hasSequences() {
    return server.equals(ServerFlavor.MARIADB);
  }

  private String columns(TargetIndex index) {
    return dialect.list(index.keys().stream().map(TargetIndex.Key::text).toList());
  }

  private String modify(TableName table, TargetColumn column) {
    return alter(table) + "MODIFY " + dialect.quote(column.name()) + " " + commented(column);
  }

  private String commented(TargetColumn column) {
    return define(column) + comment(column.comment(), MAX_COMMENT);
  }

  private String comment(String text, int maxLength) {
    return text.isEmpty() ? "" : " COMMENT " + dialect.literal(storable(text, maxLength));
  }

  private static String storable(String comment, int maxLength) {
    String allowed = comment.replaceAll("[^\\x{1}-\\x{FFFF}]", "?");
    return allowed.substring(0, Math.min(allowed.length(), maxLength));
  }
}
