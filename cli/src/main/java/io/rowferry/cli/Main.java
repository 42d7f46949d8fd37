package io.rowferry.cli;

import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.copy.CleanupCommand;
import io.rowferry.cli.copy.CopyCommand;
import io.rowferry.cli.copy.PlanCommand;
import io.rowferry.cli.copy.VerifyCommand;
import io.rowferry.cli.demo.DemoCommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.cli.migrate.AssessCommand;
import io.rowferry.cli.migrate.CutoverCommand;
import io.rowferry.cli.migrate.MigrateCommand;
import io.rowferry.cli.migrate.StatusCommand;
import io.rowferry.cli.stack.RoleCommand;
import io.rowferry.cli.stack.UpCommand;
import io.rowferry.cli.submit.SubmitCommand;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.logging.LogManager;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Preloader.start();
    // A driver's own log can quote a URL with its password. Its failures arrive as exceptions.
    LogManager.getLogManager().reset();
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "off");

    StopSignal stop = new StopSignal();
    ToIntFunction<String[]> command =
        words -> new Dispatcher(commands(stop), System.out, System.err).run(words);
    stop.runAndExit(
        () ->
            Boolean.getBoolean(ClassArchiveWarmup.PROPERTY)
                ? ClassArchiveWarmup.run(arguments, command)
                : command.applyAsInt(arguments));
  }

  /** The first is the one that runs when none is named. */
  static List<Subcommand> commands(StopSignal stop) {
    JobFlags flags = new JobFlags(System.getenv());
    return List.of(
        new CopyCommand(flags, stop),
        new PlanCommand(flags, stop),
        new VerifyCommand(flags, stop),
        new AssessCommand(flags, stop),
        new MigrateCommand(flags, stop),
        new StatusCommand(flags, stop),
        new CutoverCommand(flags, stop),
        new CleanupCommand(flags, stop),
        new SubmitCommand(flags, System.getenv(), stop),
        new DemoCommand(stop),
        new UpCommand(stop),
        RoleCommand.API,
        RoleCommand.WORKER,
        RoleCommand.CDC);
  }
}
