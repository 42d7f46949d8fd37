package io.rowferry.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.sql.translation.SqlWriter;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Translates SQL from and to MySQL and MariaDB. */
final class MySqlExpressions implements ViewReader {
  private final SqlConnection connection;
  private final boolean mariaDb;
  private @Nullable Boolean roundsQuotients;

  MySqlExpressions(SqlConnection connection) {
    this.connection = connection;
    this.mariaDb = ServerFlavor.of(connection).equals(ServerFlavor.MARIADB);
  }

  SqlReader reader() {
    return new SqlReader(() -> new MySqlRules(mariaDb, this::roundsQuotients));
  }

  ExpressionWriter writer() {
    return new SqlWriter(
        connection.dialect(),
        (usage, names) -> new MySqlRenderer(MySqlDialect.of(connection), usage, names));
  }

  /** The catalog's text names each column with AS, so no list of names is needed. */
  @Override
  public List<View> views() {
    return connection.query(
        "SELECT table_schema, table_name, view_definition, check_option <> 'NONE', security_type = 'INVOKER' FROM information_schema.views WHERE table_schema = database() ORDER BY 2",
        row -> {
          List<String> differences = new ArrayList<>();
          if (row.getBoolean(4)) {
            differences.add("The view's CHECK OPTION is not kept.");
          }
          if (row.getBoolean(5)) {
            differences.add(
                "The view reads its tables with its owner's rights, and no longer with the caller's.");
          }
          return new View(
              new TableName(row.getString(1), row.getString(2)),
              List.of(),
              requireNonNullElse(row.getString(3), ""),
              differences);
        });
  }

  @Override
  public Parsed<Query> read(View view, Function<TableName, Optional<Relation>> relations) {
    return reader().readView(view, relations);
  }

  /**
   * Some servers round a quotient at once, and others compute on with more digits than they show.
   */
  private boolean roundsQuotients() {
    if (roundsQuotients == null) {
      roundsQuotients = connection.number("SELECT round(1 / 3 * 3, 4) < 1") == 1;
    }
    return roundsQuotients;
  }
}
