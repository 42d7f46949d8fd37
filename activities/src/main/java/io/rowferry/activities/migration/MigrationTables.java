package io.rowferry.activities.migration;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.PlanReference;
import io.rowferry.workflows.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fills in the tables of a migration's load or verification, from the plan in the ledger. */
public final class MigrationTables {
  private MigrationTables() {}

  /** Returns any other run unchanged. */
  public static Run fillIn(Run run, StorePools stores, Attempt attempt) {
    PlanReference plan = run.migration();
    if (plan == null) {
      return run;
    }
    List<TableCopy> tables =
        stores.writing(run.job().sink(), attempt, sink -> PlanProgress.read(sink, plan).tables());
    ObjectNode document = JobDocuments.toTree(run.job());
    ArrayNode list = document.putArray("tables");
    tables.forEach(
        table ->
            putNames(
                list.addObject().put("source", quoted(table.source())), table, table.transforms()));
    return run.withJob(JobDocuments.parse(document));
  }

  /** Gives a job's entry for a table its own transforms, and then the target's names. */
  public static void putNames(ObjectNode entry, TableCopy table, List<String> own) {
    ArrayNode transforms = entry.put("sink", quoted(table.target())).putArray("transforms");
    own.forEach(transforms::add);
    renames(table).forEach(transforms::add);
  }

  /**
   * A load matches columns in any letter case, so a name that is only folded needs no transform.
   */
  public static List<String> renames(TableCopy table) {
    Map<String, String> renamed = table.renamedColumns();
    if (renamed.entrySet().stream()
        .allMatch(column -> column.getKey().equalsIgnoreCase(column.getValue()))) {
      return List.of();
    }
    // Transforms apply one after another, and one column's new name may be another's old name.
    List<String> away = new ArrayList<>();
    List<String> back = new ArrayList<>();
    renamed.forEach(
        (source, target) -> {
          String interim = "rowferry_column_" + away.size();
          away.add(source + "=rename:" + interim);
          back.add(interim + "=rename:" + target);
        });
    return Stream.concat(away.stream(), back.stream()).toList();
  }

  /** The table's exact name, as a job document writes it. */
  public static String quoted(TableName table) {
    return Stream.of(table.schema(), table.name())
        .filter(part -> !part.isEmpty())
        .map(part -> '"' + part.replace("\"", "\"\"") + '"')
        .collect(joining("."));
  }
}
