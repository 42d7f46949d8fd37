package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;

/**
 * Generates SQL Server DDL. A table is created as a heap, so that chunks can load in parallel under
 * a shared bulk lock. Its key and indexes are added after the load.
 */
final class SqlServerDdlGenerator extends SqlDdlGenerator {
  private static final int MAX_NAME_LENGTH = 128;
  private static final int KEY_BYTES = 900;
  private static final int MAX_FIXED_BYTES = 17;

  private final SqlConnection connection;

  SqlServerDdlGenerator(SqlConnection connection) {
    super(connection.dialect());
    this.connection = connection;
  }

  @Override
  protected Column widen(Column column, Table table) {
    int keyBytes =
        keysContaining(column, table).mapToInt(key -> maxKeyPartBytes(table, key)).min().orElse(0);
    String type = SqlServerTypes.widen(column.type(), keyBytes);
    return Column.of(column.name(), type, SqlServerTypes.parse(type), column.nullable());
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    if (name.length() > MAX_NAME_LENGTH) {
      return Optional.of("is longer than SQL Server's " + MAX_NAME_LENGTH + " characters");
    }
    return name.endsWith(" ")
        ? Optional.of("ends in a space, which SQL Server ignores")
        : Optional.empty();
  }

  @Override
  protected boolean isCaseSensitive() {
    return new SqlServerCatalog(connection).isCaseSensitive();
  }

  @Override
  protected String addColumn(String definition) {
    return "ADD " + definition;
  }

  @Override
  public List<String> renameColumn(TableName table, String column, String newName) {
    return List.of(
        "EXEC sp_rename %s, %s, 'COLUMN'"
            .formatted(
                dialect.literal(dialect.qualified(table) + "." + dialect.quote(column)),
                dialect.literal(newName)));
  }

  @Override
  protected List<String> change(Column present, Column wanted) {
    return List.of(
        "ALTER COLUMN "
            + dialect.quote(wanted.name())
            + " "
            + wanted.nativeType()
            + (wanted.nullable() ? " NULL" : " NOT NULL"));
  }

  /**
   * Uses IF because another table of the job may create the schema first, and EXEC because CREATE
   * SCHEMA must start its batch.
   */
  @Override
  protected List<String> prerequisites(Table table) {
    String schema = table.name().schema();
    return connection.text("SELECT SCHEMA_ID(?)", schema).isPresent()
        ? List.of()
        : List.of(
            "IF SCHEMA_ID("
                + dialect.literal(schema)
                + ") IS NULL EXEC("
                + dialect.literal("CREATE SCHEMA " + dialect.quote(schema))
                + ")");
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    // A name that starts with # makes a temporary table, which would vanish with its session.
    if (table.name().name().startsWith("#")) {
      throw StoreException.permanent(
          "Table name "
              + table.name().name()
              + " would create a temporary table; give it another name in the job.");
    }
    List<String> parts = new ArrayList<>(columnDefinitions);
    // Checks are created without names, because a constraint's name must be unique in its schema.
    table.nativeParts().clauses().stream()
        .filter(clause -> clause.column() == null)
        .forEach(check -> parts.add(check.sql()));
    List<String> notes = new ArrayList<>();
    table.columns().stream()
        .filter(column -> requireNonNullElse(column.definition(), "").startsWith("rowversion"))
        .forEach(
            column ->
                notes.add(
                    "the values of "
                        + column.name()
                        + ", a rowversion that the sink generates itself"));
    // Create the clustered index first, because creating it rebuilds every other index.
    List<SchemaObject> deferred = new ArrayList<>();
    table.indexes().stream()
        .filter(SqlServerDdlGenerator::isClustered)
        .forEach(index -> deferred.add(index(table, index)));
    if (!table.primaryKey().isEmpty()) {
      deferred.add(primaryKey(table, deferred.isEmpty()));
    }
    for (Index index : table.indexes()) {
      if (index.definition() == null
          && index.columns().stream()
              .anyMatch(
                  name -> SqlServerTypes.isLarge(table.column(name).orElseThrow().nativeType()))) {
        notes.add("index " + index.name() + ", whose column has no length");
      } else if (!isClustered(index)) {
        deferred.add(index(table, index));
      }
    }
    table.foreignKeys().forEach(key -> deferred.add(foreignKey(key)));
    return new TableDdl(
        List.of(createTable(table, parts)),
        table.columns().stream()
            .map(column -> column.definition() == null ? column.plain() : column)
            .toList(),
        deferred,
        notes);
  }

  /**
   * Omits RESTRICT, which SQL Server lacks. Its NO ACTION is checked immediately, and so is
   * equivalent.
   */
  SchemaObject foreignKey(ForeignKey key) {
    ForeignKey known =
        new ForeignKey(
            key.name(),
            key.table(),
            key.columns(),
            key.parent(),
            key.parentColumns(),
            key.actions().replaceAll(" ON \\w+ RESTRICT", ""),
            key.options());
    String constraint = "CONSTRAINT " + dialect.quote(key.name());
    return new SchemaObject(
        SchemaObject.Type.FOREIGN_KEY,
        key.table(),
        key.name(),
        alter(key.table())
            + (key.options().endsWith(SqlServerCatalog.UNTRUSTED) ? "WITH NOCHECK" : "WITH CHECK")
            + " ADD "
            + constraint
            + " "
            + references(dialect, known),
        alter(key.table()) + "DROP " + constraint);
  }

  private SchemaObject primaryKey(Table table, boolean clustered) {
    String definition =
        requireNonNullElse(
            table.nativeParts().body(),
            "PRIMARY KEY "
                + (clustered ? "" : "NON")
                + "CLUSTERED ("
                + dialect.list(table.primaryKey())
                + ")");
    return new SchemaObject(
        SchemaObject.Type.PRIMARY_KEY,
        table.name(),
        "(" + String.join(", ", table.primaryKey()) + ")",
        alter(table.name()) + "ADD " + definition,
        "");
  }

  private SchemaObject index(Table table, Index index) {
    boolean nullable =
        index.columns().stream().anyMatch(name -> table.column(name).orElseThrow().nullable());
    String definition =
        requireNonNullElse(
            index.definition(),
            (index.unique() ? "UNIQUE " : "")
                + "INDEX ("
                + dialect.list(index.columns())
                + ")"
                + (index.unique() && nullable
                    ? " WHERE " + StoredIndex.withoutNulls(dialect, index.columns())
                    : ""));
    String named =
        "INDEX " + dialect.quote(index.name()) + " ON " + dialect.qualified(table.name());
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table.name(),
        index.name(),
        "CREATE " + definition.replaceFirst("INDEX", Matcher.quoteReplacement(named)),
        "DROP " + named);
  }

  private static boolean isClustered(Index index) {
    return requireNonNullElse(index.definition(), "").matches("(?s)(UNIQUE )?CLUSTERED .*");
  }

  /** Returns how many bytes each variable-length column of the key may have. */
  private static int maxKeyPartBytes(Table table, List<String> key) {
    int varying =
        (int)
            key.stream()
                .filter(
                    name ->
                        SqlServerTypes.widen(table.column(name).orElseThrow().type(), 0)
                            .matches("n?var.*"))
                .count();
    return (KEY_BYTES - MAX_FIXED_BYTES * (key.size() - varying)) / Math.max(1, varying);
  }
}
