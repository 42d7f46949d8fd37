package io.rowferry.cli.command;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** One of the things that {@code rowferry} does. {@code Main} lists them. */
public interface Subcommand {
  String name();

  /** One line for the help. */
  String summary();

  /** Its own flags. Those that every subcommand has are added to them. */
  CommandSpec flags();

  /** Returns the exit code, or throws a {@link CommandFailure}. */
  int run(ParseResult arguments, Output output);
}
