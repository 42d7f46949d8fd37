package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Finds chunk bounds by reading all keys in the database's order. This needs no SQL beyond ORDER
 * BY.
 */
final class JdbcSplitter extends SqlSplitter {
  /**
   * Matches text that is written the same way as a literal in every dialect. A key that does not
   * match is never used as a bound.
   */
  private static final Pattern PLAIN = Pattern.compile("[\\w .:@/-]+");

  private static final int FETCHED_KEYS = 10_000;
  private static final int MAX_KEY_LENGTH = 4000;

  JdbcSplitter(JdbcSource session) {
    super(session);
  }

  @Override
  protected String boundTerms() {
    return "'" + PLAIN.pattern() + "'";
  }

  @Override
  protected String literalExpression(Column column) {
    return connection.dialect().quote(column.name());
  }

  /** Excludes long text, which may be a large object that cannot be compared. */
  @Override
  protected boolean isOrdered(Column column) {
    ValueType type = column.type();
    return switch (type.kind()) {
      case INTEGER, DECIMAL, UUID -> true;
      case TEXT ->
          type.length() > 0
              && type.length() <= MAX_KEY_LENGTH
              && !column.nativeType().matches("(?i).*(LOB|LARGE|LONG).*");
      default -> false;
    };
  }

  @Override
  protected boolean supportsRowComparison() {
    return false;
  }

  /** Always true, because there is no standard way to see what a view does. */
  @Override
  protected boolean isNondeterministic(String explained) {
    return true;
  }

  @Override
  protected List<List<String>> bounds(Selection selection, List<Column> key, long step) {
    String names = connection.dialect().list(Column.names(key));
    RowStream keys =
        new ResultRows(
            connection,
            "SELECT "
                + names
                + " FROM "
                + session.rows(selection, notNull(key))
                + " ORDER BY "
                + names,
            FETCHED_KEYS,
            key.stream().map(JdbcCells::reader).toList(),
            FETCHED_KEYS);
    List<List<String>> bounds = new ArrayList<>();
    long since = 0;
    for (RowBatch batch = keys.next(); batch != null; batch = keys.next()) {
      for (int row = 0; row < batch.rows(); row++, since++) {
        List<String> bound = since >= step ? literals(batch, row, key) : List.of();
        if (bound.size() == key.size()) {
          bounds.add(bound);
          since = 0;
        }
      }
    }
    return bounds;
  }

  private List<String> literals(RowBatch batch, int row, List<Column> key) {
    List<String> literals = new ArrayList<>();
    for (int column = 0; column < key.size(); column++) {
      String text = batch.text(row, column);
      Kind kind = key.get(column).type().kind();
      if (text != null && PLAIN.matcher(text).matches()) {
        literals.add(
            kind == Kind.INTEGER || kind == Kind.DECIMAL
                ? text
                : connection.dialect().literal(text));
      }
    }
    return literals;
  }
}
