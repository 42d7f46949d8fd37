package io.rowferry.workflows.run;

import java.io.Serial;

/** Why a step failed. The message is for the user: it names the cause and holds no secret. */
public final class StepFailure extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** Whether another attempt can help. */
  public enum Kind {
    /** It may pass, as a lost connection does. */
    TRANSIENT,
    /** It will not pass until the user changes something. */
    PERMANENT,
    /** The attempt was told to stop. */
    CANCELLED
  }

  private final Kind kind;

  public StepFailure(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
