package io.rowferry.cli.submit;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.command.Subcommand;
import io.rowferry.cli.copy.ProgressDisplay;
import io.rowferry.cli.flags.JobFlags;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Runs a job on the workers. The run does not depend on this process. */
public record SubmitCommand(JobFlags jobFlags, Map<String, String> environment, StopSignal stop)
    implements Subcommand {
  private static final String ADMIN = "admin";
  private static final Set<String> OWN_FLAGS =
      Set.of(
          "--api",
          "--api-user",
          "--api-password",
          "--job",
          "--idempotency-key",
          "--detach",
          "--json",
          "--verbose");

  @Override
  public Usage usage() {
    return new Usage(
        "submit",
        "Run a copy on the workers, through the API, and show its progress.",
        """
        # Run a job on the workers, and wait for its result.
        rowferry submit --job-file job.yaml --api http://127.0.0.1:8080
        # Start a saved job without waiting.
        rowferry submit --job nightly-orders --detach
        """);
  }

  @Override
  public CommandSpec flags() {
    return jobFlags
        .declare(field -> true)
        .addOption(
            text(
                "--api",
                "URL",
                "URL of the API. Default: ROWFERRY_API_URL, else http://127.0.0.1:8080."))
        .addOption(
            text(
                "--api-user",
                "NAME",
                "User to sign in as. Default: ROWFERRY_API_USER, else admin."))
        .addOption(
            text(
                "--api-password",
                "TEXT",
                "That user's password. Default: ROWFERRY_API_PASSWORD, else for admin ROWFERRY_ADMIN_PASSWORD."))
        .addOption(text("--job", "NAME", "Run this saved job, instead of one that flags describe."))
        .addOption(
            text(
                "--idempotency-key",
                "TEXT",
                "Repeating the command with the same key shows the first run instead of starting another."))
        .addOption(
            OptionSpec.builder("--detach")
                .type(boolean.class)
                .description("Print the run's id and exit, without waiting for the run.")
                .build());
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    String saved = arguments.matchedOptionValue("--job", null);
    String route = saved == null ? "/api/replications" : routeOf(saved, arguments);
    String body =
        saved == null
            ? LocalPaths.anchored(jobFlags.job(arguments, output), Path.of("").toAbsolutePath())
                .toString()
            : "";
    String key = arguments.matchedOptionValue("--idempotency-key", UUID.randomUUID().toString());
    if (!key.matches("[ -~]{1,255}")) {
      throw new CommandFailure("--idempotency-key must be 1 to 255 printable ASCII characters.");
    }
    ProgressDisplay display = new ProgressDisplay(output);
    ApiClient api = client(arguments, display);
    api.signIn();
    String id = api.post(route, body, key).path("id").asText();
    if (arguments.hasMatchedOption("--detach")) {
      output.result(Map.of("id", id), id);
      return 0;
    }
    output.say("Started " + id + ": " + api.base() + "/#/runs/" + id);
    stop.onStop(
        () -> {
          output.say(
              "The run goes on. The dashboard, or POST /api/replications/"
                  + id
                  + "/cancel, stops it.");
          Runtime.getRuntime().halt(1);
        });
    return new RemoteRunWatcher(api, display, output).follow(id);
  }

  private ApiClient client(ParseResult arguments, ProgressDisplay display) {
    String user =
        arguments.matchedOptionValue(
            "--api-user", environment.getOrDefault("ROWFERRY_API_USER", ADMIN));
    String password =
        arguments.matchedOptionValue(
            "--api-password",
            environment.getOrDefault(
                "ROWFERRY_API_PASSWORD",
                user.equals(ADMIN) ? environment.get("ROWFERRY_ADMIN_PASSWORD") : null));
    if (password == null) {
      throw new CommandFailure(
          "Set ROWFERRY_API_PASSWORD, or --api-password, to the password of " + user + ".");
    }
    return new ApiClient(
        arguments.matchedOptionValue(
            "--api", environment.getOrDefault("ROWFERRY_API_URL", "http://127.0.0.1:8080")),
        user,
        password,
        display::warned);
  }

  private static String routeOf(String saved, ParseResult arguments) {
    arguments.matchedOptions().stream()
        .map(OptionSpec::longestName)
        .filter(flag -> !OWN_FLAGS.contains(flag))
        .findFirst()
        .ifPresent(
            flag -> {
              throw new CommandFailure(
                  "--job runs a job as it is saved, so it cannot have " + flag + " as well.");
            });
    if (!saved.matches("\\w[\\w.@-]*")) {
      throw new CommandFailure("--job takes the name of a saved job; --job-file takes a file.");
    }
    return "/api/jobs/" + saved + "/run";
  }

  private static OptionSpec text(String flag, String label, String help) {
    return OptionSpec.builder(flag).type(String.class).paramLabel(label).description(help).build();
  }
}
