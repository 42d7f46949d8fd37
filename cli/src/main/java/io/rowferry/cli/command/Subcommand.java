package io.rowferry.cli.command;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** A subcommand of {@code rowferry}. {@code Main} lists them. */
public interface Subcommand {
  String name();

  /** One line for the help. */
  String summary();

  /** Shell commands for the help, each after a comment line. */
  String examples();

  /** The command's own flags. The flags common to all commands are added later. */
  CommandSpec flags();

  /** Returns the exit code, or throws a {@link CommandFailure}. */
  int run(ParseResult arguments, Output output);
}
