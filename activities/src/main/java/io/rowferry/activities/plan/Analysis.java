package io.rowferry.activities.plan;

import io.rowferry.workflows.inspect.PlanReport;
import java.util.List;

/** All that analysis decided. */
public record Analysis(RunPlan run, List<TablePlan> tables, List<Task> tasks, PlanReport report) {}
