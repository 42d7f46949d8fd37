package io.rowferry.cli.migrate;

import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.flags.JobFlags;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Reports what a migration would do. */
public record AssessCommand(JobFlags jobFlags, StopSignal stop) implements Subcommand {
  @Override
  public Usage usage() {
    return new Usage(
        "assess",
        "Report what a migration would do to each object and value. Changes nothing.",
        """
        # Assess a whole database. The exit code is 3 if something needs manual work.
        rowferry assess --source-connect jdbc:mysql://old/shop --source-user app \\
          --source-password '${OLD_PASSWORD}' --sink-connect jdbc:postgresql://new/shop \\
          --sink-user app --sink-password '${NEW_PASSWORD}' --report-dir assessment
        """);
  }

  @Override
  public CommandSpec flags() {
    return MigrationInvocation.flags(jobFlags, false);
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    return new MigrationInvocation(jobFlags, stop, arguments, output).assess();
  }
}
