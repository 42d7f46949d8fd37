package io.rowferry.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Translates a store's expressions for PostgreSQL, and evaluates them there on the rows of one
 * table.
 */
public final class ExpressionsOnPostgres implements TargetNames, AutoCloseable {
  private final Db db;
  private final ExpressionReader reader;
  private final Relation table;
  private final Store<SinkSession> store;
  private final SinkSession session;
  private final Table created;

  /**
   * The statements must create a table {@code t} with the source's columns in lower case, and an
   * {@code id}.
   */
  public ExpressionsOnPostgres(
      ExpressionReader reader, List<TypedColumn> sourceColumns, String... statements) {
    this.db = PostgresTestDialect.POSTGRES.create(statements);
    this.reader = reader;
    this.table = new Relation(new TableName("source", "T"), sourceColumns);
    String url = db.database().url();
    store =
        Connector.of(url)
            .openSink(
                new StoreAddress(url, db.database().user(), db.database().password(), Map.of()));
    session = store.session();
    created = session.catalog().describe(relation(table.name()));
  }

  /** The ids of the rows for which a check is true. */
  public List<String> rowsWhere(String check) {
    return db.rows("SELECT id FROM t WHERE " + accepted(check(check)));
  }

  /** The value of a generated column in each row, after the row's id. */
  public List<String> generated(String expression, ExpressionType type) {
    return db.rows(
        "SELECT id, ("
            + accepted(
                writer().writeGenerated(reader.readValue(expression, table, type), type, this))
            + ")::text FROM t");
  }

  /** A default in PostgreSQL's SQL. */
  public String defaultSql(String expression, ExpressionType type) {
    return accepted(writer().writeDefault(reader.readValue(expression, table, type), type, this));
  }

  /** Evaluates an expression of PostgreSQL's that needs no row. */
  public String evaluate(String sql) {
    return db.rows("SELECT (" + sql + ")::text").get(0);
  }

  public TranslatedSql check(String check) {
    return writer().writeCheck(reader.readCondition(check, table), this);
  }

  @Override
  public TableName relation(TableName source) {
    return new TableName("public", fold(source.name()));
  }

  @Override
  public TypedColumn column(TableName sourceRelation, String sourceColumn) {
    Column column =
        created.columns().stream()
            .filter(each -> each.name().equals(fold(sourceColumn)))
            .findFirst()
            .orElseThrow();
    return new TypedColumn(column.name(), column.type(), Collation.EXACT);
  }

  @Override
  public String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public void close() {
    session.close();
    store.close();
  }

  private ExpressionWriter writer() {
    return session.get(ExpressionWriter.class);
  }

  private static String accepted(TranslatedSql translated) {
    assertThat(translated.refusal()).isNull();
    return translated.sql();
  }
}
