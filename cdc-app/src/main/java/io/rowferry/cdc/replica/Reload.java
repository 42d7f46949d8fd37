package io.rowferry.cdc.replica;

import java.io.Serial;

/** The stream's tables have changed, or one must be loaded again, so its parts start anew. */
public final class Reload extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public Reload(String why) {
    super(why);
  }
}
