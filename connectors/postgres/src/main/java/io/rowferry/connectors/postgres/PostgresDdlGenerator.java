package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Generates PostgreSQL DDL. A table is created with only its columns. Keys, indexes, checks and
 * defaults are added after the load.
 */
final class PostgresDdlGenerator extends SqlDdlGenerator {
  private static final int MAX_NAME_LENGTH = 63;

  private final SqlConnection connection;

  PostgresDdlGenerator(SqlConnection connection) {
    super(connection.dialect());
    this.connection = connection;
  }

  @Override
  protected Column widen(Column column, Table table) {
    // The json type has no equality operator, so it cannot be part of a primary key.
    boolean jsonKey =
        column.type().kind() == Kind.JSON && table.primaryKey().contains(column.name());
    String type = jsonKey ? "jsonb" : PostgresTypes.widen(column.type());
    return new Column(
        column.name(),
        type,
        PostgresTypes.parse(type),
        column.nullable(),
        false,
        type,
        null,
        false);
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    return name.getBytes(UTF_8).length > MAX_NAME_LENGTH
        ? Optional.of("is longer than PostgreSQL's " + MAX_NAME_LENGTH + " bytes")
        : Optional.empty();
  }

  @Override
  public boolean changesColumnTypes() {
    return true;
  }

  @Override
  protected boolean isCaseSensitive() {
    return true;
  }

  @Override
  protected List<String> prerequisites(Table table) {
    Set<String> statements = new LinkedHashSet<>();
    createSchema(table.name().schema()).ifPresent(statements::add);
    for (NativeParts.UserType type : table.nativeParts().types()) {
      if (PostgresExtensions.isExtension(type)) {
        PostgresExtensions.attempt(connection, type).ifPresent(statements::add);
        continue;
      }
      if (connection
          .text(
              "SELECT coalesce(to_regtype(name)::oid, (SELECT seqrelid FROM pg_sequence WHERE seqrelid = to_regclass(name))) FROM CAST(? AS text) name",
              type.qualifiedName())
          .isPresent()) {
        continue;
      }
      if (type.statement() == null) {
        throw StoreException.permanent(
            "Column "
                + type.column()
                + " has type "
                + type.qualifiedName()
                + ", which the sink lacks. Create the type or its extension there, or cast the column to text.");
      }
      createSchema(type.schema()).ifPresent(statements::add);
      // Another table of the same job may have created the type in the meantime.
      statements.add(
          "DO "
              + dialect.literal(
                  "BEGIN "
                      + type.statement()
                      + "; EXCEPTION WHEN duplicate_object THEN NULL; END"));
    }
    return List.copyOf(statements);
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    TableName name = table.name();
    List<SchemaObject> deferred = new ArrayList<>();
    deferredPrimaryKey(table).ifPresent(deferred::add);
    table.indexes().forEach(index -> deferred.add(index(name, index)));
    for (NativeParts.Clause clause : table.nativeParts().clauses()) {
      if (clause.column() == null) {
        deferred.add(constraint(SchemaObject.Type.CONSTRAINT, name, clause.name(), clause.sql()));
      } else if (!clause.sql().isEmpty()) {
        deferred.add(
            new SchemaObject(
                SchemaObject.Type.DEFAULT,
                name,
                clause.name(),
                alter(name) + "ALTER " + dialect.quote(clause.column()) + " " + clause.sql(),
                ""));
      }
    }
    table.foreignKeys().forEach(key -> deferred.add(foreignKey(key)));
    return new TableDdl(
        List.of(createTable(table, columnDefinitions)), table.columns(), deferred, List.of());
  }

  @Override
  protected String conversion(Column present, Column wanted) {
    boolean castsByItself =
        present.type().kind() == wanted.type().kind()
            && wanted.type().kind() != Kind.OTHER
            && wanted.type().labels().isEmpty();
    return castsByItself
        ? ""
        : " USING " + dialect.quote(wanted.name()) + "::text::" + wanted.nativeType();
  }

  /**
   * A change of type resets the collation, and leaves a serial column's sequence at its old type.
   */
  @Override
  public List<String> widenColumn(Table wanted, Column present) {
    Column wide = withNativeTypes(wanted).column(present.name()).orElseThrow();
    String table = dialect.qualified(wanted.name());
    String collation =
        wide.type().kind() != Kind.TEXT
            ? ""
            : connection
                .text(
                    "SELECT ' COLLATE ' || format('%s.%I', collnamespace::regnamespace, collname) FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = to_regclass(?) AND attname = ? AND collname <> 'default'",
                    table, present.name())
                .orElse("");
    List<String> statements = new ArrayList<>();
    statements.add(
        alter(wanted.name())
            + "ALTER COLUMN "
            + dialect.quote(present.name())
            + " SET DATA TYPE "
            + wide.nativeType()
            + collation
            + conversion(present, wide));
    if (wide.type().kind() == Kind.INTEGER) {
      connection
          .text(
              "SELECT name FROM pg_get_serial_sequence(?, ?) name WHERE name IS NOT NULL",
              table,
              present.name())
          .ifPresent(
              sequence ->
                  statements.add(
                      "ALTER SEQUENCE " + sequence + " AS int" + wide.type().precision() / 8));
    }
    return statements;
  }

  SchemaObject index(TableName table, Index index) {
    String definition =
        requireNonNullElse(
            index.definition(), "USING btree (" + dialect.list(index.columns()) + ")");
    if (!definition.startsWith("USING ")) {
      return constraint(SchemaObject.Type.CONSTRAINT, table, index.name(), definition);
    }
    return indexInSchema(table, index, definition);
  }

  SchemaObject foreignKey(ForeignKey key) {
    return constraint(
        SchemaObject.Type.FOREIGN_KEY, key.table(), key.name(), references(dialect, key));
  }

  private Optional<String> createSchema(String schema) {
    Optional<String> allowed =
        connection.text(
            "SELECT has_schema_privilege(oid, 'CREATE')::text FROM pg_namespace WHERE nspname = ?",
            schema);
    if (allowed.filter("false"::equals).isPresent()) {
      throw StoreException.permanent(
          "The account may not create tables in schema %s. Have its owner run: GRANT CREATE ON SCHEMA %s TO %s"
              .formatted(
                  schema,
                  dialect.quote(schema),
                  connection.text("SELECT quote_ident(current_user)").orElseThrow()));
    }
    return allowed.isPresent()
        ? Optional.empty()
        : Optional.of("CREATE SCHEMA IF NOT EXISTS " + dialect.quote(schema));
  }
}
