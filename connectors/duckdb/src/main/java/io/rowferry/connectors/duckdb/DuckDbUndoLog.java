package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of savepoints, which DuckDB lacks. Each edit first saves the rows that it changes
 * in a temporary table, with a statement that restores them.
 */
final class DuckDbUndoLog {
  /** {@code restore} is null for an edit that cannot be undone. */
  private record Entry(@Nullable String restore) {}

  private final SqlConnection connection;
  private final List<Entry> entries = new ArrayList<>();
  private int depth;

  DuckDbUndoLog(SqlConnection connection) {
    this.connection = connection;
  }

  /**
   * If the work fails and cannot be undone, the session is ended, so that no part of it commits.
   */
  void undoOnFailure(Runnable work) {
    int first = entries.size();
    depth++;
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT) {
        undo(entries.subList(first, entries.size()), e);
      }
      throw e;
    } finally {
      if (--depth == 0) {
        entries.clear();
      }
    }
  }

  /**
   * Runs an edit that changes all its rows or none.
   *
   * @param saved a query for what is needed to undo it
   * @param restore makes the statement that undoes it, from the name of a table with that result
   */
  void edit(String statement, String saved, UnaryOperator<String> restore) {
    String table = "rowferry_undo_" + entries.size();
    if (depth > 0) {
      connection.execute("CREATE OR REPLACE TEMP TABLE " + table + " AS " + saved);
    }
    connection.execute(statement);
    if (depth > 0) {
      entries.add(new Entry(restore.apply("temp.main." + table)));
    }
  }

  /** Notes an edit that nothing may fail after. */
  void cannotUndo() {
    if (depth > 0) {
      entries.add(new Entry(null));
    }
  }

  private void undo(List<Entry> done, StoreException cause) {
    try {
      for (int i = done.size() - 1; i >= 0; i--) {
        String restore = done.get(i).restore();
        if (restore == null) {
          throw cause;
        }
        connection.execute(restore);
      }
      done.clear();
    } catch (StoreException e) {
      connection.abort();
      throw StoreException.permanent(
          "DuckDB cannot undo a part of a transaction, which this error needs: " + cause.reason());
    }
  }
}
