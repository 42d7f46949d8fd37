package io.rowferry.connectors.batch;

import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.time.LocalDate;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Defines typed cells, which hold a {@code long} instead of text. They spare a source the
 * formatting of a value, and a sink the parsing.
 *
 * <ul>
 *   <li>INTEGER: the value.
 *   <li>DECIMAL: the value times ten to the power of the column's scale.
 *   <li>FLOAT: {@link Double#doubleToLongBits}, also for 32 bits.
 *   <li>DATE: days since 1970, for the years 1 to 9999.
 *   <li>TIME: microseconds since midnight, before 24:00:00.
 *   <li>TIMESTAMP and INSTANT: microseconds since 1970, for the years 1 to 9999.
 * </ul>
 *
 * <p>A typed value is always within its source column's precision. Any other value, such as an
 * infinite date, is a text cell in the same column. It is converted or refused like all text.
 */
public final class TypedCells {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
  public static final int MICRO_DIGITS = 6;

  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long END_DAY = LocalDate.of(10_000, 1, 1).toEpochDay();

  /** Traits that only add values to a type. */
  private static final Set<Trait> WIDENING = Set.of(Trait.NAN, Trait.INFINITY, Trait.FAR_DATES);

  private TypedCells() {}

  /** Whether the target type holds every typed cell of the source type, as the same number. */
  public static boolean fit(ValueType from, ValueType to) {
    if (from.kind() != to.kind()
        || !WIDENING.containsAll(from.traits())
        || !WIDENING.containsAll(to.traits())
        || from.precision() > to.precision()) {
      return false;
    }
    return switch (from.kind()) {
      case INTEGER, DATE, TIMESTAMP, INSTANT -> true;
      // A sink that has no type for times keeps them as text, and declares a finer precision.
      case TIME -> to.precision() <= MICRO_DIGITS;
      case DECIMAL ->
          from.precision() > 0
              && to.precision() <= CellParser.LONG_DIGITS
              && from.scale() == to.scale()
              && from.scale() >= 0
              && from.scale() <= from.precision();
      case FLOAT -> to.scale() < 0 && to.has(Trait.NAN) && to.has(Trait.INFINITY);
      case BOOLEAN, TEXT, BINARY, BITS, UUID, JSON, OTHER -> false;
    };
  }

  /** Whether the day is in the years 1 to 9999. */
  public static boolean isInRange(long epochDay) {
    return epochDay >= FIRST_DAY && epochDay < END_DAY;
  }

  /** Returns a cell as text, whether it is typed or not. Null for NULL. */
  public static @Nullable String text(RowBatch batch, int row, int column, ValueType type) {
    if (!batch.isTyped(row, column)) {
      return batch.text(row, column);
    }
    RowBatch one = new RowBatch(1, 1);
    addAsText(one, type, batch.typed(row, column));
    return one.text(0, 0);
  }

  /** Adds a text cell with the value of a typed cell. */
  public static void addAsText(RowBatch batch, ValueType type, long value) {
    long second = Math.floorDiv(value, MICROS_PER_SECOND);
    int nano = (int) Math.floorMod(value, MICROS_PER_SECOND) * 1000;
    switch (type.kind()) {
      case INTEGER -> CellFormatter.addInteger(batch, value);
      case DECIMAL -> CellFormatter.addDecimal(batch, value, type.scale());
      case FLOAT -> CellFormatter.addFloat(batch, Double.longBitsToDouble(value));
      case DATE -> CellFormatter.addDate(batch, value);
      case TIME -> CellFormatter.addTime(batch, second, nano);
      case TIMESTAMP, INSTANT -> CellFormatter.addTimestamp(batch, second, nano);
      case BOOLEAN, TEXT, BINARY, BITS, UUID, JSON, OTHER ->
          throw new IllegalArgumentException(type.kind() + " has no typed cells.");
    }
  }
}
