package io.rowferry.activities.stream;

import java.io.Serial;

/** Restarts the stream's tasks, because its tables have changed or one must be loaded again. */
public final class RestartException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public RestartException(String why) {
    super(why);
  }
}
