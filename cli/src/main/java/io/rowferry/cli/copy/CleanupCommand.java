package io.rowferry.cli.copy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.workflows.job.SinkSpec;
import io.rowferry.workflows.secret.Secrets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Cleans up after killed runs. It accepts all of a job's flags, but uses only the sink's. */
public record CleanupCommand(JobFlags jobFlags, StopSignal stop) implements Subcommand {
  private static final Set<String> SHOWN =
      Set.of("sink.connect", "sink.user", "sink.password", "sink.parameters", "sink.schema");

  @Override
  public Usage usage() {
    return new Usage(
        "cleanup",
        "Clean up what abandoned runs left in a sink.",
        """
        # Restore the indexes and drop the staging tables that a killed run left.
        rowferry cleanup --sink-connect jdbc:sqlite:shop.sqlite
        """);
  }

  @Override
  public CommandSpec flags() {
    return jobFlags.declare(SHOWN::contains);
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    SinkSpec sink = jobFlags.sink(arguments, output);
    Attempt attempt = new Attempt();
    stop.onStop(attempt::cancel);
    try (ReplicationEngine engine = new ReplicationEngine(Secrets.fromEnvironment())) {
      List<String> report = engine.cleanup(sink, attempt);
      output.result(
          Map.of("mended", report),
          report.isEmpty() ? "Nothing to clean up." : String.join("\n", report));
      return 0;
    }
  }
}
