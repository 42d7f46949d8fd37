package io.rowferry.connectors.migration;

/** What becomes of one object of the source. */
public enum ObjectOutcome {
  /** The target's object behaves as the source's does. */
  CONVERTED,
  /** The target gets the object, and its notes say how it differs. */
  DIFFERENT,
  /** The user must create the object. Its notes say why. */
  MANUAL,
  /** The migration does not select the object, or a table that it needs. */
  LEFT_OUT;

  public boolean reachesTarget() {
    return this == CONVERTED || this == DIFFERENT;
  }
}
