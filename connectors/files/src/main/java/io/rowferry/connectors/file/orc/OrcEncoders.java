package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.TypedCells;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DateColumnVector;
import org.apache.orc.storage.ql.exec.vector.Decimal64ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;

/** Converts cells to ORC column vectors. */
final class OrcEncoders {
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final int NANOS_PER_SECOND = 1_000_000_000;

  private OrcEncoders() {}

  interface Encoder {
    void set(int row, byte[] data, int from, int to);
  }

  /** Sets a value from one of the {@link TypedCells}. Only vectors of numbers and times get any. */
  static void setTyped(ColumnVector vector, int row, long value) {
    if (vector instanceof LongColumnVector longs) {
      longs.vector[row] = value;
    } else if (vector instanceof DoubleColumnVector doubles) {
      doubles.vector[row] = Double.longBitsToDouble(value);
    } else {
      setTimestamp(
          (TimestampColumnVector) vector,
          row,
          Math.floorDiv(value, TypedCells.MICROS_PER_SECOND),
          (int) Math.floorMod(value, TypedCells.MICROS_PER_SECOND) * 1000);
    }
  }

  static Encoder of(TypeDescription type, ColumnVector vector) {
    int scale = type.getScale();
    if (vector instanceof Decimal64ColumnVector small) {
      return (row, data, from, to) ->
          small.vector[row] = CellParser.unscaled(data, from, to, scale);
    } else if (vector instanceof DecimalColumnVector large) {
      return (row, data, from, to) ->
          large.vector[row].set(HiveDecimal.create(CellParser.decimal(data, from, to, scale)));
    } else if (vector instanceof DateColumnVector dates) {
      dates.setUsingProlepticCalendar(true);
      return (row, data, from, to) -> dates.vector[row] = CellParser.epochDay(data, from, to);
    } else if (vector instanceof LongColumnVector longs) {
      return (row, data, from, to) -> longs.vector[row] = CellParser.integer(data, from, to);
    } else if (vector instanceof DoubleColumnVector doubles) {
      return type.getCategory() == Category.FLOAT
          ? (row, data, from, to) -> doubles.vector[row] = CellParser.toFloat(data, from, to)
          : (row, data, from, to) -> doubles.vector[row] = CellParser.toDouble(data, from, to);
    } else if (vector instanceof TimestampColumnVector timestamps) {
      timestamps.setUsingProlepticCalendar(true);
      timestamps.setIsUTC(true);
      return (row, data, from, to) ->
          setTimestamp(
              timestamps,
              row,
              CellParser.epochSecond(data, from, to),
              (int) CellParser.fractionOfSecond(data, from + CellParser.TIME_START, to, 9));
    }
    BytesColumnVector bytes = (BytesColumnVector) vector;
    return (row, data, from, to) -> bytes.setRef(row, data, from, to - from);
  }

  private static void setTimestamp(
      TimestampColumnVector timestamps, int row, long second, int nanos) {
    // ORC rounds seconds toward 0, which would move the last second of 1969 into 1970. A negative
    // fraction, as Arrow writes it, avoids that.
    boolean lastOf1969 = second == -1 && nanos >= NANOS_PER_MILLI;
    timestamps.time[row] = lastOf1969 ? 0 : second * 1000 + nanos / NANOS_PER_MILLI;
    timestamps.nanos[row] = lastOf1969 ? nanos - NANOS_PER_SECOND : nanos;
  }
}
