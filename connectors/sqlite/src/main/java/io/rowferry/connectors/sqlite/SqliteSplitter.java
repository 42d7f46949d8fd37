package io.rowferry.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

final class SqliteSplitter extends SqlSplitter {
  private static final int SAMPLED_ROWS = 100;
  private static final Pattern COMPOUND =
      Pattern.compile("(?i)\\b(union|intersect|except|values)\\b");

  SqliteSplitter(SqliteSource session) {
    super(session);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    long rows = super.estimate(selection, base).rows();
    String widths =
        base.columns().stream()
            .limit(500)
            .map(column -> "total(octet_length(" + connection.dialect().quote(column.name()) + "))")
            .collect(joining(" + "));
    long sampled =
        connection.number(
            "SELECT "
                + widths
                + " FROM (SELECT * FROM "
                + session.rows(selection, ChunkPlan.EVERYTHING)
                + " LIMIT "
                + SAMPLED_ROWS
                + ")");
    return new Size(rows, rows <= SAMPLED_ROWS ? sampled : sampled / SAMPLED_ROWS * rows);
  }

  @Override
  protected String boundTerms() {
    return "`_rowid_`|unistr\\b|X'\\p{XDigit}*+'|" + STANDARD_STRING_LITERAL;
  }

  @Override
  protected String literalExpression(Column column) {
    return "quote(" + connection.dialect().quote(column.name()) + ")";
  }

  /** SQLite defines a single sort order across all storage classes. */
  @Override
  protected boolean isOrdered(Column column) {
    return true;
  }

  /**
   * Each branch of a compound query compares by its own affinity, one as numbers and another as
   * text. The bounds then have no single order.
   */
  @Override
  protected boolean hasInconsistentOrder(Selection selection) {
    return COMPOUND.matcher(explain(selection)).find();
  }

  @Override
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    String table = selection.table().name();
    if (connection
        .text(
            "SELECT 1 FROM pragma_table_list(?) WHERE wr UNION ALL SELECT 1 FROM pragma_table_xinfo(?) WHERE name = '_rowid_' COLLATE NOCASE",
            table,
            table)
        .isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        byKey(
            selection,
            List.of(Column.neutral("_rowid_", ValueType.precise(Kind.INTEGER, 64), false)),
            true,
            request,
            request.rowsEach()));
  }
}
