package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Disables Oracle's constraints for a load and restores them. A rollback does not undo disabling a
 * foreign key. So the publishing transaction checks for orphans itself, and the key is enabled
 * again after that transaction.
 */
final class OracleConstraints extends SqlConstraints {
  static final String UNCHECKED = " ENABLE NOVALIDATE";

  private final OracleCatalog catalog;

  OracleConstraints(SqlConnection connection, OracleCatalog catalog) {
    super(connection);
    this.catalog = catalog;
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return catalog.foreignKeys("k.owner IN " + OracleCatalog.USERS);
  }

  @Override
  public boolean checksNewKeys() {
    return true;
  }

  @Override
  public boolean changesInTransaction() {
    return false;
  }

  @Override
  public Optional<SchemaObject> obstacle(ForeignKey key) {
    String alter = "ALTER TABLE " + dialect.qualified(key.table());
    String constraint = " CONSTRAINT " + dialect.quote(key.name());
    return Optional.of(
        new SchemaObject(
            SchemaObject.Type.FOREIGN_KEY,
            key.table(),
            key.name(),
            alter
                + (key.options().endsWith(UNCHECKED) ? UNCHECKED : " ENABLE VALIDATE")
                + constraint,
            alter + " DISABLE" + constraint));
  }

  /** A NOVALIDATE foreign key allows existing orphans, so none are looked for. */
  @Override
  public Optional<String> orphan(ForeignKey key, TableName rows) {
    return key.options().endsWith(UNCHECKED) ? Optional.empty() : super.orphan(key, rows);
  }

  /**
   * Each index is recreated from the server's own DDL, which keeps its tablespace and partitions.
   */
  @Override
  public List<SchemaObject> secondaryIndexes(Table table) {
    TableName name = table.name();
    return table.indexes().stream()
        .filter(index -> !index.unique())
        .map(
            index ->
                new SchemaObject(
                    SchemaObject.Type.INDEX,
                    name,
                    index.name(),
                    connection
                        .text(
                            "SELECT DBMS_METADATA.GET_DDL('INDEX', ?, ?) FROM dual",
                            index.name(),
                            name.schema())
                        .orElseThrow()
                        .strip(),
                    "DROP INDEX " + dialect.qualified(new TableName(name.schema(), index.name()))))
        .toList();
  }

  /**
   * Triggers keep firing, because disabling one would affect every session. What is switched off
   * here is GENERATED ALWAYS on an identity, which would refuse the loaded values.
   */
  @Override
  public Triggers triggers(TableName table) {
    return new Triggers(
        catalog.identities(table).stream()
            .filter(identity -> identity.generation().equals("ALWAYS"))
            .map(
                identity ->
                    new SchemaObject(
                        SchemaObject.Type.DEFAULT,
                        table,
                        identity.column(),
                        identity.alter(dialect, table, "ALWAYS", ""),
                        identity.alter(dialect, table, "BY DEFAULT", "")))
            .toList(),
        catalog.triggers(table));
  }

  @Override
  public void drop(SchemaObject object) {
    if (exists(object)) {
      OracleDdl.run(connection, object.drop());
    }
  }

  @Override
  public void create(SchemaObject object) {
    if (!exists(object)) {
      OracleDdl.run(connection, object.create());
    }
  }

  @Override
  public void createUnchecked(SchemaObject key) {
    OracleDdl.run(
        connection,
        "ALTER TABLE "
            + dialect.qualified(key.table())
            + UNCHECKED
            + " CONSTRAINT "
            + dialect.quote(key.name()));
  }

  /**
   * Reports an ordinary default as missing, since it can safely be set again. Only an identity is
   * looked up.
   */
  @Override
  protected boolean exists(SchemaObject object) {
    String schema = object.table().schema();
    String table = object.table().name();
    String enabled =
        "SELECT 1 FROM all_constraints WHERE owner = ? AND table_name = ? AND status = 'ENABLED' AND ";
    return switch (object.type()) {
      case PRIMARY_KEY ->
          connection.text(enabled + "constraint_type = 'P'", schema, table).isPresent();
      case CONSTRAINT, FOREIGN_KEY, TRANSLATED_CHECK ->
          connection
              .text(enabled + "constraint_name = ?", schema, table, object.name())
              .isPresent();
      case INDEX ->
          connection
              .text(
                  "SELECT 1 FROM all_indexes WHERE table_owner = ? AND table_name = ? AND index_name = ?",
                  schema,
                  table,
                  object.name())
              .isPresent();
      case DEFAULT ->
          catalog.identities(object.table()).stream()
              .anyMatch(
                  identity ->
                      identity.column().equals(object.name())
                          && object
                              .create()
                              .contains("GENERATED " + identity.generation() + " AS IDENTITY"));
      case TRIGGER -> false;
    };
  }
}
