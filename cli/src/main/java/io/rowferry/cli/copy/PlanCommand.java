package io.rowferry.cli.copy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.secret.Secrets;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Prints what a job would do. */
public record PlanCommand(JobFlags jobFlags, StopSignal stop) implements Subcommand {
  @Override
  public Usage usage() {
    return new Usage(
        "plan",
        "Print what a copy with the same flags would do, and change nothing.",
        """
        # Show the columns, chunks and SQL of a copy before you run it.
        rowferry plan --job-file job.yaml
        """);
  }

  @Override
  public CommandSpec flags() {
    return jobFlags.declare(field -> true);
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    Job job = jobFlags.job(arguments, output);
    Attempt attempt = new Attempt();
    stop.onStop(attempt::cancel);
    try (ReplicationEngine engine = new ReplicationEngine(Secrets.fromEnvironment())) {
      PlanReport plan = engine.plan(job, attempt);
      output.result(plan, describe(plan));
      return 0;
    }
  }

  private static String describe(PlanReport plan) {
    List<String> lines = new ArrayList<>();
    for (PlanReport.TableReport table : plan.tables()) {
      lines.add(table.source() + " -> " + table.sink() + " (" + table.mode() + ")");
      lines.add(
          "  about %s in %s; split: %s%s"
              .formatted(
                  NumberFormats.count(table.estimatedRows(), "row"),
                  NumberFormats.count(table.chunks(), "chunk"),
                  table.split(),
                  table.passThrough() ? "; bytes pass through undecoded" : ""));
      lines.add("  " + table.load());
      int width =
          table.columns().stream().mapToInt(column -> from(column).length()).max().orElse(0);
      table.columns().forEach(column -> lines.add(describe(column, width)));
      table.statements().forEach(sql -> lines.add(sql.indent(2).stripTrailing() + ";"));
      lines.add("");
    }
    lines.add(
        NumberFormats.count(plan.window(), "chunk")
            + " at a time"
            + (plan.oneSnapshot() ? ", all as of one instant." : "."));
    lines.addAll(WarningSummary.lines(plan.warnings()));
    return String.join("\n", lines);
  }

  private static String describe(PlanReport.ColumnReport column, int width) {
    return "    "
        + from(column)
        + " ".repeat(width - from(column).length())
        + " -> "
        + column.sink()
        + " "
        + column.sinkType()
        + (column.transforms().isEmpty() ? "" : " " + column.transforms());
  }

  private static String from(PlanReport.ColumnReport column) {
    return column.source() + " " + column.sourceType();
  }
}
