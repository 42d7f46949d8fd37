package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

final class SqlServerTables extends SqlTables {
  private final SqlServerSavepoints savepoints;

  SqlServerTables(SqlConnection connection, SqlServerSavepoints savepoints) {
    super(connection);
    this.savepoints = savepoints;
  }

  @Override
  public Optional<String> id(TableName table) {
    return connection.text("SELECT OBJECT_ID(?)", dialect.qualified(table));
  }

  @Override
  public boolean exists(TableName table) {
    return connection.text("SELECT OBJECT_ID(?)", dialect.qualified(table)).isPresent();
  }

  @Override
  public long count(TableName table) {
    return connection.number("SELECT COUNT_BIG(*) FROM " + dialect.qualified(table));
  }

  /**
   * Falls back to DELETE. TRUNCATE needs ALTER, and is refused if a foreign key, an indexed view,
   * replication or system versioning depends on the table. A refusal may roll back the transaction,
   * so earlier work is committed first.
   */
  @Override
  public void truncate(List<TableName> tables) {
    for (TableName table : tables) {
      connection.commit();
      try {
        connection.execute("TRUNCATE TABLE " + dialect.qualified(table));
      } catch (StoreException e) {
        if (e.kind() == StoreException.Kind.TRANSIENT) {
          throw e;
        }
        connection.rollback();
        deleteRows(table);
      }
    }
  }

  /**
   * Locks the whole table. With only row locks, a reader halfway through the old rows would
   * continue into the new ones.
   */
  @Override
  public void deleteRows(TableName table) {
    connection.execute("DELETE FROM " + dialect.qualified(table) + " WITH (TABLOCKX)");
  }

  @Override
  public void drop(TableName table) {
    savepoints.beforeDdl();
    super.drop(table);
  }

  @Override
  public void analyze(TableName table) {
    connection.execute("UPDATE STATISTICS " + dialect.qualified(table));
  }

  @Override
  public void advanceSequences(TableName table) {
    for (String statement : new SqlServerCounters(connection, table).advanceStatements()) {
      savepoints.beforeDdl();
      connection.execute(statement);
    }
  }

  @Override
  public void checkWritable(TableName table) {
    String name = dialect.qualified(table);
    SqlServerCatalog catalog = new SqlServerCatalog(connection);
    // Bulk copy needs SELECT too, because the driver queries the table for its columns.
    if (!catalog.hasPermission("INSERT", table) || !catalog.hasPermission("SELECT", table)) {
      throw StoreException.permanent("The account needs SELECT and INSERT on " + table + ".");
    }
    if (connection
            .text("SELECT 1 FROM sys.identity_columns WHERE object_id = OBJECT_ID(?)", name)
            .isPresent()
        && !catalog.hasPermission("ALTER", table)) {
      throw StoreException.permanent(
          "To keep the source's values in an identity column, the account needs ALTER on "
              + table
              + ".");
    }
    connection
        .text(
            "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND ignore_dup_key = 1",
            name)
        .ifPresent(
            index -> {
              throw StoreException.permanent(
                  "The table's index "
                      + index
                      + " has IGNORE_DUP_KEY, and would silently discard rows. Switch that option off.");
            });
    if (connection
        .text(
            "SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(?) AND is_memory_optimized = 1",
            name)
        .isPresent()) {
      throw StoreException.permanent(
          "The table is memory-optimized, so it cannot share a transaction's locks with the ledger.");
    }
  }
}
