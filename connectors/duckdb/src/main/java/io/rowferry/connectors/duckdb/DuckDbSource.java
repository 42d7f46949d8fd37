package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.KeyLookups;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.type.Trait;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

final class DuckDbSource extends SqlSourceSession implements ReadTransactions {
  private final DuckDbLink link;
  private final DuckDbCatalog catalog;

  DuckDbSource(DuckDbDialect dialect, SqlConnection connection) {
    super(connection);
    this.link = dialect.link();
    this.catalog = new DuckDbCatalog(dialect, connection);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE
        .with(ReadTransactions.class, () -> this)
        .with(Sequences.class, () -> new DuckDbSequences(catalog))
        .with(OpenTransactions.class, () -> OpenTransactions.NONE)
        .with(KeyLookups.class, () -> new DuckDbKeyLookups(new DuckDbSplitter(this)));
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public Splitter splitter() {
    return new DuckDbSplitter(this);
  }

  /** A transaction takes its snapshot when it first looks into the database. */
  @Override
  public void begin(SnapshotScope scope) {
    connection.call(jdbc -> link.begin());
    connection.number("SELECT count(*) FROM duckdb_tables()");
  }

  /** A file has no connection to lose. */
  @Override
  public void checkAlive() {}

  /** Reads in a transaction, whose state shows whether the result ended with an error. */
  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    boolean own = connection.call(jdbc -> link.begin());
    link.memory().allowColumns(connection, selection.columns().size());
    String query = select(selection, chunk, this::readExpression);
    RowStream rows =
        new ResultRows(
            connection,
            query,
            0,
            selection.columns().stream().map(DuckDbSource::reader).toList(),
            batchRows);
    return () -> {
      link.checkNotAborted();
      RowBatch batch;
      try {
        batch = rows.next();
        if (batch == null) {
          connection.call(
              jdbc -> {
                link.checkTransaction();
                return true;
              });
        }
      } catch (StoreException e) {
        throw e.reason().matches("(?s).*(Invalid result set|transaction is aborted).*")
            ? cause(query, e)
            : e;
      }
      if (batch == null && own) {
        link.rollback();
      }
      return batch;
    };
  }

  @Override
  protected String literal(Column column, String value) {
    return column.type().has(Trait.FAR_DATES)
        ? dialect.literal(DuckDbMoments.toDuckDb(value))
        : super.literal(column, value);
  }

  @Override
  protected String readExpression(Column column) {
    String name = dialect.quote(column.name());
    return switch (column.type().kind()) {
      case BINARY, FLOAT -> name;
      case BOOLEAN -> "CAST(CAST(" + name + " AS TINYINT) AS VARCHAR)";
      case INSTANT -> "CAST(CAST(" + name + " AS TIMESTAMP) AS VARCHAR)";
      case INTEGER, DECIMAL, TEXT, BITS, DATE, TIME, TIMESTAMP, UUID, JSON, OTHER ->
          "CAST(" + name + " AS VARCHAR)";
    };
  }

  @Override
  protected List<Column> describeResult(String query) {
    return catalog.describeResult(query);
  }

  /** Returns the query followed by the definition of each view that it uses, recursively. */
  @Override
  protected String explain(String query) {
    List<Map.Entry<String, String>> views =
        connection.query(
            "SELECT view_name, sql FROM duckdb_views() WHERE NOT internal"
                + " UNION ALL SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal AND macro_definition IS NOT NULL",
            row -> Map.entry(row.getString(1), row.getString(2)));
    StringBuilder text = new StringBuilder(query);
    for (boolean growing = true; growing; ) {
      List<Map.Entry<String, String>> named =
          views.stream().filter(view -> SqlText.mentions(text.toString(), view.getKey())).toList();
      named.forEach(view -> text.append('\n').append(view.getValue()));
      growing = views.removeAll(named);
    }
    return text.toString();
  }

  /**
   * The driver loses the message of an error that comes after the first rows. The query is run
   * again for a single row, which fails with that message. The session has then lost its snapshot.
   */
  private StoreException cause(String query, StoreException unexplained) {
    try {
      link.rollback();
      connection.text("SELECT max(hash(rowferry_row)) FROM (" + query + ") rowferry_row");
      return unexplained;
    } catch (StoreException explained) {
      return explained;
    } finally {
      connection.abort();
    }
  }

  private static ResultRows.CellReader reader(Column column) {
    return switch (column.type().kind()) {
      case BINARY -> (row, index, batch) -> batch.add(row.getBytes(index));
      case FLOAT, INTEGER, BOOLEAN, TEXT, BITS, TIME, UUID, JSON, OTHER ->
          (row, index, batch) -> batch.addText(row.getString(index));
      case DECIMAL -> rewriting(DuckDbSource::withLeadingZero);
      case DATE, TIMESTAMP, INSTANT -> rewriting(DuckDbMoments::fromDuckDb);
    };
  }

  private static String withLeadingZero(String number) {
    return number.startsWith(".") ? "0" + number : number.replace("-.", "-0.");
  }

  private static ResultRows.CellReader rewriting(UnaryOperator<String> rewrite) {
    return (row, index, batch) -> {
      String text = row.getString(index);
      batch.addText(text == null ? null : rewrite.apply(text));
    };
  }
}
