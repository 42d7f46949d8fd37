package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/**
 * Replaces a table with its loaded shadow table in one RENAME TABLE.
 *
 * <p>That statement is atomic, but it commits before the ledger can record the swap. The old table
 * is therefore renamed, and is dropped only after the ledger has the record. A retry or a cleanup
 * first looks for the old table. If it exists, the swap happened and only the record is missing.
 * Otherwise nothing has changed.
 */
final class MySqlShadowTables implements ShadowTables {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  private final SqlConnection connection;
  private final SqlDialect dialect;
  private final MySqlTables tables;
  private final MySqlSwapChecks checks;

  MySqlShadowTables(SqlConnection connection, MySqlTables tables) {
    this.connection = connection;
    this.dialect = connection.dialect();
    this.tables = tables;
    this.checks = new MySqlSwapChecks(connection);
  }

  @Override
  public Optional<String> whyNotSwappable(Table table) {
    return checks.obstacle(table);
  }

  @Override
  public void create(Pair pair, List<String> withoutIndexes) {
    String shadow = dialect.qualified(pair.shadow());
    tables.drop(pair.shadow());
    connection.execute("CREATE TABLE " + shadow + " LIKE " + dialect.qualified(pair.table()));
    new MySqlCatalog(connection)
        .describe(pair.shadow()).indexes().stream()
            .filter(index -> withoutIndexes.contains(index.name()))
            .forEach(
                index ->
                    connection.execute(
                        "ALTER TABLE " + shadow + " DROP KEY " + dialect.quote(index.name())));
    advanceAutoIncrement(pair);
  }

  @Override
  public boolean swap(String runId, List<Pair> pairs) {
    List<Table> described =
        pairs.stream().map(pair -> new MySqlCatalog(connection).describe(pair.table())).toList();
    boolean transactional =
        described.stream().allMatch(table -> table.storage() != Table.Storage.NO_TRANSACTIONS);
    if (transactional && !checks.awaitOlderSnapshots(runId)) {
      return false;
    }
    if (described.stream().anyMatch(table -> checks.obstacle(table).isPresent())
        || !pairs.stream()
            .allMatch(pair -> checks.haveSameDefinition(pair.table(), pair.shadow()))) {
      return false;
    }
    pairs.forEach(this::advanceAutoIncrement);
    long previousTimeout = connection.number("SELECT @@lock_wait_timeout");
    // Readers queue behind a waiting rename. For InnoDB, give up quickly and move the rows instead.
    connection.execute("SET lock_wait_timeout = " + (transactional ? 1 : previousTimeout));
    try {
      connection.execute(
          "RENAME TABLE " + pairs.stream().map(this::renames).collect(joining(", ")));
      return true;
    } catch (StoreException e) {
      if (transactional && SqlDialect.hasCode(e, LOCK_WAIT_TIMEOUT)) {
        return false;
      }
      throw e;
    } finally {
      connection.reset("SET lock_wait_timeout = " + previousTimeout);
    }
  }

  @Override
  public boolean swapCommits() {
    return true;
  }

  @Override
  public Optional<TableName> displaced(TableName shadow) {
    return Optional.of(oldTable(shadow)).filter(tables::exists);
  }

  @Override
  public void drop(TableName shadow) {
    tables.drop(shadow);
    tables.drop(oldTable(shadow));
  }

  private String renames(Pair pair) {
    return "%1$s TO %2$s, %3$s TO %1$s"
        .formatted(
            dialect.qualified(pair.table()),
            dialect.qualified(oldTable(pair.shadow())),
            dialect.qualified(pair.shadow()));
  }

  /**
   * Advances the shadow table's AUTO_INCREMENT so that it never repeats a key that the original has
   * generated.
   */
  private void advanceAutoIncrement(Pair pair) {
    BigInteger next = nextKey(pair.table());
    if (next.compareTo(nextKey(pair.shadow())) > 0) {
      connection.execute(
          "ALTER TABLE " + dialect.qualified(pair.shadow()) + " AUTO_INCREMENT = " + next);
    }
  }

  private BigInteger nextKey(TableName table) {
    return connection
        .text(
            "SELECT auto_increment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            table.schema(),
            table.name())
        .map(BigInteger::new)
        .orElse(BigInteger.ONE);
  }

  private static TableName oldTable(TableName shadow) {
    return new TableName(shadow.schema(), shadow.name() + "_old");
  }
}
