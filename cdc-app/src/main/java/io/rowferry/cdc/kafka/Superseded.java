package io.rowferry.cdc.kafka;

import java.io.Serial;

/** Another instance has taken the stream, so this one must let go of it and not try again. */
public final class Superseded extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public Superseded() {
    super("Another instance has taken the stream over.");
  }
}
