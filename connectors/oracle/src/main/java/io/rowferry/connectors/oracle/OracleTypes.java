package io.rowferry.connectors.oracle;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Maps Oracle's types to and from {@link ValueType}.
 *
 * @param emptyHandling what happens to an empty value, which in Oracle only a LOB can hold
 */
record OracleTypes(Trait emptyHandling) {
  /** The connection parameter that allows an empty value to be stored as NULL. */
  static final String EMPTY_AS_NULL = "emptyAsNull";

  private static final int MAX_DIGITS = 38;

  /** The number of four-byte characters that fit the 4,000 bytes of a VARCHAR2 or NVARCHAR2. */
  private static final long MAX_CHARACTERS = 1000;

  private static final long MAX_RAW_BYTES = 2000;

  static OracleTypes of(StoreAddress address) {
    String setting = address.parameters().getOrDefault(EMPTY_AS_NULL, "false");
    if (!setting.matches("true|false")) {
      throw StoreException.permanent("The parameter " + EMPTY_AS_NULL + " must be true or false.");
    }
    return new OracleTypes(setting.equals("true") ? Trait.EMPTY_AS_NULL : Trait.NO_EMPTY);
  }

  /**
   * Formats a type for CREATE TABLE from the separate parts in the data dictionary.
   *
   * @param length the length, followed by CHAR or BYTE where the type takes a unit
   */
  static String format(
      String name, String length, @Nullable Integer precision, @Nullable Integer scale) {
    return switch (name) {
      case "VARCHAR2", "CHAR" -> name + "(" + length + ")";
      case "NVARCHAR2", "NCHAR", "RAW" -> name + "(" + length.replaceFirst(" .*", "") + ")";
      case "NUMBER" ->
          scale == null
              ? name
              : "NUMBER("
                  + requireNonNullElse(precision, MAX_DIGITS)
                  + (scale == 0 ? "" : "," + scale)
                  + ")";
      case "FLOAT" -> "FLOAT(" + requireNonNullElse(precision, 126) + ")";
      default -> name;
    };
  }

  static TypeName name(String nativeType) {
    return TypeName.parse(nativeType.replaceFirst(" (CHAR|BYTE)\\)", ")"));
  }

  static boolean isLob(Column column) {
    return column.nativeType().matches("N?CLOB|BLOB|LONG( RAW)?|JSON|XMLTYPE");
  }

  /** Object types, BFILE and VECTOR have no text form from which the value can be restored. */
  static boolean isReadable(Column column) {
    return column.type().kind() != Kind.OTHER
        || column.nativeType().matches("INTERVAL .*|U?ROWID|XMLTYPE");
  }

  Column column(String name, String nativeType, boolean nullable) {
    return Column.of(name, nativeType, parse(nativeType), nullable);
  }

  ValueType parse(String nativeType) {
    TypeName type = name(nativeType);
    ValueType text = ValueType.sized(Kind.TEXT, type.argument(0, 0)).with(Trait.NUL);
    return switch (type.name()) {
      case "number" -> number(type.argument(0, 0), type.argument(1, 0));
      case "float" -> ValueType.decimal(0, 0);
      case "binary_float", "binary_double" ->
          ValueType.precise(Kind.FLOAT, type.name().equals("binary_float") ? 32 : 64)
              .with(Trait.NAN, Trait.INFINITY, Trait.ONE_ZERO);
      // The server checks the length in bytes of its own character set, and refuses a value that is
      // too long.
      case "varchar2", "nvarchar2", "long" -> text.with(emptyHandling);
      case "char", "nchar" -> text.with(Trait.PADDED);
      case "clob", "nclob" -> text;
      case "raw", "long raw" ->
          ValueType.sized(Kind.BINARY, type.argument(0, 0)).with(emptyHandling);
      case "blob" -> ValueType.of(Kind.BINARY);
      case "date" -> ValueType.precise(Kind.TIMESTAMP, 0);
      case "timestamp" -> ValueType.precise(Kind.TIMESTAMP, type.argument(0, 6));
      case "timestamp with time zone" ->
          ValueType.precise(Kind.INSTANT, type.argument(0, 6)).with(Trait.OFFSET);
      case "timestamp with local time zone" -> ValueType.precise(Kind.INSTANT, type.argument(0, 6));
      case "boolean" -> ValueType.of(Kind.BOOLEAN);
      case "json" -> ValueType.of(Kind.JSON).with(Trait.NORMALIZED, Trait.DOUBLE_BACKED);
      default -> ValueType.of(Kind.OTHER).with(Trait.ROUNDS);
    };
  }

  /**
   * Returns the closest Oracle type that loses nothing.
   *
   * @param keyLimit the most characters or bytes that the column may have as part of a key, or 0 if
   *     it is in no key
   * @param national whether the database's character set is not Unicode, so that national types are
   *     needed
   */
  static String widen(ValueType type, long keyLimit, boolean national) {
    return switch (type.kind()) {
      case BOOLEAN -> "NUMBER(1)";
      case INTEGER ->
          "NUMBER(" + BigInteger.TWO.pow(type.signedBits() - 1).toString().length() + ")";
      case DECIMAL -> decimal(type, keyLimit);
      case FLOAT -> type.precision() == 32 ? "BINARY_FLOAT" : "BINARY_DOUBLE";
      case TEXT ->
          type.has(Trait.PADDED)
                  && type.length() > 0
                  && type.length() <= MAX_CHARACTERS / 2
                  && !national
              ? "CHAR(" + type.length() + " CHAR)"
              : text(type.length(), keyLimit, national);
      case BINARY ->
          type.length() > 0 && type.length() <= MAX_RAW_BYTES
              ? "RAW(" + type.length() + ")"
              : keyLimit > 0 ? "RAW(" + Math.min(MAX_RAW_BYTES, 4 * keyLimit) + ")" : "BLOB";
      case BITS -> text(type.length(), keyLimit, false);
      case DATE -> "DATE";
      case TIME -> "VARCHAR2(20 CHAR)";
      case TIMESTAMP -> "TIMESTAMP(" + type.precision() + ")";
      // A WITH TIME ZONE column cannot be part of a key, but a WITH LOCAL TIME ZONE column can.
      case INSTANT ->
          "TIMESTAMP("
              + type.precision()
              + ") WITH "
              + (keyLimit > 0 ? "LOCAL " : "")
              + "TIME ZONE";
      case UUID -> "VARCHAR2(36 CHAR)";
      case JSON, OTHER -> text(0, keyLimit, national);
    };
  }

  private static ValueType number(int precision, int scale) {
    return precision == 0 || precision > 18 || scale != 0
        ? ValueType.decimal(precision, scale)
        : ValueType.precise(Kind.INTEGER, precision <= 4 ? 16 : precision <= 9 ? 32 : 64);
  }

  private static String decimal(ValueType type, long keyLimit) {
    if (type.precision() == 0) {
      return "NUMBER";
    }
    return type.precision() <= MAX_DIGITS && type.scale() >= -84 && type.scale() <= 127
        ? format("NUMBER", "", type.precision(), type.scale())
        : text(type.precision() + Math.abs(type.scale()) + 3L, keyLimit, false);
  }

  private static String text(long length, long keyLimit, boolean national) {
    long maxLength = keyLimit > 0 ? Math.min(keyLimit, MAX_CHARACTERS) : MAX_CHARACTERS;
    boolean fits = length > 0 && length <= maxLength;
    if (!fits && keyLimit == 0) {
      return national ? "NCLOB" : "CLOB";
    }
    long characters = fits ? length : maxLength;
    // The length of an NVARCHAR2 is in UTF-16 code units.
    return national ? "NVARCHAR2(" + 2 * characters + ")" : "VARCHAR2(" + characters + " CHAR)";
  }
}
