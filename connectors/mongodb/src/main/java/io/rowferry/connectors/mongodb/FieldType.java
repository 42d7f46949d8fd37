package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The type of a field. Sampling finds the types up to {@link #ANY}. The later ones are used to
 * write a table's columns.
 */
enum FieldType {
  BOOL("bool", ValueType.of(Kind.BOOLEAN)),
  LONG("long", ValueType.precise(Kind.INTEGER, 64)),
  DOUBLE("double", ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY)),
  DECIMAL("decimal", ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY)),
  STRING("string", ValueType.of(Kind.TEXT).with(Trait.NUL)),
  OBJECT_ID("objectId", ValueType.sized(Kind.TEXT, 24)),
  DATE("date", ValueType.precise(Kind.INSTANT, 3).with(Trait.FAR_DATES)),
  BINARY("binData", ValueType.of(Kind.BINARY)),
  UUID("binData (UUID)", ValueType.of(Kind.UUID)),
  ANY("any", ValueType.of(Kind.JSON)),

  INT("int", ValueType.precise(Kind.INTEGER, 32)),
  DAY("date (midnight)", ValueType.of(Kind.DATE).with(Trait.FAR_DATES)),
  TIMESTAMP_TEXT(
      "string (timestamp)",
      ValueType.precise(Kind.TIMESTAMP, 9).with(Trait.FAR_DATES, Trait.ZERO_DATES)),
  INSTANT_TEXT(
      "string (instant)",
      ValueType.precise(Kind.INSTANT, 9).with(Trait.FAR_DATES, Trait.ZERO_DATES)),
  JSON("any (JSON)", ValueType.of(Kind.JSON).with(Trait.NORMALIZED));

  static final int UUID_SUBTYPE = 4;
  static final int UUID_BYTES = 16;

  private static final String WIRE = "bson ";

  private final String label;

  @SuppressWarnings("ImmutableEnumChecker") // ValueType's collections are unmodifiable.
  private final ValueType values;

  FieldType(String label, ValueType values) {
    this.label = label;
    this.values = values;
  }

  static FieldType of(Column column) {
    return Stream.of(values())
        .filter(type -> type.label.equals(column.nativeType()))
        .findFirst()
        .orElseGet(() -> forValueType(column.type()));
  }

  /** Returns the field type that stores values of another store's type. */
  static FieldType forValueType(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BOOL;
      case INTEGER ->
          type.signedBits() <= Integer.SIZE ? INT : type.signedBits() <= Long.SIZE ? LONG : DECIMAL;
      case DECIMAL -> DECIMAL;
      case FLOAT -> DOUBLE;
      case TEXT, BITS, TIME, OTHER -> STRING;
      case BINARY -> BINARY;
      case DATE -> DAY;
      case TIMESTAMP, INSTANT -> DATE;
      case UUID -> UUID;
      case JSON -> JSON;
    };
  }

  /** Returns the type that sampling infers for one non-null value. */
  static FieldType ofValue(BsonCursor field) {
    return switch (field.type()) {
      case BOOLEAN -> BOOL;
      case INT32, INT64 -> LONG;
      case DOUBLE -> DOUBLE;
      case DECIMAL128 -> DECIMAL;
      case STRING -> STRING;
      case OBJECT_ID -> OBJECT_ID;
      case DATE_TIME -> DATE;
      case BINARY ->
          switch (field.data[field.value + 4]) {
            case 0 -> BINARY;
            case UUID_SUBTYPE -> field.end - field.value - 5 == UUID_BYTES ? UUID : ANY;
            default -> ANY;
          };
      default -> ANY;
    };
  }

  static boolean isField(Column column) {
    return column.wireType() != null && column.wireType().startsWith(WIRE);
  }

  /**
   * The wire type includes the name. Documents contain their field names, so a renamed field cannot
   * be passed through undecoded.
   */
  Column column(String name, boolean nullable) {
    return new Column(name, label, values, nullable, false, WIRE + name, null, false);
  }

  String label() {
    return label;
  }

  /** Returns the alias for the {@code $type} operator. {@code any} is not a valid one. */
  String alias() {
    return label.replaceFirst(" .*", "");
  }

  boolean isNumber() {
    return this == INT || this == LONG || this == DOUBLE || this == DECIMAL;
  }

  boolean isJson() {
    return this == ANY || this == JSON;
  }
}
