package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Expression.ColumnReference;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads SQLite's expressions and views for translation. */
final class SqliteExpressions implements ViewReader {
  /** The first AS that is outside quotes and comments ends the head of CREATE VIEW. */
  private static final Pattern HEAD =
      Pattern.compile(
          "(?is)(?:'[^']*+'|\"[^\"]*+\"|`[^`]*+`|\\[[^]]*+]|--[^\n]*+|/\\*.*?\\*/|(?!\\bAS\\b)\\w++|\\W)*+AS\\b");

  private final SqlConnection connection;

  SqliteExpressions(SqlConnection connection) {
    this.connection = connection;
  }

  SqlReader reader() {
    return new SqlReader(() -> new SqliteRules(this::storedLength));
  }

  /**
   * One value stands for all. If the others are in another format, the comparison of the results
   * shows it.
   */
  private int storedLength(ColumnReference column) {
    TableName table = column.relation();
    if (table == null) {
      return 0;
    }
    String name = connection.dialect().quote(column.column().name());
    return connection
        .text(
            "SELECT length("
                + name
                + ") FROM "
                + connection.dialect().quote(table.name())
                + " WHERE typeof("
                + name
                + ") = 'text' LIMIT 1")
        .map(Integer::parseInt)
        .orElse(0);
  }

  @Override
  public List<View> views() {
    return connection
        .query(
            "SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY name",
            row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .map(
            view ->
                new View(
                    new TableName("", view.getKey()),
                    columns(view.getKey()),
                    query(view.getValue()),
                    List.of()))
        .toList();
  }

  @Override
  public Parsed<Query> read(View view, Function<TableName, Optional<Relation>> relations) {
    return reader().readView(view, name -> relations.apply(new TableName("", name.name())));
  }

  /** Empty for a view that names a missing table or column. Reading its query then says which. */
  private List<String> columns(String view) {
    try {
      return connection.texts("SELECT name FROM pragma_table_info(?) ORDER BY cid", view);
    } catch (StoreException broken) {
      if (broken.kind() == StoreException.Kind.TRANSIENT) {
        throw broken;
      }
      return List.of();
    }
  }

  private static String query(String statement) {
    Matcher head = HEAD.matcher(statement);
    return head.lookingAt() ? statement.substring(head.end()).strip() : statement;
  }
}
