package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlConstraints;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Switches off SQL Server's triggers, indexes and foreign keys for a load. Triggers and indexes are
 * disabled, which preserves their settings. A foreign key is dropped, because even a disabled one
 * prevents TRUNCATE.
 */
final class SqlServerConstraints extends SqlConstraints {
  private final SqlServerSavepoints savepoints;
  private final SqlServerCatalog catalog;

  SqlServerConstraints(SqlConnection connection, SqlServerSavepoints savepoints) {
    super(connection);
    this.savepoints = savepoints;
    this.catalog = new SqlServerCatalog(connection);
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return catalog.foreignKeys("");
  }

  @Override
  public boolean enforcesKeys() {
    return true;
  }

  @Override
  public boolean checksNewKeys() {
    return true;
  }

  @Override
  public Optional<SchemaObject> obstacle(ForeignKey key) {
    require("ALTER", key.table(), "foreign key " + key.name());
    require("REFERENCES", key.parent(), "foreign key " + key.name());
    return Optional.of(new SqlServerDdlGenerator(connection).foreignKey(key));
  }

  /** A disabled index loses its compression setting, so the rebuild states it again. */
  @Override
  public List<SchemaObject> secondaryIndexes(Table table) {
    List<SchemaObject> indexes = new ArrayList<>();
    for (StoredIndex index : StoredIndex.of(connection, table.name())) {
      if (index.kind().equals("NONCLUSTERED") && !index.unique() && !index.disabled()) {
        require("ALTER", table.name(), "index " + index.name());
        String alter =
            "ALTER INDEX " + dialect.quote(index.name()) + " ON " + dialect.qualified(table.name());
        indexes.add(
            new SchemaObject(
                SchemaObject.Type.INDEX,
                table.name(),
                index.name(),
                alter + " REBUILD" + index.options(),
                alter + " DISABLE"));
      }
    }
    return indexes;
  }

  @Override
  public Triggers triggers(TableName table) {
    List<String> names = catalog.enabledTriggers(table);
    if (names.isEmpty() || !catalog.hasPermission("ALTER", table)) {
      return new Triggers(List.of(), names);
    }
    String alter = "ALTER TABLE " + dialect.qualified(table);
    List<SchemaObject> triggers = new ArrayList<>();
    for (String name : names) {
      String trigger = " TRIGGER " + dialect.quote(name);
      triggers.add(
          new SchemaObject(
              SchemaObject.Type.TRIGGER,
              table,
              name,
              alter + " ENABLE" + trigger,
              alter + " DISABLE" + trigger));
    }
    return new Triggers(triggers, List.of());
  }

  @Override
  public void create(SchemaObject object) {
    if (!exists(object)) {
      savepoints.beforeDdl();
      connection.execute(object.create());
    }
  }

  @Override
  public void createUnchecked(SchemaObject key) {
    String alter = "ALTER TABLE " + dialect.qualified(key.table());
    if (!exists(key)) {
      connection.execute(key.create().replace(alter + " WITH CHECK ", alter + " WITH NOCHECK "));
    }
  }

  @Override
  protected boolean exists(SchemaObject object) {
    String table = dialect.qualified(object.table());
    return (switch (object.type()) {
          case PRIMARY_KEY ->
              connection.text(
                  "SELECT 1 FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND is_primary_key = 1",
                  table);
          case INDEX ->
              connection.text(
                  "SELECT 1 FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND name = ? AND is_disabled = 0",
                  table,
                  object.name());
          case TRIGGER ->
              connection.text(
                  "SELECT 1 FROM sys.triggers WHERE parent_id = OBJECT_ID(?) AND name = ? AND is_disabled = 0",
                  table,
                  object.name());
          case FOREIGN_KEY, CONSTRAINT, DEFAULT, TRANSLATED_CHECK ->
              connection.text(
                  "SELECT 1 FROM sys.objects WHERE parent_object_id = OBJECT_ID(?) AND name = ?",
                  table,
                  object.name());
        })
        .isPresent();
  }

  private void require(String permission, TableName table, String what) {
    if (!catalog.hasPermission(permission, table)) {
      throw StoreException.permanent(
          "The load must temporarily drop or disable "
              + what
              + ", for which the account needs "
              + permission
              + " on "
              + table
              + ".");
    }
  }
}
