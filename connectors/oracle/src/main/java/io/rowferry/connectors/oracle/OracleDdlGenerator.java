package io.rowferry.connectors.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.ObjectNames;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Generates Oracle DDL. A table is created with only its columns. Keys, indexes, checks and
 * defaults are added after the load.
 */
final class OracleDdlGenerator extends SqlDdlGenerator {
  private static final int MAX_NAME_LENGTH = 128;

  /** The length of an index key that fits an 8 KB block, in four-byte characters. */
  private static final long KEY_CHARACTERS = 1500;

  private final SqlConnection connection;
  private final OracleCatalog catalog;
  private final OracleTypes types;
  private final boolean national;

  OracleDdlGenerator(SqlConnection connection, OracleCatalog catalog, OracleTypes types) {
    super(connection.dialect());
    this.connection = connection;
    this.catalog = catalog;
    this.types = types;
    this.national = catalog.nonUnicodeCharset().isPresent();
  }

  @Override
  protected Column widen(Column column, Table table) {
    long keyLimit =
        keysContaining(column, table).mapToLong(key -> KEY_CHARACTERS / key.size()).min().orElse(0);
    return types.column(
        column.name(), OracleTypes.widen(column.type(), keyLimit, national), column.nullable());
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    if (name.getBytes(UTF_8).length > MAX_NAME_LENGTH) {
      return Optional.of("is longer than Oracle's " + MAX_NAME_LENGTH + " bytes");
    }
    return name.contains("\"")
        ? Optional.of("has a double quote, which Oracle does not allow in names")
        : Optional.empty();
  }

  @Override
  protected boolean isCaseSensitive() {
    return true;
  }

  @Override
  protected String addColumn(String definition) {
    return "ADD (" + definition + ")";
  }

  @Override
  protected List<String> change(Column present, Column wanted) {
    return List.of(
        "MODIFY ("
            + dialect.quote(wanted.name())
            + " "
            + wanted.nativeType()
            + (wanted.nullable() && !present.nullable() ? " NULL)" : ")"));
  }

  /** Never creates the schema, because in Oracle a schema is a user account. */
  @Override
  protected List<String> prerequisites(Table table) {
    String schema = table.name().schema();
    if (connection.text("SELECT 1 FROM all_users WHERE username = ?", schema).isEmpty()) {
      throw StoreException.permanent(
          "The sink has no schema "
              + schema
              + ". Create that user, or name another with --sink-schema.");
    }
    return List.of();
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    TableName name = table.name();
    List<SchemaObject> deferred = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    deferredPrimaryKey(table).ifPresent(deferred::add);
    table.indexes().forEach(index -> deferred.add(index(name, index)));
    for (NativeParts.Clause clause : table.nativeParts().clauses()) {
      deferred.add(
          clause.column() == null
              ? constraint(
                  SchemaObject.Type.CONSTRAINT,
                  name,
                  ObjectNames.forTable(name, clause.name()),
                  clause.sql())
              : new SchemaObject(
                  SchemaObject.Type.DEFAULT,
                  name,
                  clause.name(),
                  alter(name)
                      + "MODIFY ("
                      + dialect.quote(clause.column())
                      + " "
                      + clause.sql()
                      + ")",
                  ""));
    }
    for (ForeignKey key : table.foreignKeys()) {
      // Oracle has no RESTRICT keyword, but behaves that way by default.
      String wanted = key.actions().replaceAll(" ON (UPDATE|DELETE) RESTRICT", "");
      String actions =
          Stream.of(" ON DELETE CASCADE", " ON DELETE SET NULL")
              .filter(wanted::contains)
              .collect(joining());
      if (!actions.equals(wanted)) {
        notes.add(wanted.replace(actions, "").strip() + " of foreign key " + key.name());
      }
      deferred.add(
          constraint(
              SchemaObject.Type.FOREIGN_KEY,
              name,
              key.name(),
              references(
                  dialect,
                  new ForeignKey(
                      key.name(),
                      name,
                      key.columns(),
                      key.parent(),
                      key.parentColumns(),
                      actions,
                      key.options()))));
    }
    return new TableDdl(
        List.of(createTable(table, columnDefinitions)), table.columns(), deferred, notes);
  }

  /** A foreign key can refer to a unique constraint, but not to a unique index. */
  private SchemaObject index(TableName table, Index index) {
    String definition = index.definition();
    if (definition == null && index.unique()) {
      return constraint(
          SchemaObject.Type.CONSTRAINT,
          table,
          index.name(),
          "UNIQUE (" + dialect.list(index.columns()) + ")");
    }
    String terms = requireNonNullElse(definition, "(" + dialect.list(index.columns()) + ")");
    String name = ownName(table, index.name());
    String qualified = dialect.qualified(new TableName(table.schema(), name));
    int open = terms.indexOf('(');
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table,
        name,
        "CREATE "
            + terms.substring(0, open)
            + "INDEX "
            + qualified
            + " ON "
            + dialect.qualified(table)
            + " "
            + terms.substring(open),
        "DROP INDEX " + qualified);
  }

  @Override
  protected SchemaObject constraint(
      SchemaObject.Type type, TableName table, String name, String definition) {
    return super.constraint(type, table, ownName(table, name), definition);
  }

  /**
   * Replaces a system-generated name from the source, because the sink's server may generate the
   * same one.
   */
  private String ownName(TableName table, String name) {
    return catalog.newName(
        (name.startsWith("SYS_") ? ObjectNames.forTable(table, name) : name).replace("\"", ""));
  }
}
