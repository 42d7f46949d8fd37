package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.KeyRanges;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes sizes from the planner and bounds from a sample of pages, so that planning scans nothing
 * large.
 */
final class PostgresSplitter extends SqlSplitter {
  private static final long SMALL_PAGES = 1000;
  private static final double SAMPLED_ROWS_EACH = 2000;
  private static final Pattern PLANNED = Pattern.compile("rows=(\\d+) width=(\\d+)");
  private static final Pattern CALL = Pattern.compile("(?:\"((?:[^\"]|\"\")++)\"|([\\w$]++))\\(");

  /** A user's stable function may read the clock, which moves between chunks. */
  private static final String VARYING =
      "SELECT 1 FROM pg_proc WHERE proname = ANY (?::text[]) AND (provolatile = 'v' OR (provolatile = 's' AND pronamespace <> 'pg_catalog'::regnamespace))";

  private static final String STORAGE =
      """
      WITH RECURSIVE family(oid) AS (SELECT ?::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid WHERE NOT ?)
      SELECT max(pg_relation_size(oid)) / current_setting('block_size')::int, sum(pg_relation_size(oid)) / current_setting('block_size')::int,
             sum(pg_table_size(oid)), bool_or(relkind = 'f')
      FROM family JOIN pg_class USING (oid)
      """;

  /** Of a table and all that inherit from it. */
  private record Storage(long mostPages, long pages, long bytes, boolean foreign) {}

  PostgresSplitter(PostgresSource session) {
    super(session);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    if (base.storage() == Table.Storage.VIEW) {
      Size planned = planned(session.rows(selection, ChunkPlan.EVERYTHING));
      return planned.rows() > RowBatch.DEFAULT_ROWS
          ? planned
          : new Size(super.estimate(selection, base).rows(), 0);
    }
    Storage storage = storage(selection);
    if (storage.pages() <= SMALL_PAGES) {
      return new Size(
          super.estimate(selection, base).rows(), selection.isFiltered() ? 0 : storage.bytes());
    }
    long all = planned(link.dialect().qualified(selection.table())).rows();
    long rows = planned(session.rows(selection, ChunkPlan.EVERYTHING)).rows();
    return new Size(rows, (long) ((double) storage.bytes() * rows / all));
  }

  @Override
  protected String boundTerms() {
    return "ctid\\b|E'(?:[^'\\\\]++|''|\\\\\\\\)*+'|" + STANDARD_TEXT;
  }

  @Override
  protected String spell(Column column) {
    return "quote_literal(" + link.dialect().quote(column.name()) + ")";
  }

  @Override
  protected boolean isUnrepeatable(String explained) {
    String[] called =
        CALL.matcher(explained)
            .results()
            .map(
                call -> call.group(1) == null ? call.group(2) : call.group(1).replace("\"\"", "\""))
            .toArray(String[]::new);
    return super.isUnrepeatable(explained) || link.text(VARYING, new Object[] {called}).isPresent();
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
            + link.dialect().qualified(selection.table())
            + " TABLESAMPLE SYSTEM ("
            + 100 * fraction
            + ")";
    return everyNth(session.rows(sample, selection, notNull(key)), key, (long) SAMPLED_ROWS_EACH);
  }

  /** Partitions repeat each other's ctids, but each row still falls in one range. */
  @Override
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    Storage storage = storage(selection);
    if (storage.foreign()) {
      return Optional.empty();
    }
    long chunks = Math.min(storage.mostPages(), request.chunks());
    List<List<String>> bounds = new ArrayList<>();
    for (long chunk = 1; chunk < chunks; chunk++) {
      bounds.add(List.of("'(" + storage.mostPages() * chunk / chunks + ",0)'"));
    }
    return Optional.of(
        new ChunkPlan(
            KeyRanges.of(List.of("ctid"), false, bounds, true), "ranges of ctid", chunks > 1));
  }

  private Storage storage(Selection selection) {
    return link.query(
            STORAGE,
            row -> new Storage(row.getLong(1), row.getLong(2), row.getLong(3), row.getBoolean(4)),
            link.dialect().qualified(selection.table()),
            selection.ownRowsOnly())
        .get(0);
  }

  private Size planned(String rows) {
    Matcher top = PLANNED.matcher(link.text("EXPLAIN SELECT * FROM " + rows).orElseThrow());
    if (!top.find()) {
      throw StoreException.permanent("The server's plan gives no estimate of the rows.");
    }
    double count = Math.min(1e15, Math.max(1, Double.parseDouble(top.group(1))));
    return new Size((long) count, (long) (count * Long.parseLong(top.group(2))));
  }
}
