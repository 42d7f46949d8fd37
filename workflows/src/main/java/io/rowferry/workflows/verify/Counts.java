package io.rowferry.workflows.verify;

/**
 * Rows that differ.
 *
 * @param missing in the source and not in the sink
 * @param extra in the sink and not in the source
 * @param changed under one key on both sides, with other values
 * @param refused in the source, with a value that the sink cannot hold
 */
public record Counts(long missing, long extra, long changed, long refused) {
  public static final Counts NONE = new Counts(0, 0, 0, 0);

  public static Counts one(Difference.Kind kind) {
    return switch (kind) {
      case MISSING -> new Counts(1, 0, 0, 0);
      case EXTRA -> new Counts(0, 1, 0, 0);
      case CHANGED -> new Counts(0, 0, 1, 0);
      case REFUSED -> new Counts(0, 0, 0, 1);
    };
  }

  public Counts plus(Counts other) {
    return new Counts(
        missing + other.missing,
        extra + other.extra,
        changed + other.changed,
        refused + other.refused);
  }

  public long total() {
    return missing + extra + changed + refused;
  }
}
