package io.rowferry.activities.stream;

import java.io.Serial;

/** The stream's tables have changed, or one must be loaded again, so its parts start anew. */
public final class RestartException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public RestartException(String why) {
    super(why);
  }
}
