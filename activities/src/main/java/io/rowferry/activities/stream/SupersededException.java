package io.rowferry.activities.stream;

import java.io.Serial;

/** Another instance has taken the stream over, so this one must stop. */
public final class SupersededException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public SupersededException() {
    super("Another instance has taken the stream over.");
  }
}
