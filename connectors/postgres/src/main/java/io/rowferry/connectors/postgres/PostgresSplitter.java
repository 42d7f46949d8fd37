package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.KeyRanges;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits PostgreSQL tables without scanning large ones. Sizes come from the planner, and bounds
 * from a sample of pages.
 */
final class PostgresSplitter extends SqlSplitter {
  private static final long SMALL_PAGES = 1000;
  private static final double SAMPLED_ROWS_EACH = 2000;
  private static final Pattern PLANNED = Pattern.compile("rows=(\\d+) width=(\\d+)");
  private static final Pattern CALL = Pattern.compile("(?:\"((?:[^\"]|\"\")++)\"|([\\w$]++))\\(");

  /**
   * Finds volatile functions and user-defined stable ones. A stable function may read the clock,
   * which advances between chunks.
   */
  private static final String VOLATILE_FUNCTIONS =
      "SELECT 1 FROM pg_proc WHERE proname = ANY (?::text[]) AND (provolatile = 'v' OR (provolatile = 's' AND pronamespace <> 'pg_catalog'::regnamespace))";

  /** The subqueries hide the parameters from the planner, so that one plan serves all tables. */
  private static final String STORAGE =
      """
      WITH RECURSIVE family(oid) AS (SELECT (SELECT ?::regclass::oid) UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid WHERE NOT (SELECT ?))
      SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int, sum(pg_relation_size(oid)) / current_setting('block_size')::int,
             sum(pg_table_size(oid)), bool_or((SELECT relkind = 'f' FROM pg_class WHERE oid = family.oid))
      FROM family
      """;

  /** The size of a table together with its child tables and partitions. */
  private record Storage(long maxPages, long pages, long bytes, boolean foreign) {}

  PostgresSplitter(PostgresSource session) {
    super(session);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    if (base.storage() == Table.Storage.VIEW) {
      Size planned =
          planned(
              requireNonNullElse(selection.projection(), "*"),
              session.rows(selection, ChunkPlan.EVERYTHING));
      return planned.rows() > RowBatch.DEFAULT_ROWS
          ? planned
          : new Size(super.estimate(selection, base).rows(), 0);
    }
    Storage storage = storage(selection);
    if (storage.pages() <= SMALL_PAGES) {
      return new Size(
          super.estimate(selection, base).rows(), selection.isFiltered() ? 0 : storage.bytes());
    }
    long all = planned("1", connection.dialect().qualified(selection.table())).rows();
    long rows = planned("1", session.rows(selection, ChunkPlan.EVERYTHING)).rows();
    return new Size(rows, (long) ((double) storage.bytes() * rows / all));
  }

  @Override
  protected Set<String> unreadableColumns(TableName table) {
    return Set.copyOf(
        connection.texts(
            "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT has_column_privilege(attrelid, attnum, 'SELECT')",
            connection.dialect().qualified(table)));
  }

  @Override
  protected String boundTerms() {
    return "ctid\\b|E'(?:[^'\\\\]++|''|\\\\\\\\)*+'|" + STANDARD_STRING_LITERAL;
  }

  @Override
  protected String literalExpression(Column column) {
    return "quote_literal(" + connection.dialect().quote(column.name()) + ")";
  }

  @Override
  protected boolean isNondeterministic(String explained) {
    String[] called =
        CALL.matcher(explained)
            .results()
            .map(
                call -> call.group(1) == null ? call.group(2) : call.group(1).replace("\"\"", "\""))
            .toArray(String[]::new);
    return super.isNondeterministic(explained)
        || connection.text(VOLATILE_FUNCTIONS, new Object[] {called}).isPresent();
  }

  @Override
  protected List<List<String>> bounds(Selection selection, List<Column> key, long step) {
    double fraction = SAMPLED_ROWS_EACH / step;
    Storage storage =
        selection.query() != null || selection.isFiltered() || fraction > 0.2
            ? null
            : storage(selection);
    if (storage == null || storage.foreign() || storage.pages() <= SMALL_PAGES) {
      return super.bounds(selection, key, step);
    }
    String sample =
        (selection.ownRowsOnly() ? "ONLY " : "")
            + connection.dialect().qualified(selection.table())
            + " TABLESAMPLE SYSTEM ("
            + 100 * fraction
            + ")";
    return everyNth(session.rows(sample, selection, notNull(key)), key, (long) SAMPLED_ROWS_EACH);
  }

  /**
   * Splits by ctid. Different partitions can have the same ctid, but each row still falls in
   * exactly one range.
   */
  @Override
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    Storage storage = storage(selection);
    // A grant on some columns does not cover ctid.
    if (storage.foreign()
        || connection
            .text(
                "SELECT 1 WHERE has_column_privilege(?::regclass, 'ctid', 'SELECT')",
                connection.dialect().qualified(selection.table()))
            .isEmpty()) {
      return Optional.empty();
    }
    long chunks = Math.min(storage.maxPages(), request.chunks());
    List<List<String>> bounds = new ArrayList<>();
    for (long chunk = 1; chunk < chunks; chunk++) {
      bounds.add(List.of("'(" + storage.maxPages() * chunk / chunks + ",0)'"));
    }
    return Optional.of(
        new ChunkPlan(
            KeyRanges.of(List.of("ctid"), false, bounds, true), "ranges of ctid", chunks > 1));
  }

  private Storage storage(Selection selection) {
    return connection
        .query(
            STORAGE,
            row -> new Storage(row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4)),
            connection.dialect().qualified(selection.table()),
            selection.ownRowsOnly())
        .get(0);
  }

  private Size planned(String columns, String rows) {
    Matcher top =
        PLANNED.matcher(
            connection.text("EXPLAIN SELECT " + columns + "\nFROM " + rows).orElseThrow());
    if (!top.find()) {
      throw StoreException.permanent("The server's plan gives no estimate of the rows.");
    }
    double count = Math.min(1e15, Math.max(1, Double.parseDouble(top.group(1))));
    return new Size((long) count, (long) (count * Long.parseLong(top.group(2))));
  }
}
