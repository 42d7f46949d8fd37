package io.rowferry.connectors.mysql;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a table can safely be replaced by its shadow table with RENAME TABLE. Views and
 * grants refer to the name, so they survive the swap. The catalog hides objects that the account
 * has no privilege on, so the privileges are checked before an empty answer is trusted.
 */
final class MySqlSwapChecks {
  private static final int MAX_POLLS = 8;
  private static final Pattern GRANT =
      Pattern.compile("GRANT (.+?) ON (?:\\*|`((?:[^`]|``)++)`)\\.\\* TO .*", Pattern.DOTALL);
  private static final Pattern CHECK = Pattern.compile("\n  CONSTRAINT `((?:[^`]|``)++)` CHECK ");
  private static final Pattern PLAIN_ENGINE =
      Pattern.compile("\n\\)[^\n]* ENGINE=(InnoDB|MyISAM|Aria|MEMORY|CSV|ARCHIVE)\\b");
  private static final Pattern NOT_COPIED =
      Pattern.compile(" (DATA|INDEX) DIRECTORY ?=| WITH SYSTEM VERSIONING");

  private final SqlConnection connection;
  private @Nullable List<ForeignKey> keys;

  MySqlSwapChecks(SqlConnection connection) {
    this.connection = connection;
  }

  Optional<String> obstacle(Table table) {
    TableName name = table.name();
    if (!hasPrivileges(name.schema(), "ALTER", "CREATE", "DROP", "INSERT", "TRIGGER")) {
      return Optional.of(
          "the account lacks ALTER, CREATE, DROP, INSERT or TRIGGER on its database");
    }
    if (!new MySqlCatalog(connection).triggers(name).isEmpty()) {
      return Optional.of("it has triggers");
    }
    String created = showCreate(name);
    if (!PLAIN_ENGINE.matcher(created).find() || NOT_COPIED.matcher(created).find()) {
      return Optional.of("CREATE TABLE LIKE cannot copy its storage");
    }
    Matcher check = CHECK.matcher(created);
    while (ServerFlavor.of(connection).equals(ServerFlavor.MYSQL) && check.find()) {
      // A check's name is unique in the database, and only a generated name changes when its table
      // is renamed.
      if (!check.group(1).matches(Pattern.quote(name.name()) + "_chk_\\d+")) {
        return Optional.of("its check " + check.group(1) + " would lose its name");
      }
    }
    return table.storage() == Table.Storage.NO_TRANSACTIONS
        ? Optional.empty()
        : innoDbObstacle(name);
  }

  private Optional<String> innoDbObstacle(TableName name) {
    if (keys == null) {
      keys = new MySqlCatalog(connection).foreignKeys("");
    }
    if (keys.stream().anyMatch(key -> key.table().equals(name) || key.parent().equals(name))) {
      return Optional.of("it has a foreign key, or is the parent of one");
    }
    if (!hasPrivileges(null, "PROCESS", "REFERENCES")) {
      return Optional.of(
          "without PROCESS and REFERENCES on *.*, the account cannot see all its readers and foreign keys");
    }
    return connection.query("SHOW PROCESSLIST", row -> row.getString("Command")).stream()
            .anyMatch(command -> command.startsWith("Binlog Dump"))
        ? Optional.of("the server has a replica, whose readers cannot be seen from here")
        : Optional.empty();
  }

  /** Whether the two tables differ only in their names and AUTO_INCREMENT values. */
  boolean haveSameDefinition(TableName table, TableName shadow) {
    return comparable(showCreate(shadow))
        .replace(shadow.name(), table.name().replace("`", "``"))
        .equals(comparable(showCreate(table)));
  }

  /**
   * Waits up to a second for the transactions that may hold a snapshot from before the end of the
   * load, and returns whether they all ended. After a swap, such a snapshot would read the shadow
   * table and see only some of its rows, or none.
   */
  boolean awaitOlderSnapshots(String runId) {
    Set<String> older = null;
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      Optional<List<String>> open = openTransactions(runId);
      if (open.isPresent()) {
        older = older == null ? new HashSet<>(open.get()) : older;
        older.retainAll(open.get());
        if (older.isEmpty()) {
          return true;
        }
      }
      connection.execute("DO sleep(0.125)");
    }
    return false;
  }

  /**
   * Returns empty if InnoDB gave no list, or answered from its cache, which it refreshes only after
   * 0.1 seconds without a reader. A fresh answer shows this statement as the current transaction's
   * query.
   */
  private Optional<List<String>> openTransactions(String runId) {
    String mark = UUID.randomUUID().toString();
    List<String> rows =
        InnoDbTransactions.query(
                connection,
                """
            SELECT IF(trx_mysql_thread_id = connection_id(), IF(locate('%s', trx_query), 'new', NULL), concat(trx_mysql_thread_id, ' ', trx_started))
            FROM information_schema.innodb_trx WHERE trx_mysql_thread_id = connection_id() OR trx_mysql_thread_id <> 0
              AND trx_isolation_level IN ('REPEATABLE READ', 'SERIALIZABLE')
              AND is_used_lock(sha2(concat('reader ', %s, trx_mysql_thread_id), 224)) IS NULL"""
                    .formatted(mark, connection.dialect().literal(runId)),
                row -> Optional.ofNullable(row.getString(1)))
            .orElse(List.of())
            .stream()
            .flatMap(Optional::stream)
            .toList();
    return rows.contains("new")
        ? Optional.of(rows.stream().filter(row -> !row.equals("new")).toList())
        : Optional.empty();
  }

  /**
   * Whether the account has these privileges on the whole database, or globally if {@code database}
   * is null.
   */
  private boolean hasPrivileges(@Nullable String database, String... privileges) {
    Set<String> held = new HashSet<>();
    for (String line : connection.texts("SHOW GRANTS")) {
      if (line.startsWith("REVOKE ")) {
        return false;
      }
      Matcher grant = GRANT.matcher(line);
      if (grant.matches()
          && (grant.group(2) == null
              || grant.group(2).replace("``", "`").replace("\\_", "_").equals(database))) {
        held.addAll(List.of(grant.group(1).split(", ?")));
      }
    }
    return held.contains("ALL PRIVILEGES") || held.containsAll(List.of(privileges));
  }

  private String showCreate(TableName table) {
    return connection
        .query(
            "SHOW CREATE TABLE " + connection.dialect().qualified(table), row -> row.getString(2))
        .get(0);
  }

  /**
   * Removes differences that do not matter: the AUTO_INCREMENT value, and a character set that the
   * collation implies. The server prints the latter for some copies of a column only.
   */
  private static String comparable(String created) {
    return created
        .replaceFirst("(\n\\)[^\n]*?) AUTO_INCREMENT=\\d+", "$1")
        .replaceAll(" CHARACTER SET \\w+(?= COLLATE )", "");
  }
}
