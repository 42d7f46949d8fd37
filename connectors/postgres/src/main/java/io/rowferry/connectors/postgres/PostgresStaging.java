package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

final class PostgresStaging extends SqlStaging {
  private static final String WITHOUT_REPLICA_IDENTITY =
      """
      SELECT c.oid::regclass::text, CASE c.relreplident WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END FROM pg_class c
      WHERE c.oid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass)) AND c.relkind = 'r'
        AND (c.relreplident = 'n' OR c.relreplident = 'd' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indimmediate))
        AND EXISTS (SELECT FROM pg_publication p JOIN pg_publication_tables t USING (pubname) WHERE p.pubdelete
          AND (t.schemaname, t.tablename) IN (SELECT n.nspname, a.relname FROM pg_class a JOIN pg_namespace n ON n.oid = a.relnamespace
            WHERE a.oid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_ancestors(c.oid))))
      """;

  private static final String ON_DELETE =
      """
      WITH firing AS (SELECT ARRAY['A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END]::"char"[] AS modes)
      SELECT tgname FROM pg_trigger, firing WHERE NOT tgisinternal AND tgtype & 8 <> 0 AND tgenabled = ANY (modes)
        AND tgrelid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
      UNION ALL SELECT rulename FROM pg_rewrite, firing WHERE ev_type = '4' AND ev_enabled = ANY (modes) AND ev_class = ?::regclass
      """;

  PostgresStaging(SqlConnection connection, PostgresTables tables) {
    super(connection, tables);
  }

  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    tables.drop(staging);
    String name = dialect.qualified(staging);
    connection.execute(
        "CREATE UNLOGGED TABLE "
            + name
            + " AS SELECT "
            + dialect.list(columns)
            + " FROM "
            + dialect.qualified(like)
            + " WHERE false");
    for (NativeParts.Clause check :
        checks(new PostgresCatalog(connection).describe(like), columns)) {
      connection.execute(
          "ALTER TABLE "
              + name
              + " ADD CONSTRAINT "
              + dialect.quote(check.name())
              + " "
              + check.sql());
    }
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    String name = dialect.qualified(table.name());
    return connection.texts(ON_DELETE, name, name, name).stream()
        .filter(trigger -> !trigger.startsWith(WriteFence.PREFIX))
        .findFirst()
        .map(SqlStaging::firesOnDelete);
  }

  /**
   * Counts the rows afterwards, because an enabled trigger or rule can discard a row without an
   * error.
   */
  @Override
  protected void insertAll(TableName target, TableName staging, List<String> columns) {
    long kept = connection.execute(insertFrom(target, staging, columns));
    if (hasEnabledTriggers(target) && kept != tables.count(staging)) {
      throw discarded();
    }
  }

  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    super.merge(target, staging, columns, key);
    if (hasEnabledTriggers(target)
        && countStaged(/* target= */ staging, /* staging= */ target, key)
            != tables.count(staging)) {
      throw discarded();
    }
  }

  private boolean hasEnabledTriggers(TableName table) {
    return !new PostgresConstraints(connection).triggers(table).firing().isEmpty();
  }

  private static StoreException discarded() {
    return StoreException.permanent(
        "A trigger or a rule discarded some of the new rows. Disable it, or let the account set session_replication_role.");
  }

  @Override
  protected String insertPrefix(TableName target, List<String> columns) {
    return super.insertPrefix(target, columns) + " OVERRIDING SYSTEM VALUE";
  }

  /**
   * Skips unchanged rows, to write less WAL. Rows are compared as text, because json has no
   * equality operator and because 5.10 equals 5.1.
   */
  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    tables.analyze(staging);
    List<String> fixed =
        connection.texts(
            "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attidentity = 'a'",
            dialect.qualified(target));
    List<String> changing =
        columns.stream()
            .filter(
                column ->
                    !fixed.contains(column)
                        || (!key.contains(column) && differs(target, staging, column, key)))
            .toList();
    if (!changing.isEmpty()) {
      connection.execute(
          updateFrom(target, staging, changing, key)
              + " AND "
              + asText("t", changing)
              + " <> "
              + asText("s", changing));
    }
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    tables.analyze(keys);
    return super.deleteAbsent(target, keys, key, filter);
  }

  /**
   * PostgreSQL refuses to delete from a published table that has no replica identity. Such a table
   * is set to REPLICA IDENTITY FULL for this statement only.
   */
  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    String name = dialect.qualified(target);
    List<Map.Entry<String, String>> withoutIdentity =
        connection.query(
            WITHOUT_REPLICA_IDENTITY,
            row -> Map.entry(row.getString(1), row.getString(2)),
            name,
            name);
    withoutIdentity.forEach(table -> setReplicaIdentity(table.getKey(), "FULL"));
    long deleted = super.deleteWithin(target, filter);
    withoutIdentity.forEach(table -> setReplicaIdentity(table.getKey(), table.getValue()));
    return deleted;
  }

  private void setReplicaIdentity(String table, String identity) {
    connection.execute("ALTER TABLE " + table + " REPLICA IDENTITY " + identity);
  }

  /**
   * Whether any staged row changes the column. PostgreSQL refuses to update a GENERATED ALWAYS
   * identity column, even to its current value, so it is omitted unless it changes.
   */
  private boolean differs(TableName target, TableName staging, String column, List<String> key) {
    return connection
        .queryFirstRow(
            "SELECT 1 FROM %1$s t JOIN %2$s s ON %3$s WHERE t.%4$s <> s.%4$s"
                .formatted(
                    tables.ownRows(target),
                    dialect.qualified(staging),
                    dialect.matching("t", key, "s", key),
                    dialect.quote(column)))
        .isPresent();
  }

  private String asText(String alias, List<String> columns) {
    return columns.stream()
        .map(column -> alias + "." + dialect.quote(column))
        .collect(joining(", ", "ROW(", ")::text"));
  }
}
