package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Transactions that start {@code WITH CONSISTENT SNAPSHOT}. Several see the same instant only if
 * they all start while no writer can commit. An unchanged position in the binary log would not
 * prove that: InnoDB commits after the log is written, and a session can write without logging.
 */
record MySqlReads(MySqlSource session, SqlConnection connection) implements ReadTransactions {
  private static final int HELD_AT_ONCE = 50;

  /** Rows of the server's own schemas are not users' data. */
  private static final String WITHOUT_SNAPSHOTS =
      "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'"
          + " AND engine NOT IN ('InnoDB', 'ROCKSDB') AND table_schema NOT IN ('mysql', 'sys', 'performance_schema')";

  @Override
  public Optional<String> obstacle(SnapshotScope scope, List<Selection> selections) {
    if (scope.readsOthers()) {
      return withoutSnapshots(scope).stream()
          .filter(
              table -> selections.stream().anyMatch(selection -> session.mayRead(selection, table)))
          .findFirst()
          .map(
              table ->
                  "The storage engine of "
                      + table
                      + " has no snapshots, and a view or a query cannot be locked instead.");
    }
    return withoutSnapshots(scope).stream()
        .findFirst()
        .filter(table -> !mayLock(table))
        .map(
            table ->
                "The storage engine of "
                    + table
                    + " has no snapshots, and the account lacks LOCK TABLES.");
  }

  @Override
  public Optional<String> blocksWriters(SnapshotScope scope) {
    return mustStayLocked(scope)
        .map(
            table ->
                "The storage engine of "
                    + table
                    + " has no snapshots, so the job's tables are locked.");
  }

  @Override
  public boolean allowsManyReaders() {
    return true;
  }

  @Override
  public boolean pauseWriters(SnapshotScope scope) {
    // Galera's appliers do not wait for locks.
    if (mustStayLocked(scope).isPresent()
        || connection
            .query("SHOW VARIABLES LIKE 'wsrep_on'", row -> row.getString(2))
            .contains("ON")) {
      return false;
    }
    connection.discardOnClose();
    connection.rollback();
    // New writers queue behind a lock that is waited for.
    connection.execute("SET lock_wait_timeout = 1");
    boolean lockable = !scope.readsOthers();
    if (lockable && scope.tables().size() == 1 && succeeds(lockTables(scope.tables()))) {
      return true;
    }
    // Locking several tables one by one can deadlock with a writer, so the global lock comes first.
    return (!hasSlowStatement() && succeeds("FLUSH NO_WRITE_TO_BINLOG TABLES WITH READ LOCK"))
        || (lockable && scope.tables().size() > 1 && succeeds(lockTables(scope.tables())));
  }

  @Override
  public void begin(SnapshotScope scope) {
    if (mustStayLocked(scope).isPresent()) {
      connection.discardOnClose();
      connection.execute(lockTables(scope.tables()));
    } else {
      beginWhilePaused(scope);
    }
  }

  @Override
  public void beginWhilePaused(SnapshotScope scope) {
    connection.discardOnClose();
    connection.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  }

  /**
   * A table that is renamed into place would be read as it was at the snapshot, perhaps still
   * empty. A statement that names a table holds its metadata lock until the transaction ends.
   */
  @Override
  public void holdTables(SnapshotScope scope, List<Selection> selections) {
    if (scope.readsOthers()) {
      selections.forEach(
          selection ->
              connection.execute(
                  "SELECT "
                      + requireNonNullElse(selection.projection(), "1")
                      + "\nFROM "
                      + session.rows(selection, "1 = 0")));
      return;
    }
    List<String> selects =
        scope.tables().stream()
            .distinct()
            .map(table -> "SELECT 1 FROM " + connection.dialect().qualified(table) + " WHERE 1 = 0")
            .toList();
    for (int first = 0; first < selects.size(); first += HELD_AT_ONCE) {
      connection.execute(
          String.join(
              " UNION ALL ",
              selects.subList(first, Math.min(first + HELD_AT_ONCE, selects.size()))));
    }
  }

  @Override
  public void checkAlive() {
    connection.execute("SELECT 1");
  }

  private Optional<TableName> mustStayLocked(SnapshotScope scope) {
    return scope.readsOthers() ? Optional.empty() : withoutSnapshots(scope).stream().findFirst();
  }

  /** Among the scope's own tables, unless it reads others too. */
  private List<TableName> withoutSnapshots(SnapshotScope scope) {
    SqlConnection.RowMapper<TableName> name =
        row -> new TableName(row.getString(1), row.getString(2));
    if (scope.readsOthers()) {
      return connection.query(WITHOUT_SNAPSHOTS, name);
    }
    return scope.tables().stream()
        .map(TableName::schema)
        .distinct()
        .flatMap(
            schema ->
                connection
                    .query(WITHOUT_SNAPSHOTS + " AND table_schema = ?", name, schema)
                    .stream())
        .filter(scope.tables()::contains)
        .toList();
  }

  private boolean mayLock(TableName table) {
    try {
      connection.execute(lockTables(List.of(table)));
      connection.execute("UNLOCK TABLES");
      return true;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return false;
    }
  }

  /**
   * A flush that waits for a statement holds up the readers of its table, even after a time-out.
   */
  private boolean hasSlowStatement() {
    return connection
        .query(
            "SHOW PROCESSLIST",
            row ->
                List.of("Query", "Execute").contains(row.getString("Command"))
                    && row.getLong("Time") > 1)
        .contains(true);
  }

  private String lockTables(List<TableName> tables) {
    return tables.stream()
        .distinct()
        .map(table -> connection.dialect().qualified(table) + " READ")
        .collect(joining(", ", "LOCK TABLES ", ""));
  }

  private boolean succeeds(String lock) {
    try {
      connection.execute(lock);
      return true;
    } catch (StoreException deniedOrBusy) {
      return false;
    }
  }
}
