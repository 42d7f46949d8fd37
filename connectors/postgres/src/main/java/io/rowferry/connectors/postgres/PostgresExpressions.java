package io.rowferry.connectors.postgres;

import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.sql.translation.SqlWriter;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Translates SQL from and to PostgreSQL. */
final class PostgresExpressions implements ViewReader {
  private static final String VIEWS =
      """
      SELECT n.nspname, c.relname, pg_get_viewdef(c.oid), coalesce(array_to_string(c.reloptions, ' '), '')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind = 'v' AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
        AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
      ORDER BY 1, 2
      """;

  private final SqlConnection connection;
  private final PostgresCaseFolding folding;

  PostgresExpressions(SqlConnection connection) {
    this.connection = connection;
    this.folding = new PostgresCaseFolding(connection);
  }

  SqlReader reader() {
    return new SqlReader(() -> new PostgresRules(folding));
  }

  ExpressionWriter writer() {
    return new SqlWriter(
        connection.dialect(),
        (usage, names) -> new PostgresRenderer(connection.dialect(), usage, names, folding));
  }

  /**
   * With qualified names, a user's function cannot be mistaken for a built-in one of the same name.
   */
  @Override
  public List<View> views() {
    return new PostgresCatalog(connection)
        .withQualifiedNames(
            () ->
                connection.query(
                    VIEWS,
                    row ->
                        new View(
                            new TableName(row.getString(1), row.getString(2)),
                            List.of(),
                            row.getString(3),
                            row.getString(4).isEmpty()
                                ? List.of()
                                : List.of(
                                    "The view's options are not kept: "
                                        + row.getString(4)
                                        + "."))));
  }

  @Override
  public Parsed<Query> read(View view, Function<TableName, Optional<Relation>> relations) {
    return reader().readView(view, relations);
  }
}
