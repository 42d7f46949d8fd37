package io.rowferry.activities.testing;

/** A pair of engines to copy between. */
public record Route(Db.Flavor from, Db.Flavor to) {
  @Override
  public String toString() {
    return from + " to " + to;
  }
}
