package io.rowferry.connectors.file.parquet;

import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.jsonType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timeType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.uuidType;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.util.Locale;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.EnumLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Maps between Parquet's types and Rowferry's. A column's native type is its physical and logical
 * type, as in {@code int32 (DATE)}, optionally followed by {@code of} and its {@link
 * StringContent}.
 */
final class ParquetTypes {
  private static final String NESTED = "group";
  private static final String OF = " of ";
  private static final int INT_DIGITS = 9;
  private static final int UUID_BYTES = 16;

  private ParquetTypes() {}

  static Column column(Type field, StringContent noted) {
    boolean nullable = !field.isRepetition(Type.Repetition.REQUIRED);
    if (!isPlain(field)) {
      return Column.of(field.getName(), NESTED, ValueType.of(Kind.JSON), nullable);
    }
    PrimitiveType plain = field.asPrimitiveType();
    LogicalTypeAnnotation logical = plain.getLogicalTypeAnnotation();
    StringContent form = formOf(plain, noted);
    String physical = plain.getPrimitiveTypeName().name().toLowerCase(Locale.ROOT);
    return Column.of(
        field.getName(),
        physical
            + (physical.startsWith("fixed") ? "(" + plain.getTypeLength() + ")" : "")
            + (logical == null ? "" : " (" + logical + ")")
            + (form == StringContent.TEXT ? "" : OF + form.note()),
        form == StringContent.TEXT ? valueType(plain) : form.type(),
        nullable);
  }

  static boolean isPlain(Type field) {
    return field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED);
  }

  static StringContent formOf(PrimitiveType type, StringContent noted) {
    return type.getLogicalTypeAnnotation() instanceof StringLogicalTypeAnnotation
        ? noted
        : StringContent.TEXT;
  }

  static StringContent formOf(Column column) {
    int of = column.nativeType().indexOf(OF);
    return StringContent.noted(of < 0 ? null : column.nativeType().substring(of + OF.length()));
  }

  static ValueType valueType(PrimitiveType type) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return ValueType.decimal(decimal.getPrecision(), decimal.getScale());
    } else if (logical instanceof IntLogicalTypeAnnotation integer) {
      ValueType signed = ValueType.precise(Kind.INTEGER, integer.getBitWidth());
      return integer.isSigned() ? signed : signed.with(Trait.UNSIGNED);
    } else if (logical instanceof DateLogicalTypeAnnotation) {
      return ValueType.of(Kind.DATE).with(Trait.FAR_DATES);
    } else if (logical instanceof TimeLogicalTypeAnnotation time) {
      return ValueType.precise(Kind.TIME, places(time.getUnit()));
    } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
      Kind kind = timestamp.isAdjustedToUTC() ? Kind.INSTANT : Kind.TIMESTAMP;
      return ValueType.precise(kind, places(timestamp.getUnit())).with(Trait.FAR_DATES);
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return ValueType.of(Kind.UUID);
    } else if (logical instanceof JsonLogicalTypeAnnotation) {
      return ValueType.of(Kind.JSON);
    } else if (logical instanceof Float16LogicalTypeAnnotation) {
      return floating(Float.SIZE);
    } else if (logical instanceof StringLogicalTypeAnnotation
        || logical instanceof EnumLogicalTypeAnnotation
        || logical instanceof IntervalLogicalTypeAnnotation
        || logical instanceof UnknownLogicalTypeAnnotation) {
      return StringContent.TEXT.type();
    }
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> ValueType.of(Kind.BOOLEAN);
      case INT32 -> ValueType.precise(Kind.INTEGER, Integer.SIZE);
      case INT64 -> ValueType.precise(Kind.INTEGER, Long.SIZE);
      case INT96 -> ValueType.precise(Kind.TIMESTAMP, 9).with(Trait.FAR_DATES);
      case FLOAT -> floating(Float.SIZE);
      case DOUBLE -> floating(Double.SIZE);
      case BINARY, FIXED_LEN_BYTE_ARRAY -> ValueType.of(Kind.BINARY);
    };
  }

  /**
   * Returns the column as it is stored in a new file.
   *
   * @param unit the unit of times and timestamps, or null to follow the source
   */
  static Column design(Column wanted, @Nullable TimeUnit unit) {
    return column(
        fieldFor(wanted.type(), unit).named(wanted.name()),
        wanted.type().kind() == Kind.JSON ? StringContent.TEXT : StringContent.of(wanted.type()));
  }

  /** Builds the field for writing a column that came from {@link #column} or {@link #design}. */
  static PrimitiveType field(Column column) {
    String type = column.nativeType().replaceFirst(OF + ".*", "");
    if (type.matches(NESTED + "|int96|.*\\((FLOAT16|INTERVAL|UNKNOWN|GEO.*)\\)")) {
      throw StoreException.permanent(
          "Column %s of the file is %s, which Rowferry reads but does not write."
                  .formatted(column.name(), type.equals(NESTED) ? "nested" : type)
              + " Write to another file.");
    }
    PrimitiveType parsed =
        MessageTypeParser.parseMessageType(
                "message m { optional " + type.replaceFirst("^\\S+", "$0 field") + "; }")
            .getType(0)
            .asPrimitiveType();
    return Types.primitive(
            parsed.getPrimitiveTypeName(),
            column.nullable() ? Type.Repetition.OPTIONAL : Type.Repetition.REQUIRED)
        .length(parsed.getTypeLength())
        .as(parsed.getLogicalTypeAnnotation())
        .named(column.name());
  }

  private static Types.PrimitiveBuilder<PrimitiveType> fieldFor(
      ValueType type, @Nullable TimeUnit chosen) {
    // Nanoseconds cover only the years 1677 to 2262, so use them only for types that declare that
    // precision.
    TimeUnit unit =
        chosen != null
            ? chosen
            : type.precision() > 6 && !type.has(Trait.LOOSE) ? TimeUnit.NANOS : TimeUnit.MICROS;
    return switch (type.kind()) {
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
      case INTEGER -> type.precision() > Long.SIZE ? string() : integer(type);
      case DECIMAL -> decimal(StringContent.fixedDecimal(type));
      case FLOAT ->
          Types.optional(
              type.precision() == Float.SIZE ? PrimitiveTypeName.FLOAT : PrimitiveTypeName.DOUBLE);
      case BINARY -> Types.optional(PrimitiveTypeName.BINARY);
      case DATE -> Types.optional(PrimitiveTypeName.INT32).as(dateType());
      case TIME ->
          type.has(Trait.DURATION)
              ? string()
              : Types.optional(
                      unit == TimeUnit.MILLIS ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64)
                  .as(timeType(false, unit));
      case TIMESTAMP, INSTANT ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(timestampType(type.kind() == Kind.INSTANT, unit));
      case UUID ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY).length(UUID_BYTES).as(uuidType());
      case JSON -> Types.optional(PrimitiveTypeName.BINARY).as(jsonType());
      case TEXT, BITS, OTHER -> string();
    };
  }

  private static Types.PrimitiveBuilder<PrimitiveType> string() {
    return Types.optional(PrimitiveTypeName.BINARY).as(stringType());
  }

  private static Types.PrimitiveBuilder<PrimitiveType> integer(ValueType type) {
    int bits = Byte.SIZE;
    while (bits < type.precision()) {
      bits *= 2;
    }
    return Types.optional(bits == Long.SIZE ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32)
        .as(intType(bits, !type.has(Trait.UNSIGNED)));
  }

  private static Types.PrimitiveBuilder<PrimitiveType> decimal(@Nullable ValueType type) {
    if (type == null) {
      return string();
    }
    int digits = type.precision();
    return (digits > CellParser.LONG_DIGITS
            ? Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                .length(BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1)
            : Types.optional(
                digits > INT_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32))
        .as(decimalType(type.scale(), digits));
  }

  private static ValueType floating(int bits) {
    return ValueType.precise(Kind.FLOAT, bits).with(Trait.NAN, Trait.INFINITY);
  }

  private static int places(TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 3;
      case MICROS -> 6;
      case NANOS -> 9;
    };
  }
}
