package io.rowferry.workflows.run;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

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

  private final transient @Nullable SinkContents sink;

  public StepFailure(Kind kind, String message) {
    this(kind, message, null);
  }

  private StepFailure(Kind kind, String message, @Nullable SinkContents sink) {
    super(message);
    this.kind = kind;
    this.sink = sink;
  }

  /** This failure as the end of a run, which has left the sink so. */
  public StepFailure leaving(@Nullable SinkContents contents) {
    return new StepFailure(kind, String.valueOf(getMessage()), contents);
  }

  /** What the run that this failure ended has left in the sink; null for a single step's. */
  public @Nullable SinkContents sink() {
    return sink;
  }

  public Kind kind() {
    return kind;
  }
}
