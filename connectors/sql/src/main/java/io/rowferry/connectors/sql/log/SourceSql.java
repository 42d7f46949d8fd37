package io.rowferry.connectors.sql.log;

import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs SQL on a stream's source, each time in a session of its own. */
public final class SourceSql {
  private SourceSql() {}

  public static <T> T query(LogContext context, Function<SqlConnection, T> work) {
    return context.reading(session -> work.apply(connection(session)));
  }

  public static void run(LogContext context, Consumer<SqlConnection> work) {
    query(
        context,
        connection -> {
          work.accept(connection);
          return true;
        });
  }

  public static SqlConnection connection(SourceSession session) {
    return ((SqlSourceSession) session).connection();
  }
}
