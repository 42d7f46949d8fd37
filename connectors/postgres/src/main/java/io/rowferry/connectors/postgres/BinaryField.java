package io.rowferry.connectors.postgres;

import static io.rowferry.connectors.batch.TypedCells.MICROS_PER_DAY;
import static io.rowferry.connectors.batch.TypedCells.MICROS_PER_SECOND;
import static io.rowferry.connectors.batch.TypedCells.MICRO_DIGITS;

import io.rowferry.connectors.batch.CellFormatter;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.type.ValueType;
import java.time.LocalDate;
import java.util.UUID;
import org.postgresql.core.Oid;
import org.postgresql.util.ByteConverter;

/**
 * Decodes one column of a binary COPY. A value that cannot be a typed cell becomes the same text
 * cell that a text COPY gives.
 */
final class BinaryField {
  /** The server counts days and microseconds from the year 2000. */
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();

  private static final byte[] BOOLEANS = {'0', '1'};

  private final Format format;
  private final ValueType type;
  private final boolean typed;

  /** The microseconds that one step of a time column's precision has. */
  private final long step;

  /** Dense constants, so that choosing among them for each cell is one jump. */
  private enum Format {
    BYTES,
    JSONB,
    BOOLEAN,
    INT2,
    INT4,
    INT8,
    FLOAT4,
    FLOAT8,
    NUMERIC,
    DATE,
    TIME,
    TIMESTAMP,
    UUID
  }

  /** {@code oid} is the type that the server sends, and {@code type} is the planned one. */
  BinaryField(int oid, ValueType type, boolean typed) {
    this.format = format(oid);
    this.type = type;
    this.typed = typed;
    this.step = CellParser.tenTo(Math.max(0, MICRO_DIGITS - type.precision()));
  }

  /** Whether the binary format of this type can be decoded into cells of the planned type. */
  static boolean decodes(ValueType planned, int oid) {
    return switch (planned.kind()) {
      case BOOLEAN -> oid == Oid.BOOL;
      case INTEGER -> oid == Oid.INT2 || oid == Oid.INT4 || oid == Oid.INT8;
      case DECIMAL -> oid == Oid.NUMERIC;
      case FLOAT -> oid == (planned.precision() == Float.SIZE ? Oid.FLOAT4 : Oid.FLOAT8);
      case TEXT -> oid == Oid.TEXT || oid == Oid.VARCHAR || oid == Oid.BPCHAR;
      case BINARY -> oid == Oid.BYTEA;
      case DATE -> oid == Oid.DATE;
      case TIME -> oid == Oid.TIME;
      case TIMESTAMP -> oid == Oid.TIMESTAMP;
      case INSTANT -> oid == Oid.TIMESTAMPTZ;
      case UUID -> oid == Oid.UUID;
      case JSON -> oid == Oid.JSON || oid == Oid.JSONB;
      case BITS, OTHER -> false;
    };
  }

  void add(RowBatch batch, byte[] data, int at, int length) {
    switch (format) {
      case BYTES -> batch.add(data, at, length);
      // The first byte is the format's version.
      case JSONB -> batch.add(data, at + 1, length - 1);
      case BOOLEAN -> batch.add(BOOLEANS, data[at], 1);
      case INT2 -> addInteger(batch, ByteConverter.int2(data, at), Short.SIZE);
      case INT4 -> addInteger(batch, ByteConverter.int4(data, at), Integer.SIZE);
      case INT8 -> addInteger(batch, ByteConverter.int8(data, at), Long.SIZE);
      case FLOAT4 -> batch.addTyped(Double.doubleToLongBits(ByteConverter.float4(data, at)));
      case FLOAT8 -> batch.addTyped(Double.doubleToLongBits(ByteConverter.float8(data, at)));
      case NUMERIC -> addNumeric(batch, data, at);
      case DATE -> addDate(batch, ByteConverter.int4(data, at));
      case TIME -> addTime(batch, ByteConverter.int8(data, at));
      case TIMESTAMP -> addTimestamp(batch, ByteConverter.int8(data, at));
      case UUID ->
          batch.addText(
              new UUID(ByteConverter.int8(data, at), ByteConverter.int8(data, at + Long.BYTES))
                  .toString());
    }
  }

  private void addInteger(RowBatch batch, long value, int bits) {
    if (typed && bits <= type.precision()) {
      batch.addTyped(value);
    } else {
      CellFormatter.addInteger(batch, value);
    }
  }

  private void addNumeric(RowBatch batch, byte[] data, int at) {
    long unscaled =
        typed
            ? BinaryNumeric.unscaled(data, at, type.precision(), type.scale())
            : BinaryNumeric.DOES_NOT_FIT;
    if (unscaled == BinaryNumeric.DOES_NOT_FIT) {
      BinaryNumeric.addAsText(batch, data, at);
    } else {
      batch.addTyped(unscaled);
    }
  }

  private void addDate(RowBatch batch, int days) {
    if (typed && TypedCells.isInRange(EPOCH_DAY + days)) {
      batch.addTyped(EPOCH_DAY + days);
    } else if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      addInfinity(batch, days);
    } else {
      CellFormatter.addDate(batch, EPOCH_DAY + days);
    }
  }

  private void addTime(RowBatch batch, long micros) {
    if (typed && micros < MICROS_PER_DAY && isWithinPrecision(micros)) {
      batch.addTyped(micros);
    } else {
      TypedCells.addAsText(batch, type, micros);
    }
  }

  private void addTimestamp(RowBatch batch, long micros) {
    if (typed
        && TypedCells.isInRange(EPOCH_DAY + Math.floorDiv(micros, MICROS_PER_DAY))
        && isWithinPrecision(micros)) {
      batch.addTyped(EPOCH_DAY * MICROS_PER_DAY + micros);
    } else if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      addInfinity(batch, micros);
    } else {
      // The last years would overflow as microseconds since 1970.
      CellFormatter.addTimestamp(
          batch,
          EPOCH_DAY * (MICROS_PER_DAY / MICROS_PER_SECOND)
              + Math.floorDiv(micros, MICROS_PER_SECOND),
          (int) Math.floorMod(micros, MICROS_PER_SECOND) * 1000);
    }
  }

  private boolean isWithinPrecision(long micros) {
    return step == 1 || micros % step == 0;
  }

  private static void addInfinity(RowBatch batch, long sign) {
    batch.addText(sign > 0 ? "infinity" : "-infinity");
  }

  private static Format format(int oid) {
    return switch (oid) {
      case Oid.JSONB -> Format.JSONB;
      case Oid.BOOL -> Format.BOOLEAN;
      case Oid.INT2 -> Format.INT2;
      case Oid.INT4 -> Format.INT4;
      case Oid.INT8 -> Format.INT8;
      case Oid.FLOAT4 -> Format.FLOAT4;
      case Oid.FLOAT8 -> Format.FLOAT8;
      case Oid.NUMERIC -> Format.NUMERIC;
      case Oid.DATE -> Format.DATE;
      case Oid.TIME -> Format.TIME;
      case Oid.TIMESTAMP, Oid.TIMESTAMPTZ -> Format.TIMESTAMP;
      case Oid.UUID -> Format.UUID;
      default -> Format.BYTES;
    };
  }
}
