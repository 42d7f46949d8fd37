package io.rowferry.connectors.sql.schema;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.util.Optional;

/** Conditions that limit a column to the values of its source's type. */
public final class Restrictions {
  private Restrictions() {}

  /**
   * For a column of signed integers that have {@code bits} bits. Empty if it holds no other values.
   */
  public static Optional<String> integer(String column, ValueType source, int bits) {
    if (source.has(Trait.YEAR)) {
      return Optional.of(column + " = 0 OR " + column + " BETWEEN 1901 AND 2155");
    }
    boolean unsigned = source.has(Trait.UNSIGNED);
    if (source.signedBits() == bits) {
      return unsigned ? Optional.of(column + " >= 0") : Optional.empty();
    }
    BigInteger highest = BigInteger.TWO.pow(source.signedBits() - 1).subtract(BigInteger.ONE);
    return Optional.of(
        column + " BETWEEN " + (unsigned ? BigInteger.ZERO : highest.not()) + " AND " + highest);
  }

  /** Empty if the source's type has no limit. */
  public static Optional<String> length(String column, ValueType source) {
    boolean bytes = source.kind() == Kind.BINARY || source.has(Trait.LENGTH_IN_BYTES);
    return source.length() == 0
        ? Optional.empty()
        : Optional.of(
            (bytes ? "octet_length(" : "char_length(") + column + ") <= " + source.length());
  }
}
