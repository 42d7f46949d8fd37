package io.rowferry.connectors.type;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Describes the values that a column can hold.
 *
 * @param length the maximum number of characters, bytes or bits; 0 for no limit
 * @param precision see {@link Kind}
 * @param scale a DECIMAL's digits after the point; for a FLOAT, the digits it rounds to, or -1
 * @param labels the only texts allowed; empty if any text is allowed
 */
public record ValueType(
    Kind kind, long length, int precision, int scale, Set<Trait> traits, List<String> labels) {

  public ValueType {
    Set<Trait> ordered = EnumSet.noneOf(Trait.class);
    ordered.addAll(traits);
    traits = Collections.unmodifiableSet(ordered);
    labels = List.copyOf(labels);
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0, 0, Set.of(), List.of());
  }

  public static ValueType sized(Kind kind, long length) {
    return new ValueType(kind, length, 0, 0, Set.of(), List.of());
  }

  public static ValueType precise(Kind kind, int precision) {
    return new ValueType(kind, 0, precision, kind == Kind.FLOAT ? -1 : 0, Set.of(), List.of());
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, 0, precision, scale, Set.of(), List.of());
  }

  public ValueType with(Trait... more) {
    Set<Trait> all = new HashSet<>(traits);
    all.addAll(List.of(more));
    return new ValueType(kind, length, precision, scale, all, labels);
  }

  public ValueType without(Trait trait) {
    Set<Trait> rest = new HashSet<>(traits);
    rest.remove(trait);
    return new ValueType(kind, length, precision, scale, rest, labels);
  }

  public ValueType withLabels(List<String> allowed) {
    return new ValueType(kind, length, precision, scale, traits, allowed);
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** The bits that a signed integer needs to hold every value of this INTEGER. */
  public int signedBits() {
    return has(Trait.UNSIGNED) ? precision + 1 : precision;
  }
}
