package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class MySqlStaging extends SqlStaging {
  MySqlStaging(SqlConnection connection, MySqlTables tables) {
    super(connection, tables);
  }

  /**
   * Avoids CREATE TABLE AS, which copies defaults and which some servers refuse under replication.
   */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    createLike(staging, new MySqlCatalog(connection).describe(like), columns, " ENGINE=InnoDB");
  }

  @Override
  protected Optional<String> surrogateKey() {
    return SurrogateKey.ifRequired(connection);
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    return connection
        .texts(
            "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ? AND event_manipulation = 'DELETE'",
            table.name().schema(),
            table.name().name())
        .stream()
        .filter(
            trigger -> new MySqlFence(connection).firingTriggers(table.name()).contains(trigger))
        .findFirst()
        .map(SqlStaging::firesOnDelete);
  }

  /**
   * Detects delete triggers from the session's row counters, because the catalog hides triggers
   * from an account without the TRIGGER privilege.
   */
  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    long before = rowsChanged();
    long deleted = super.deleteWithin(target, filter);
    if (rowsChanged() - before > deleted
        && new MySqlCatalog(connection).triggers(target).isEmpty()) {
      throw StoreException.permanent(
          "Deleting the table's old rows fires a trigger that changes other rows, and the account cannot see that trigger. To let it fire, grant TRIGGER on the table and use --mode complete-atomic. To avoid it, use --sink-empty-first.");
    }
    return deleted;
  }

  private long rowsChanged() {
    return connection
        .query(
            "SHOW SESSION STATUS WHERE variable_name IN ('Handler_delete', 'Handler_update')",
            row -> row.getLong(2))
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    String assignments =
        columns.stream()
            .map(dialect::quote)
            .map(name -> "t." + name + " = s." + name)
            .collect(joining(", "));
    connection.execute(
        "UPDATE "
            + dialect.qualified(target)
            + " t JOIN "
            + dialect.qualified(staging)
            + " s ON "
            + dialect.matching("t", key, "s", key)
            + " SET "
            + assignments);
  }
}
