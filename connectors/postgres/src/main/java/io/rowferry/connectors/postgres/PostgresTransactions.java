package io.rowferry.connectors.postgres;

import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Lists open transactions from pg_locks. That view shows all of them to any account, including
 * those that have not written yet.
 */
final class PostgresTransactions implements OpenTransactions {
  /**
   * Excludes autovacuum, which has no user, and Rowferry's readers, which never get a transaction
   * id.
   */
  private static final String RUNNING =
      """
      SELECT l.virtualxid, l.pid FROM pg_locks l
      WHERE l.locktype = 'virtualxid' AND l.virtualxid = l.virtualtransaction AND l.pid <> pg_backend_pid()
        AND NOT EXISTS (SELECT FROM pg_stat_activity a WHERE a.pid = l.pid
                        AND (a.datname <> current_database() OR a.usesysid IS NULL OR (a.application_name = 'rowferry' AND a.backend_xid IS NULL)))
      """;

  private static final String PREPARED =
      "SELECT transaction::text, gid FROM pg_prepared_xacts WHERE database = current_database()";

  private static final String SERVER =
      """
      SELECT CASE WHEN pg_is_in_recovery() THEN 'the source is a standby, which does not show its primary''s open transactions'
                  WHEN NOT (has_table_privilege('pg_locks', 'SELECT') AND has_table_privilege('pg_stat_activity', 'SELECT') AND has_table_privilege('pg_prepared_xacts', 'SELECT'))
                  THEN 'the account may not read pg_locks, pg_stat_activity and pg_prepared_xacts' END
      """;

  /** Finds relations whose values are generated outside the local transaction that writes them. */
  private static final String RELATIONS =
      """
      SELECT relname, CASE relkind WHEN 'f' THEN 'is a foreign table' WHEN 'm' THEN 'is a materialized view' ELSE 'is written by a subscription' END
      FROM pg_class WHERE relkind IN ('f', 'm') OR oid IN (SELECT srrelid FROM pg_subscription_rel)
      UNION ALL
      SELECT c.relname, 'takes ' || a.attname || ' from a sequence with a CACHE, whose numbers each session hands out in its own time'
      FROM pg_sequence s JOIN LATERAL (
        SELECT refobjid, refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.seqrelid AND refclassid = 'pg_class'::regclass
        UNION SELECT d.adrelid, d.adnum FROM pg_depend p JOIN pg_attrdef d ON d.oid = p.objid
              WHERE p.classid = 'pg_attrdef'::regclass AND p.refclassid = 'pg_class'::regclass AND p.refobjid = s.seqrelid) u ON true
      JOIN pg_attribute a ON a.attrelid = u.refobjid AND a.attnum = u.refobjsubid JOIN pg_class c ON c.oid = a.attrelid
      WHERE s.seqcache > 1 AND (a.attname = ? OR ?)
      """;

  private final SqlConnection connection;
  private final Function<Selection, String> plan;

  PostgresTransactions(SqlConnection connection, Function<Selection, String> plan) {
    this.connection = connection;
    this.plan = plan;
  }

  @Override
  public Optional<String> hiddenWriters(Selection selection, Column column) {
    return connection.text(SERVER).or(() -> hiddenByRelation(selection, column));
  }

  /**
   * Lists prepared transactions last, so that one that is prepared between the two queries is not
   * missed.
   */
  @Override
  public Optional<List<Transaction>> list() {
    connection.execute("SELECT pg_stat_clear_snapshot()");
    List<Transaction> open =
        new ArrayList<>(
            connection.query(
                RUNNING,
                row -> new Transaction(row.getString(1), false, "process " + row.getInt(2))));
    open.addAll(
        connection.query(
            PREPARED,
            row ->
                new Transaction(
                    row.getString(1), true, "prepared transaction " + row.getString(2))));
    return Optional.of(open);
  }

  /**
   * A view or query may rename a column that a sequence fills, so there every cached sequence
   * counts for an integer column.
   */
  private Optional<String> hiddenByRelation(Selection selection, Column column) {
    List<Map.Entry<String, String>> relations =
        connection.query(
            RELATIONS,
            row -> Map.entry(row.getString(1), row.getString(2)),
            column.name(),
            column.type().kind() == Kind.INTEGER && isDerived(selection));
    if (relations.isEmpty()) {
      return Optional.empty();
    }
    String read = plan.apply(selection);
    return relations.stream()
        .filter(relation -> SqlText.mentions(read, relation.getKey()))
        .map(relation -> relation.getKey() + " " + relation.getValue())
        .findFirst();
  }

  private boolean isDerived(Selection selection) {
    return selection.query() != null
        || connection
            .text(
                "SELECT 1 FROM pg_class WHERE oid = ?::regclass AND relkind = 'v'",
                connection.dialect().qualified(selection.table()))
            .isPresent();
  }
}
