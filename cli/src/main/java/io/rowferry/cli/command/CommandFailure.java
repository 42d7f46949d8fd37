package io.rowferry.cli.command;

import io.rowferry.workflows.run.SinkContents;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** Ends a command with exit code 1. The message is for the user and holds no secret. */
public final class CommandFailure extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  private final transient @Nullable SinkContents sink;

  public CommandFailure(String message) {
    this(message, null);
  }

  /** For a failed copy, with what it left in the sink. */
  public CommandFailure(String message, @Nullable SinkContents sink) {
    super(message);
    this.sink = sink;
  }

  public @Nullable SinkContents sink() {
    return sink;
  }
}
