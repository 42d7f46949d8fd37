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
 * Swaps with one RENAME TABLE, which is atomic but commits by itself, before the ledger can record
 * it. So the old table is not dropped but renamed, and stays until the ledger has the record.
 * Whoever repeats the step or winds the run up looks for that table first: if it is there, the swap
 * has happened and only the record is missing; if not, nothing has happened.
 */
final class MySqlShadowTables implements ShadowTables {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  private final SqlConnection link;
  private final SqlDialect dialect;
  private final MySqlTables tables;
  private final MySqlSwapChecks checks;

  MySqlShadowTables(SqlConnection link, MySqlTables tables) {
    this.link = link;
    this.dialect = link.dialect();
    this.tables = tables;
    this.checks = new MySqlSwapChecks(link);
  }

  @Override
  public Optional<String> whyNotSwappable(Table table) {
    return checks.obstacle(table);
  }

  @Override
  public void create(Pair pair, List<String> withoutIndexes) {
    String twin = dialect.qualified(pair.shadow());
    tables.drop(pair.shadow());
    link.execute("CREATE TABLE " + twin + " LIKE " + dialect.qualified(pair.table()));
    new MySqlCatalog(link)
        .describe(pair.shadow()).indexes().stream()
            .filter(index -> withoutIndexes.contains(index.name()))
            .forEach(
                index ->
                    link.execute(
                        "ALTER TABLE " + twin + " DROP KEY " + dialect.quote(index.name())));
    catchUp(pair);
  }

  @Override
  public boolean swap(String runId, List<Pair> pairs) {
    List<Table> described =
        pairs.stream().map(pair -> new MySqlCatalog(link).describe(pair.table())).toList();
    boolean transactional =
        described.stream().allMatch(table -> table.storage() != Table.Storage.NO_TRANSACTIONS);
    if (transactional && !checks.outlastOlderSnapshots(runId)) {
      return false;
    }
    if (described.stream().anyMatch(table -> checks.obstacle(table).isPresent())
        || !pairs.stream().allMatch(pair -> checks.areAlike(pair.table(), pair.shadow()))) {
      return false;
    }
    pairs.forEach(this::catchUp);
    long patience = link.number("SELECT @@lock_wait_timeout");
    // Readers queue behind a rename that waits, and InnoDB's rows can be moved instead.
    link.execute("SET lock_wait_timeout = " + (transactional ? 1 : patience));
    try {
      link.execute("RENAME TABLE " + pairs.stream().map(this::renames).collect(joining(", ")));
      return true;
    } catch (StoreException e) {
      if (transactional && MySqlDialect.hasCode(e, LOCK_WAIT_TIMEOUT)) {
        return false;
      }
      throw e;
    } finally {
      link.reset("SET lock_wait_timeout = " + patience);
    }
  }

  @Override
  public boolean swapCommits() {
    return true;
  }

  @Override
  public Optional<TableName> displaced(TableName twin) {
    return Optional.of(oldTable(twin)).filter(tables::exists);
  }

  @Override
  public void drop(TableName twin) {
    tables.drop(twin);
    tables.drop(oldTable(twin));
  }

  private String renames(Pair pair) {
    return "%1$s TO %2$s, %3$s TO %1$s"
        .formatted(
            dialect.qualified(pair.table()),
            dialect.qualified(oldTable(pair.shadow())),
            dialect.qualified(pair.shadow()));
  }

  /** The twin never hands out a key that the table has. */
  private void catchUp(Pair pair) {
    BigInteger next = nextKey(pair.table());
    if (next.compareTo(nextKey(pair.shadow())) > 0) {
      link.execute("ALTER TABLE " + dialect.qualified(pair.shadow()) + " AUTO_INCREMENT = " + next);
    }
  }

  private BigInteger nextKey(TableName table) {
    return link.text(
            "SELECT auto_increment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            table.schema(),
            table.name())
        .map(BigInteger::new)
        .orElse(BigInteger.ONE);
  }

  private static TableName oldTable(TableName twin) {
    return new TableName(twin.schema(), twin.name() + "_old");
  }
}
