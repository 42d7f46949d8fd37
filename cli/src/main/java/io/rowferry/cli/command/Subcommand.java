package io.rowferry.cli.command;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** A subcommand of {@code rowferry}. {@code Main} lists them. */
public interface Subcommand {
  /**
   * What the help says about a command.
   *
   * @param summary one line
   * @param examples shell commands, each after a comment line
   */
  record Usage(String name, String summary, String examples) {}

  Usage usage();

  /** The command's own flags. The flags common to all commands are added later. */
  CommandSpec flags();

  /** Returns the exit code, or throws a {@link CommandFailure}. */
  int run(ParseResult arguments, Output output);
}
