package io.rowferry.activities.plan;

import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.FileCatalog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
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

  /** A repair deletes such rows too. */
  public static void refuseRepair(
      Job job, StorePools stores, Attempt attempt, List<TableJob> tables) {
    stores.reading(
        job.source(),
        attempt,
        source ->
            stores.writing(
                job.sink(),
                attempt,
                sink -> {
                  new EmptySourceGuard(source, sink).refuse(tables);
                  return true;
                }));
  }

  private void refuse(List<TableJob> tables) {
    if (!(source.catalog() instanceof FileCatalog files)) {
      return;
    }
    for (TableJob table : tables) {
      if (table.selection().query() == null
          && files.isBlank(table.selection().table())
          && hasRows(table.sink())) {
        throw StoreException.permanent(
            ("The source file for the table %s is empty, and loading it would delete the rows of the sink's %s. If"
                    + " that is what you want, empty %2$s yourself first.")
                .formatted(table.sourceLabel(), table.sink()));
      }
    }
  }

  private boolean hasRows(TableName table) {
    if (sink.catalog() instanceof FileCatalog files) {
      return !files.isBlank(table);
    }
    return sink.abilities().contains(Ability.TABLES)
        && sink.tables().exists(table)
        && !sink.tables().isEmpty(table);
  }
}
