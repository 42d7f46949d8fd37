package io.rowferry.connectors.table;

import java.math.BigInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state of a sequence, an identity or an auto-increment counter when it was looked up.
 *
 * @param name for messages
 * @param position one step before the next number; null if the account may not read it
 * @param mover sets a new position and may commit; null if the account is known to lack the
 *     privilege
 * @param options what the same engine needs to create it; null if it cannot be created
 */
public record Sequence(
    String name,
    @Nullable BigInteger position,
    boolean ascends,
    @Nullable Consumer<BigInteger> mover,
    @Nullable String options) {

  /** Whether it may still generate a number that the other position has already passed. */
  public boolean isBehind(BigInteger other) {
    return position == null || other.compareTo(position) == (ascends ? 1 : -1);
  }
}
