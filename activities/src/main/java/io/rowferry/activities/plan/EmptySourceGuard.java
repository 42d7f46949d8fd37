package io.rowferry.activities.plan;

import io.rowferry.activities.match.TableJob;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.BlankTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Mode;
import java.util.List;

/** Keeps a blank source, such as the empty file of a failed export, from emptying a table. */
public record EmptySourceGuard(SourceSession source, SinkSession sink) {
  /** Checks the tables whose mode deletes the rows that the source lacks. */
  void refuseCopies(List<TableJob> tables) {
    refuse(
        tables.stream()
            .filter(
                table ->
                    table.mode() == Mode.COMPLETE
                        || table.mode() == Mode.COMPLETE_ATOMIC
                        || table.incremental().deleteMissing())
            .toList());
  }

  /** Checks all these tables. A repair calls it, because a repair deletes such rows too. */
  public void refuse(List<TableJob> tables) {
    if (!source.has(BlankTables.class)) {
      return;
    }
    for (TableJob table : tables) {
      if (table.selection().query() == null
          && source.get(BlankTables.class).isBlank(table.selection().table())
          && hasRows(sink, table.sink())) {
        throw StoreException.permanent(
            ("The source file for the table %s is empty, and loading it would delete the rows of the sink's %s. If"
                    + " that is what you want, empty %2$s yourself first.")
                .formatted(table.sourceLabel(), table.sink()));
      }
    }
  }

  /** False for a sink that cannot tell, such as Kafka. */
  public static boolean hasRows(SinkSession sink, TableName table) {
    if (sink.has(BlankTables.class)) {
      return !sink.get(BlankTables.class).isBlank(table);
    }
    return sink.has(SinkTables.class)
        && sink.get(SinkTables.class).exists(table)
        && !sink.get(SinkTables.class).isEmpty(table);
  }
}
