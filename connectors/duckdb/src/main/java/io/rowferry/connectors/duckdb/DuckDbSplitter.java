package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.regex.Pattern;

final class DuckDbSplitter extends SqlSplitter {
  private static final Pattern SAMPLES =
      Pattern.compile("(?i)\\b(sample|qualify|positional|asof)\\b");

  DuckDbSplitter(DuckDbSource session) {
    super(session);
  }

  /** Every literal is a string, which DuckDB converts to the column's type. */
  @Override
  protected String literalExpression(Column column) {
    return "'''' || replace(CAST("
        + connection.dialect().quote(column.name())
        + " AS VARCHAR), '''', '''''') || ''''";
  }

  @Override
  protected String boundTerms() {
    return STANDARD_STRING_LITERAL;
  }

  /** An enum is sorted by position, but compared with a literal as text. */
  @Override
  protected boolean isOrdered(Column column) {
    return super.isOrdered(column) && column.type().labels().isEmpty();
  }

  @Override
  protected boolean supportsRowComparison() {
    return false;
  }

  @Override
  protected boolean isNondeterministic(String explained) {
    return super.isNondeterministic(explained) || SAMPLES.matcher(explained).find();
  }

  /** A literal cannot hold a NUL. Leaving a bound out only makes one chunk larger. */
  @Override
  protected List<List<String>> bounds(Selection selection, List<Column> key, long step) {
    return super.bounds(selection, key, step).stream()
        .filter(bound -> bound.stream().noneMatch(literal -> literal.indexOf(0) >= 0))
        .toList();
  }
}
