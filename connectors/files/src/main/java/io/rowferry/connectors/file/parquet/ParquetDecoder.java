package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellFormatter;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.UUID;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Adds the values of one primitive field to a batch. */
final class ParquetDecoder extends PrimitiveConverter {
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long MICROS_PER_DAY = SECONDS_PER_DAY * MICROS_PER_SECOND;
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15).toEpochDay();

  /**
   * Before 1900, Java's old and new time zone rules differ, so Spark's legacy and current
   * timestamps differ too.
   */
  private static final long FIRST_AGREED_DAY = LocalDate.of(1900, 1, 1).toEpochDay();

  private final RowBatch batch;
  private final ValueType type;
  private final StringContent form;
  private final boolean unsigned;
  private final boolean interval;
  private final boolean julian;

  ParquetDecoder(PrimitiveType field, StringContent noted, ParquetFooter footer, RowBatch batch) {
    this.batch = batch;
    type = ParquetTypes.valueType(field);
    form = ParquetTypes.formOf(field, noted);
    unsigned = type.has(Trait.UNSIGNED);
    interval = field.getLogicalTypeAnnotation() instanceof IntervalLogicalTypeAnnotation;
    julian = footer.isJulian(field.getPrimitiveTypeName() == PrimitiveTypeName.INT96);
  }

  @Override
  public void addBoolean(boolean value) {
    CellFormatter.addInteger(batch, value ? 1 : 0);
  }

  @Override
  public void addFloat(float value) {
    CellFormatter.addFloat(batch, value);
  }

  @Override
  public void addDouble(double value) {
    CellFormatter.addFloat(batch, value);
  }

  @Override
  public void addInt(int value) {
    if (type.kind() != Kind.DATE) {
      addLong(unsigned ? Integer.toUnsignedLong(value) : value);
    } else if (!addInfinity(value, Integer.MAX_VALUE)) {
      refuseJulian(value < FIRST_GREGORIAN_DAY);
      CellFormatter.addDate(batch, value);
    }
  }

  @Override
  public void addLong(long value) {
    Kind kind = type.kind();
    if (kind == Kind.INTEGER) {
      if (unsigned && value < 0) {
        batch.addText(Long.toUnsignedString(value));
      } else {
        CellFormatter.addInteger(batch, value);
      }
    } else if (kind == Kind.DECIMAL) {
      CellFormatter.addDecimal(batch, value, type.scale());
    } else if (!addInfinity(value, Long.MAX_VALUE)) {
      long unit = CellParser.tenTo(type.precision());
      int nano = (int) (Math.floorMod(value, unit) * (NANOS_PER_SECOND / unit));
      if (kind == Kind.TIME) {
        CellFormatter.addTime(batch, Math.floorDiv(value, unit), nano);
      } else {
        addTimestamp(Math.floorDiv(value, unit), nano);
      }
    }
  }

  @Override
  public void addBinary(Binary value) {
    ByteBuffer bytes = value.toByteBuffer();
    Kind kind = type.kind();
    int start = bytes.arrayOffset() + bytes.position();
    if (interval) {
      addInterval(bytes.order(ByteOrder.LITTLE_ENDIAN));
    } else if (kind == Kind.TEXT || kind == Kind.JSON) {
      form.add(batch, bytes.array(), start, bytes.remaining());
    } else if (kind == Kind.BINARY) {
      batch.add(bytes.array(), start, bytes.remaining());
    } else if (kind == Kind.DECIMAL) {
      BigInteger unscaled = new BigInteger(bytes.array(), start, bytes.remaining());
      batch.addText(new BigDecimal(unscaled, type.scale()).toPlainString());
    } else if (kind == Kind.UUID) {
      batch.addText(new UUID(bytes.getLong(), bytes.getLong()).toString());
    } else if (kind == Kind.FLOAT) {
      CellFormatter.addFloat(batch, half(bytes.order(ByteOrder.LITTLE_ENDIAN).getShort()));
    } else {
      addInt96(bytes.order(ByteOrder.LITTLE_ENDIAN).getLong(), bytes.getInt());
    }
  }

  /**
   * Spark counts microseconds since Julian day 0 in a long, which overflows for the last 6,000
   * years of its range. Those values appear as years earlier than any that Spark supports.
   */
  private void addInt96(long nanos, int julianDay) {
    long second =
        (julianDay - JULIAN_DAY_OF_1970) * SECONDS_PER_DAY + Math.floorDiv(nanos, NANOS_PER_SECOND);
    long nano = Math.floorMod(nanos, NANOS_PER_SECOND);
    long micros = second * MICROS_PER_SECOND + nano / 1000;
    // Counting microseconds from 1970 overflows in the other direction, which cancels it out.
    if (second < 0 && micros > 0 && julianDay >= Long.MIN_VALUE / MICROS_PER_DAY) {
      second = Math.floorDiv(micros, MICROS_PER_SECOND);
      nano = Math.floorMod(micros, MICROS_PER_SECOND) * 1000;
    }
    addTimestamp(second, (int) nano);
  }

  /** DuckDB writes an infinite date as the largest number, or as its negative. */
  private boolean addInfinity(long value, long largest) {
    boolean infinite = value == largest || value == -largest;
    if (infinite) {
      batch.addText(value < 0 ? "-infinity" : "infinity");
    }
    return infinite;
  }

  private void addTimestamp(long second, int nano) {
    refuseJulian(second < FIRST_AGREED_DAY * SECONDS_PER_DAY);
    CellFormatter.addTimestamp(batch, second, nano);
  }

  private void refuseJulian(boolean early) {
    if (julian && early) {
      throw StoreException.permanent(
          "Spark wrote an early date in its legacy calendar, so it would be read as a different day. Have Spark write the file again with its rebase modes set to CORRECTED.");
    }
  }

  /** Formats the interval as an ISO 8601 duration. */
  private void addInterval(ByteBuffer parts) {
    batch.addText(
        "P%sM%sDT%sS"
            .formatted(
                Integer.toUnsignedString(parts.getInt()),
                Integer.toUnsignedString(parts.getInt()),
                BigDecimal.valueOf(Integer.toUnsignedLong(parts.getInt()), 3).toPlainString()));
  }

  private static double half(short bits) {
    int exponent = bits >> 10 & 0x1f;
    int fraction = bits & 0x3ff;
    double size =
        exponent == 0x1f
            ? (fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN)
            : exponent == 0
                ? Math.scalb((double) fraction, -24)
                : Math.scalb((double) (fraction | 0x400), exponent - 25);
    return bits < 0 ? -size : size;
  }
}
