package io.rowferry.activities.plan;

import io.rowferry.workflows.inspect.PlanReport;
import java.util.List;

/** Everything that analysis decided. */
public record Analysis(RunPlan run, List<TablePlan> tables, List<Task> tasks, PlanReport report) {}
