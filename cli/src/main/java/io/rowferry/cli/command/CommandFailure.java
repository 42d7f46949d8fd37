package io.rowferry.cli.command;

import java.io.Serial;

/** Ends a command with exit code 1. The message is for the user and holds no secret. */
public final class CommandFailure extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public CommandFailure(String message) {
    super(message);
  }
}
