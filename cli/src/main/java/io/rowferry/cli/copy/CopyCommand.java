package io.rowferry.cli.copy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.verify.VerificationResult;
import java.time.Duration;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Runs a job in this process. */
public record CopyCommand(JobFlags jobFlags, StopSignal stop) implements Subcommand {
  private static final String RESUME = " The same command with --resume continues the run.";

  @Override
  public Usage usage() {
    return new Usage(
        "copy",
        "Copy in this process, with no server. The default command.",
        """
        # Copy a schema into a SQLite file, and verify the copy.
        rowferry copy --source-connect jdbc:postgresql://db/shop --source-user app \\
          --source-password '${SHOP_PASSWORD}' --source-tables 'public.*' \\
          --sink-connect jdbc:sqlite:shop.sqlite --verify
        # Export one table as CSV.
        rowferry copy --source-connect jdbc:sqlite:shop.sqlite --source-table orders \\
          --sink-connect file:orders.csv
        # Copy only the rows that have changed since the last run.
        rowferry copy --job-file job.yaml --mode incremental --incremental-watermark-column updated_at
        """);
  }

  @Override
  public CommandSpec flags() {
    return jobFlags.declare(field -> true);
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    Job job = jobFlags.job(arguments, output);
    output.detail(job.title());
    long start = System.nanoTime();
    ReplicationResult result = replicate(job, stop, output);
    return report(result, Duration.ofNanos(System.nanoTime() - start), output);
  }

  /** Prints the result, and returns the exit code. */
  public static int report(ReplicationResult result, Duration time, Output output) {
    String text = describe(result, time);
    VerificationResult verification = result.verification();
    output.result(
        result, verification == null ? text : text + "\n" + VerificationSummary.text(verification));
    return verification == null ? 0 : VerificationSummary.exitCode(verification);
  }

  /** Runs the job with its progress shown, until it ends or a signal stops it. */
  public static ReplicationResult replicate(Job job, StopSignal stop, Output output) {
    ProgressDisplay display = new ProgressDisplay(output);
    try (ReplicationEngine engine = new ReplicationEngine(Secrets.fromEnvironment())) {
      LocalReplication replication = new LocalReplication(engine, display);
      stop.onStop(
          () -> {
            output.say("Stopping...");
            replication.cancel();
          });
      ReplicationResult result = replication.run(job, engine.webhooks());
      display.showWarnings(result.warnings());
      return result;
    } catch (StepFailure failure) {
      boolean resumable = stop.wasReceived() || failure.kind() != StepFailure.Kind.PERMANENT;
      if (display.isVerifying()) {
        throw new CommandFailure(
            "The copy is finished, but its verification is not: "
                + (stop.wasReceived() ? "Interrupted." : failure.getMessage()),
            failure.sink());
      }
      throw new CommandFailure(
          (stop.wasReceived() ? "Interrupted." : failure.getMessage())
              + (resumable && display.hasStarted() ? RESUME : ""),
          failure.sink());
    }
  }

  private static String describe(ReplicationResult result, Duration time) {
    String text =
        "Copied %s (%s) of %s in %s."
            .formatted(
                NumberFormats.count(result.rows(), "row"),
                NumberFormats.bytes(result.bytes()),
                NumberFormats.count(result.tableCount(), "table"),
                NumberFormats.time(time));
    if (result.deleted() > 0) {
      text += " Deleted " + NumberFormats.count(result.deleted(), "row") + ".";
    }
    if (result.rejected() > 0) {
      text += " Put " + NumberFormats.count(result.rejected(), "row") + " into rowferry_rejects.";
    }
    SinkContents sink = result.sink();
    return sink == null ? text : text + "\n" + sink.summary();
  }
}
