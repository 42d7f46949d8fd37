package io.rowferry.connectors.table;

import java.math.BigInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sequence, an identity or an auto-increment counter, as it was when it was looked up.
 *
 * @param name for messages
 * @param position one step before the next number; null if the account may not read it
 * @param mover gives it a new position, and may commit; null if the account is known to lack the
 *     privilege
 * @param options what a like engine needs to create it; null if it cannot be created
 */
public record Sequence(
    String name,
    @Nullable BigInteger position,
    boolean ascends,
    @Nullable Consumer<BigInteger> mover,
    @Nullable String options) {

  /** Whether it may still hand out a number that the other position has passed. */
  public boolean isBehind(BigInteger other) {
    return position == null || other.compareTo(position) == (ascends ? 1 : -1);
  }
}
