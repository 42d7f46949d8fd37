package io.rowferry.connectors.file.parquet;

import static io.rowferry.connectors.batch.TypedCells.MICROS_PER_SECOND;
import static io.rowferry.connectors.batch.TypedCells.MICRO_DIGITS;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.Set;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;

/** A page of integers or floats, which are also how Parquet stores times and small decimals. */
final class NumberValues extends PlainValues {
  private static final Set<Kind> TIMES = Set.of(Kind.TIME, Kind.TIMESTAMP, Kind.INSTANT);

  private final ValueType type;

  /** Whether a typed cell's number is not yet the one that the file stores. */
  private final boolean converts;

  /** The bits that {@link #sortKey} inverts in every value, and in a negative one. */
  private final long alwaysInverted;

  private final long invertedIfNegative;

  private long leastKey;
  private long greatestKey;

  NumberValues(PrimitiveType field, int width) {
    super(field, width);
    type = ParquetTypes.valueType(field);
    boolean floating = type.kind() == Kind.FLOAT;
    converts =
        floating
            ? width == Float.BYTES
            : TIMES.contains(type.kind()) && type.precision() != MICRO_DIGITS;
    alwaysInverted = type.has(Trait.UNSIGNED) ? Long.MIN_VALUE : 0;
    invertedIfNegative = !floating ? 0 : width == Float.BYTES ? Integer.MAX_VALUE : Long.MAX_VALUE;
  }

  @Override
  void add(RowBatch batch, int column) {
    int rows = batch.rows();
    byte[] out = reserve(rows * width);
    int at = size;
    long least = count == 0 ? Long.MAX_VALUE : leastKey;
    long greatest = count == 0 ? Long.MIN_VALUE : greatestKey;
    for (int row = 0; row < rows; row++) {
      long value;
      if (batch.isTyped(row, column)) {
        value = converts ? convert(batch.typed(row, column)) : batch.typed(row, column);
      } else if (batch.isNull(row, column)) {
        continue;
      } else {
        int start = batch.start(row, column);
        value = parse(batch.data(), start, start + batch.length(row, column));
      }
      // The next value overwrites the upper half of a 32-bit one.
      LONGS.set(out, at, value);
      at += width;
      long key = sortKey(value);
      least = Math.min(least, key);
      greatest = Math.max(greatest, key);
    }
    size = at;
    count = at / width;
    leastKey = least;
    greatestKey = greatest;
  }

  @Override
  void addBounds(Statistics<?> statistics) {
    for (long key : new long[] {leastKey, greatestKey}) {
      long value = sortKey(key);
      if (type.kind() == Kind.FLOAT && width == Float.BYTES) {
        statistics.updateStats(Float.intBitsToFloat((int) value));
      } else if (type.kind() == Kind.FLOAT) {
        statistics.updateStats(Double.longBitsToDouble(value));
      } else if (width == Integer.BYTES) {
        statistics.updateStats((int) value);
      } else {
        statistics.updateStats(value);
      }
    }
  }

  /**
   * Returns a signed number that sorts as the value does, with NaN last. Applied to that number, it
   * returns the value again.
   */
  private long sortKey(long value) {
    return value ^ alwaysInverted ^ ((value >> 63) & invertedIfNegative);
  }

  private long convert(long typed) {
    if (type.kind() == Kind.FLOAT) {
      return Float.floatToIntBits((float) Double.longBitsToDouble(typed));
    }
    if (type.precision() < MICRO_DIGITS) {
      return typed / CellParser.tenTo(MICRO_DIGITS - type.precision());
    }
    return inUnits(
        Math.floorDiv(typed, MICROS_PER_SECOND),
        Math.floorMod(typed, MICROS_PER_SECOND)
            * CellParser.tenTo(type.precision() - MICRO_DIGITS));
  }

  private long parse(byte[] cell, int from, int to) {
    int places = type.precision();
    return switch (type.kind()) {
      case FLOAT ->
          width == Float.BYTES
              ? Float.floatToIntBits(CellParser.toFloat(cell, from, to))
              : Double.doubleToLongBits(CellParser.toDouble(cell, from, to));
      case DECIMAL -> CellParser.unscaled(cell, from, to, type.scale());
      case DATE -> CellParser.epochDay(cell, from, to);
      case TIME ->
          inUnits(
              CellParser.second(cell, from), CellParser.fractionOfSecond(cell, from, to, places));
      case TIMESTAMP, INSTANT ->
          inUnits(
              CellParser.epochSecond(cell, from, to),
              CellParser.fractionOfSecond(cell, from + CellParser.TIME_START, to, places));
      case INTEGER, BOOLEAN, TEXT, BINARY, BITS, UUID, JSON, OTHER ->
          CellParser.integer(cell, from, to);
    };
  }

  private long inUnits(long second, long fraction) {
    long unit = CellParser.tenTo(type.precision());
    if (Math.abs(second) >= Long.MAX_VALUE / unit) {
      throw StoreException.badRow(
          "Parquet's nanoseconds reach only from 1677 to 2262."
              + " For a new file, set the sink's parameter parquet.timeUnit=micros.",
          null);
    }
    return second * unit + fraction;
  }
}
