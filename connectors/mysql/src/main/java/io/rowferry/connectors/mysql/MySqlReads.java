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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the source in transactions that start {@code WITH CONSISTENT SNAPSHOT}. Several such
 * transactions see the same state only if no writer can commit while they start. An unchanged
 * binary log position would not prove that: InnoDB commits after the log is written, and a session
 * can write without logging.
 */
record MySqlReads(MySqlSource session, SqlConnection connection) implements ReadTransactions {
  private static final int TABLES_PER_STATEMENT = 50;

  /** A grant that allows a lock. Its group is the database, unless it is for the whole server. */
  private static final Pattern LOCKING_GRANT =
      Pattern.compile(
          "GRANT [^`]*\\b(?:ALL PRIVILEGES|LOCK TABLES|RELOAD|FLUSH_TABLES)\\b[^`]* ON (?:\\*|[`\"]?(.+?)[`\"]?)\\.\\* TO .*");

  /**
   * Lists the tables whose storage engine has no snapshots. System schemas are skipped, because
   * they hold no user data.
   */
  static final String WITHOUT_SNAPSHOTS =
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
  public boolean allowsManyReaders(SnapshotScope scope) {
    // Locks cannot pause a Galera cluster, whose applier threads do not wait for them.
    return mustStayLocked(scope).isEmpty()
        && !connection
            .query("SHOW VARIABLES LIKE 'wsrep_on'", row -> row.getString(2))
            .contains("ON")
        && connection.texts("SHOW GRANTS").stream().anyMatch(grant -> mayAllowPause(grant, scope));
  }

  /** In doubt this says yes, because {@link #pauseWriters} then finds out. */
  private static boolean mayAllowPause(String line, SnapshotScope scope) {
    Matcher grant = LOCKING_GRANT.matcher(line);
    if (!grant.matches()) {
      return false;
    }
    if (grant.group(1) == null) {
      return true;
    }
    String database = grant.group(1).replace("``", "`").replace("\\_", "_");
    return !scope.readsOthers()
        && (database.contains("%")
            || scope.tables().stream()
                .anyMatch(table -> database.equalsIgnoreCase(table.schema())));
  }

  @Override
  public boolean pauseWriters(SnapshotScope scope) {
    return pauseWriters(scope, false);
  }

  @Override
  public boolean pauseWritersCautiously(SnapshotScope scope) {
    return pauseWriters(scope, true);
  }

  private boolean pauseWriters(SnapshotScope scope, boolean cautious) {
    connection.discardOnClose();
    connection.rollback();
    // Wait only briefly, because new writers queue behind a waiting lock.
    connection.execute("SET lock_wait_timeout = 1");
    boolean lockable = !scope.readsOthers();
    if (lockable && scope.tables().size() == 1 && succeeds(lockTables(scope.tables()))) {
      return true;
    }
    BinlogPositions server = new BinlogPositions(connection);
    // Try the global lock first, because locking several tables one by one can deadlock with a
    // writer.
    return (!server.hasSlowStatement()
            && !(cautious && server.hasLastingQuery())
            && succeeds("FLUSH NO_WRITE_TO_BINLOG TABLES WITH READ LOCK"))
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
   * Takes a metadata lock on each table by selecting from it. The lock lasts until the transaction
   * ends. Without it, another table could be renamed into place and be read as of the snapshot,
   * when it may still have been empty.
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
    takeMetadataLocks(connection, scope.tables());
  }

  static void takeMetadataLocks(SqlConnection connection, List<TableName> tables) {
    List<String> selects =
        tables.stream()
            .distinct()
            .map(table -> "SELECT 1 FROM " + connection.dialect().qualified(table) + " WHERE 1 = 0")
            .toList();
    for (int first = 0; first < selects.size(); first += TABLES_PER_STATEMENT) {
      connection.execute(
          String.join(
              " UNION ALL ",
              selects.subList(first, Math.min(first + TABLES_PER_STATEMENT, selects.size()))));
    }
  }

  @Override
  public void checkAlive() {
    connection.execute("SELECT 1");
  }

  private Optional<TableName> mustStayLocked(SnapshotScope scope) {
    return scope.readsOthers() ? Optional.empty() : withoutSnapshots(scope).stream().findFirst();
  }

  /**
   * Returns the scope's tables that have no snapshots. If the scope may read other tables too,
   * returns all such tables on the server.
   */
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
