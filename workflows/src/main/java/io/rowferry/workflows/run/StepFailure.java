package io.rowferry.workflows.run;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** Why a step failed. The message is for the user: it names the cause and holds no secret. */
public final class StepFailure extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** Whether another attempt can help. */
  public enum Kind {
    /** A retry may succeed, as after a lost connection. */
    TRANSIENT,
    /** Retrying cannot help until the user changes something. */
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

  public static StepFailure permanent(String message) {
    return new StepFailure(Kind.PERMANENT, message);
  }

  /** Returns this failure as that of a whole run, with what the run left in the sink. */
  public StepFailure withSink(@Nullable SinkContents contents) {
    return new StepFailure(kind, String.valueOf(getMessage()), contents);
  }

  /** What the failed run left in the sink. Null for the failure of a single step. */
  public @Nullable SinkContents sink() {
    return sink;
  }

  public Kind kind() {
    return kind;
  }
}
