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

/** Finds bounds by reading the key in the database's order, which takes nothing but ORDER BY. */
final class JdbcSplitter extends SqlSplitter {
  /** Text that is the same literal in every dialect. Any other key is passed over as a bound. */
  private static final Pattern PLAIN = Pattern.compile("[\\w .:@/-]+");

  private static final int FETCHED_KEYS = 10_000;
  private static final int LONGEST_KEY = 4000;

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

  /** A long text may be a large object, which cannot be compared. */
  @Override
  protected boolean isOrdered(Column column) {
    ValueType type = column.type();
    return switch (type.kind()) {
      case INTEGER, DECIMAL, UUID -> true;
      case TEXT ->
          type.length() > 0
              && type.length() <= LONGEST_KEY
              && !column.nativeType().matches("(?i).*(LOB|LARGE|LONG).*");
      default -> false;
    };
  }

  @Override
  protected boolean supportsRowComparison() {
    return false;
  }

  /** There is no standard way to see what a view does. */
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
