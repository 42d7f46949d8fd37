package io.rowferry.connectors.iceberg;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Maps between Iceberg's types and Rowferry's. A value for which Iceberg has no type is a string,
 * and the column's comment says what the string holds. Its native type is then as in {@code string
 * of json}.
 */
final class IcebergTypes {
  private static final String OF = " of ";
  private static final String NOTE = StringContent.NOTE + "=";
  private static final int MICROS = 6;
  private static final int INT_DIGITS = 9;
  private static final int UUID_BYTES = 16;
  private static final Pattern WRITTEN =
      Pattern.compile(
          "boolean|int|long|float|double|date|time|timestamp|timestamptz|string|uuid|binary|decimal\\(\\d\\d?, ?\\d\\d?\\)");

  private IcebergTypes() {}

  /**
   * Other readers would take an infinite date for a distant one, so only reading allows far dates.
   */
  static Column column(NestedField field, boolean forReading) {
    StringContent content = content(field);
    ValueType type = content == StringContent.TEXT ? valueType(field.type()) : content.type();
    return Column.of(
        field.name(),
        field.type() + (content == StringContent.TEXT ? "" : OF + content.note()),
        forReading ? type : type.without(Trait.FAR_DATES),
        field.isOptional());
  }

  static StringContent content(NestedField field) {
    String doc = requireNonNullElse(field.doc(), "");
    return field.type().typeId() == Type.TypeID.STRING && doc.startsWith(NOTE)
        ? StringContent.noted(doc.substring(NOTE.length()))
        : StringContent.TEXT;
  }

  /** The column that Rowferry creates for the wanted one. */
  static Column design(Column wanted, boolean required) {
    String type = wanted.nativeType().replaceFirst(OF + ".*", "");
    String name =
        WRITTEN.matcher(type).matches()
                && column(field(0, "", wanted.nativeType(), false), false)
                    .type()
                    .equals(wanted.type().without(Trait.FAR_DATES))
            ? wanted.nativeType()
            : nativeType(wanted.type());
    return column(field(0, wanted.name(), name, required), false);
  }

  /** The column type that a user has named. Empty if Rowferry does not create such a type. */
  static Optional<Column> named(String type) {
    String name = type.strip().toLowerCase(Locale.ROOT);
    TypeName parsed = TypeName.parse(name);
    return WRITTEN.matcher(name).matches()
            && parsed.argument(0, 1) <= 38
            && parsed.argument(0, 1) >= Math.max(1, parsed.argument(1, 0))
        ? Optional.of(column(field(0, "", name, false), false))
        : Optional.empty();
  }

  static NestedField field(int id, String name, String nativeType, boolean required) {
    int of = nativeType.indexOf(OF);
    Type type = Types.fromPrimitiveString(of < 0 ? nativeType : nativeType.substring(0, of));
    String doc = of < 0 ? null : NOTE + nativeType.substring(of + OF.length());
    return required
        ? NestedField.required(id, name, type, doc)
        : NestedField.optional(id, name, type, doc);
  }

  static boolean isWritable(NestedField field) {
    return WRITTEN.matcher(field.type().toString()).matches()
        || field.type().typeId() == Type.TypeID.FIXED;
  }

  static MessageType parquetSchema(List<NestedField> fields) {
    return new MessageType("table", fields.stream().map(IcebergTypes::parquetField).toList());
  }

  /** Converts a cell to the value that Iceberg's partition transforms take. */
  static Object value(Type type, RowBatch batch, int row, int column) {
    if (batch.isTyped(row, column)) {
      return value(type, batch.typed(row, column));
    }
    byte[] data = batch.data();
    int from = batch.start(row, column);
    int to = from + batch.length(row, column);
    return switch (type.typeId()) {
      case BOOLEAN -> data[from] == '1';
      case INTEGER -> Integer.valueOf((int) CellParser.integer(data, from, to));
      case LONG -> Long.valueOf(CellParser.integer(data, from, to));
      case FLOAT -> Float.valueOf(CellParser.toFloat(data, from, to));
      case DOUBLE -> Double.valueOf(CellParser.toDouble(data, from, to));
      case DATE -> Integer.valueOf((int) CellParser.epochDay(data, from, to));
      case TIME ->
          Long.valueOf(
              CellParser.second(data, from) * CellParser.tenTo(MICROS)
                  + CellParser.fractionOfSecond(data, from, to, MICROS));
      case TIMESTAMP ->
          Long.valueOf(
              CellParser.epochSecond(data, from, to) * CellParser.tenTo(MICROS)
                  + CellParser.fractionOfSecond(data, from + CellParser.TIME_START, to, MICROS));
      case DECIMAL -> CellParser.decimal(data, from, to, ((Types.DecimalType) type).scale());
      case STRING -> new String(data, from, to - from, UTF_8);
      case UUID -> UUID.fromString(new String(data, from, to - from, US_ASCII));
      default -> ByteBuffer.wrap(Arrays.copyOfRange(data, from, to));
    };
  }

  private static Object value(Type type, long typed) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> Integer.valueOf((int) typed);
      case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(typed));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(typed));
      case DECIMAL -> BigDecimal.valueOf(typed, ((Types.DecimalType) type).scale());
      default -> Long.valueOf(typed);
    };
  }

  private static String nativeType(ValueType type) {
    String asText = "string" + OF + StringContent.of(type).note();
    return switch (type.kind()) {
      case BOOLEAN -> "boolean";
      case INTEGER ->
          type.signedBits() <= Integer.SIZE
              ? "int"
              : type.signedBits() <= Long.SIZE
                  ? "long"
                  : type.precision() <= Long.SIZE ? "decimal(20, 0)" : asText;
      case DECIMAL ->
          Optional.ofNullable(StringContent.fixedDecimal(type))
              .map(fixed -> "decimal(" + fixed.precision() + ", " + fixed.scale() + ")")
              .orElse(asText);
      case FLOAT -> type.precision() == Float.SIZE ? "float" : "double";
      case BINARY -> "binary";
      case DATE -> "date";
      case TIME -> type.has(Trait.DURATION) ? asText : "time";
      case TIMESTAMP -> "timestamp";
      case INSTANT -> "timestamptz";
      case UUID -> "uuid";
      case JSON, BITS -> asText;
      case TEXT, OTHER -> "string";
    };
  }

  private static ValueType valueType(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> ValueType.of(Kind.BOOLEAN);
      case INTEGER -> ValueType.precise(Kind.INTEGER, Integer.SIZE);
      case LONG -> ValueType.precise(Kind.INTEGER, Long.SIZE);
      case FLOAT -> ValueType.precise(Kind.FLOAT, Float.SIZE).with(Trait.NAN, Trait.INFINITY);
      case DOUBLE -> ValueType.precise(Kind.FLOAT, Double.SIZE).with(Trait.NAN, Trait.INFINITY);
      case DECIMAL ->
          ValueType.decimal(
              ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
      case DATE -> ValueType.of(Kind.DATE).with(Trait.FAR_DATES);
      case TIME -> ValueType.precise(Kind.TIME, MICROS);
      case TIMESTAMP -> moment(((Types.TimestampType) type).shouldAdjustToUTC(), MICROS);
      case TIMESTAMP_NANO -> moment(((Types.TimestampNanoType) type).shouldAdjustToUTC(), 9);
      case STRING, UNKNOWN -> StringContent.TEXT.type();
      case UUID -> ValueType.of(Kind.UUID);
      case STRUCT, LIST, MAP, VARIANT -> ValueType.of(Kind.JSON);
      default -> ValueType.of(Kind.BINARY);
    };
  }

  private static ValueType moment(boolean utc, int digits) {
    return ValueType.precise(utc ? Kind.INSTANT : Kind.TIMESTAMP, digits).with(Trait.FAR_DATES);
  }

  private static org.apache.parquet.schema.Type parquetField(NestedField field) {
    Type type = field.type();
    return switch (type.typeId()) {
      case BOOLEAN -> parquetField(field, PrimitiveTypeName.BOOLEAN, 0, null);
      case INTEGER -> parquetField(field, PrimitiveTypeName.INT32, 0, null);
      case LONG -> parquetField(field, PrimitiveTypeName.INT64, 0, null);
      case FLOAT -> parquetField(field, PrimitiveTypeName.FLOAT, 0, null);
      case DOUBLE -> parquetField(field, PrimitiveTypeName.DOUBLE, 0, null);
      case DATE ->
          parquetField(field, PrimitiveTypeName.INT32, 0, LogicalTypeAnnotation.dateType());
      case TIME ->
          parquetField(
              field,
              PrimitiveTypeName.INT64,
              0,
              LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS));
      case TIMESTAMP ->
          parquetField(
              field,
              PrimitiveTypeName.INT64,
              0,
              LogicalTypeAnnotation.timestampType(
                  ((Types.TimestampType) type).shouldAdjustToUTC(), TimeUnit.MICROS));
      case STRING ->
          parquetField(field, PrimitiveTypeName.BINARY, 0, LogicalTypeAnnotation.stringType());
      case UUID ->
          parquetField(
              field,
              PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
              UUID_BYTES,
              LogicalTypeAnnotation.uuidType());
      case FIXED ->
          parquetField(
              field,
              PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
              ((Types.FixedType) type).length(),
              null);
      case BINARY -> parquetField(field, PrimitiveTypeName.BINARY, 0, null);
      case DECIMAL -> parquetDecimal(field, (Types.DecimalType) type);
      default ->
          throw StoreException.permanent(
              "Column "
                  + field.name()
                  + " is "
                  + type
                  + ", which Rowferry reads but does not write.");
    };
  }

  private static PrimitiveType parquetDecimal(NestedField field, Types.DecimalType type) {
    LogicalTypeAnnotation logical =
        LogicalTypeAnnotation.decimalType(type.scale(), type.precision());
    return type.precision() > CellParser.LONG_DIGITS
        ? parquetField(
            field,
            PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
            org.apache.iceberg.types.TypeUtil.decimalRequiredBytes(type.precision()),
            logical)
        : parquetField(
            field,
            type.precision() > INT_DIGITS ? PrimitiveTypeName.INT64 : PrimitiveTypeName.INT32,
            0,
            logical);
  }

  private static PrimitiveType parquetField(
      NestedField field,
      PrimitiveTypeName physical,
      int length,
      @Nullable LogicalTypeAnnotation logical) {
    return (field.isOptional()
            ? org.apache.parquet.schema.Types.optional(physical)
            : org.apache.parquet.schema.Types.required(physical))
        .length(length)
        .as(logical)
        .id(field.fieldId())
        .named(field.name());
  }
}
