package io.rowferry.activities.plan;

import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Column;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Describes a table's plan for the user. */
final class PlanReports {
  private PlanReports() {}

  static PlanReport.TableReport of(TablePlan plan, long estimatedRows, String split, String load) {
    RowMapping mapping = plan.rows().mapping();
    List<PlanReport.ColumnReport> columns = new ArrayList<>();
    for (int i = 0; i < mapping.targets().size(); i++) {
      Column source = mapping.selection().columns().get(i);
      Column target = mapping.targets().get(i);
      columns.add(
          new PlanReport.ColumnReport(
              source.name(),
              source.nativeType().strip(),
              target.name(),
              target.nativeType().strip(),
              mapping.transforms().get(i).stream().map(Transform::toString).toList()));
    }
    TablePlan.Structure structure = plan.structure();
    List<SchemaObject> setAside = plan.setAside();
    List<String> statements = new ArrayList<>(structure.creation());
    structure.additions().values().forEach(statements::addAll);
    setAside.forEach(object -> statements.add(object.drop()));
    Stream.concat(structure.deferred().stream(), setAside.stream())
        .forEach(object -> statements.add(object.create()));
    return new PlanReport.TableReport(
        plan.source(),
        plan.sink().toString(),
        plan.mode(),
        estimatedRows,
        plan.chunks(),
        split,
        plan.rows().passThrough(),
        columns,
        statements,
        load);
  }
}
