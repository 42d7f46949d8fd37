package io.rowferry.activities.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * Converts cells from one type to another. Most cells need no change, which {@code unchanged}
 * detects from their bytes without allocating. Only the others go through {@code exact}.
 *
 * @param exact returns the same value in the target's format, or throws {@link RefusedValue}
 */
public record Conversion(Check unchanged, UnaryOperator<byte[]> exact) {
  static final Check NEVER = (data, from, to) -> false;

  /** For a target that holds every value of the source. */
  public static final Conversion NONE = new Conversion((data, from, to) -> true, cell -> cell);

  /** A test of one cell. */
  public interface Check {
    boolean passes(byte[] data, int from, int to);
  }

  /** Whether the target can hold the cell's value. */
  public boolean accepts(byte[] cell) {
    try {
      return unchanged.passes(cell, 0, cell.length) || exact.apply(cell) != null;
    } catch (RefusedValue refused) {
      return false;
    }
  }

  static Conversion ofText(Check unchanged, UnaryOperator<String> exact) {
    return new Conversion(
        unchanged, cell -> exact.apply(TextConversions.decode(cell)).getBytes(UTF_8));
  }

  /** Returns empty if no value of the source kind has a meaning in the target kind. */
  public static Optional<Conversion> between(ValueType from, ValueType to) {
    Kind kind = from.kind();
    if (kind != Kind.TEXT && !accepted(to).contains(kind)) {
      return Optional.empty();
    }
    return switch (to.kind()) {
      case BOOLEAN -> Optional.of(NumberConversions.toBoolean(from));
      case INTEGER -> Optional.of(NumberConversions.toInteger(from, to));
      case DECIMAL -> Optional.of(NumberConversions.toDecimal(from, to));
      case FLOAT -> Optional.of(FloatConversions.toFloat(from, to));
      case TEXT -> Optional.of(TextConversions.toText(from, to));
      case BINARY -> Optional.of(BinaryConversions.toBinary(from, to));
      case BITS -> Optional.of(BinaryConversions.toBits(from, to));
      case DATE, TIMESTAMP, INSTANT ->
          Optional.of(DateTimeConversions.inOneFormat(DateTimeConversions.toDate(from, to), to));
      case TIME ->
          Optional.of(DateTimeConversions.inOneFormat(DateTimeConversions.toTime(from, to), to));
      case UUID -> Optional.of(BinaryConversions.toUuid(from));
      case JSON -> Optional.of(JsonConversions.toJson(from, to));
      case OTHER ->
          to.has(Trait.ROUNDS) || (to.has(Trait.COERCES) && kind == Kind.OTHER)
              ? Optional.empty()
              : Optional.of(TextConversions.toText(from, ValueType.of(Kind.TEXT)));
    };
  }

  /** The kinds that convert to this type, apart from TEXT, which converts to every kind. */
  private static Set<Kind> accepted(ValueType to) {
    return switch (to.kind()) {
      case BOOLEAN, INTEGER, DECIMAL, FLOAT ->
          EnumSet.of(Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.BITS);
      case TEXT -> EnumSet.allOf(Kind.class);
      case BINARY -> EnumSet.of(Kind.BINARY, Kind.UUID, Kind.JSON);
      case BITS -> EnumSet.of(Kind.BITS, Kind.BOOLEAN, Kind.INTEGER);
      case DATE, TIMESTAMP, INSTANT -> EnumSet.of(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT);
      case TIME -> EnumSet.of(Kind.TIME, Kind.OTHER);
      case UUID -> EnumSet.of(Kind.UUID, Kind.BINARY);
      case JSON -> EnumSet.of(Kind.JSON);
      case OTHER -> EnumSet.of(Kind.OTHER, Kind.TIME, Kind.JSON);
    };
  }
}
