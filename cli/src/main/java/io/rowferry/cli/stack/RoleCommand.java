package io.rowferry.cli.stack;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.Subcommand;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The help of a service. The launcher script starts the service itself, in its own JVM. */
public record RoleCommand(String name, String summary) implements Subcommand {
  public static final RoleCommand API =
      new RoleCommand(
          "api", "Run the REST API and the dashboard against the server at TEMPORAL_ADDRESS.");
  public static final RoleCommand WORKER =
      new RoleCommand("worker", "Run a worker against the server at TEMPORAL_ADDRESS.");

  public static final RoleCommand CDC =
      new RoleCommand("cdc", "Run a CDC app against TEMPORAL_ADDRESS and KAFKA_BOOTSTRAP_SERVERS.");

  @Override
  public Usage usage() {
    return new Usage(
        name,
        summary,
        "# Use a Temporal server on another host.\nTEMPORAL_ADDRESS=temporal:7233 rowferry "
            + name);
  }

  @Override
  public CommandSpec flags() {
    CommandSpec spec = CommandSpec.create();
    spec.usageMessage()
        .footer(
            "%nIt is configured by the environment: TEMPORAL_ADDRESS, ROWFERRY_DATA_DIR,"
                + " SERVER_ADDRESS and SERVER_PORT.");
    return spec;
  }

  @Override
  public int run(ParseResult arguments, Output output) {
    throw new CommandFailure(
        "'rowferry " + name + "' takes no flags; it is configured by the environment.");
  }
}
