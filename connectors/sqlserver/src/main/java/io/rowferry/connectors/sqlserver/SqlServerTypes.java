package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Maps SQL Server's types to and from {@link ValueType}. */
final class SqlServerTypes {
  /** The most UTF-16 code units that a type without {@code max} can hold. */
  static final int MAX_TEXT_LENGTH = 4000;

  static final int MAX_BYTES = 2 * MAX_TEXT_LENGTH;
  static final int MAX_FRACTION_DIGITS = 7;

  /**
   * A collation that distinguishes all texts that other stores do, except those that differ only in
   * trailing spaces.
   */
  static final String EXACT_COLLATION = "Latin1_General_100_BIN2";

  private static final int MAX_DIGITS = 38;

  private SqlServerTypes() {}

  /** Parses a type without its collation. {@code max} is treated as having no length. */
  static TypeName name(String nativeType) {
    return TypeName.parse(nativeType.replaceFirst(" COLLATE \\w+$", "").replace("(max)", ""));
  }

  static ValueType parse(String nativeType) {
    TypeName type = name(nativeType);
    int size = type.argument(0, 0);
    return switch (type.name()) {
      case "bit" -> ValueType.of(Kind.BOOLEAN);
      case "tinyint" -> ValueType.precise(Kind.INTEGER, 8).with(Trait.UNSIGNED);
      case "smallint" -> ValueType.precise(Kind.INTEGER, 16);
      case "int" -> ValueType.precise(Kind.INTEGER, 32);
      case "bigint" -> ValueType.precise(Kind.INTEGER, 64);
      case "decimal", "numeric" -> ValueType.decimal(size, type.argument(1, 0));
      case "money" -> ValueType.decimal(19, 4);
      case "smallmoney" -> ValueType.decimal(10, 4);
      // SQL Server's documentation does not promise to keep negative zero.
      case "real" -> ValueType.precise(Kind.FLOAT, 32).with(Trait.ONE_ZERO);
      case "float" -> ValueType.precise(Kind.FLOAT, 64).with(Trait.ONE_ZERO);
      // The length is in UTF-16 code units or in bytes of a code page, so TextLimits checks it
      // again.
      case "char", "nchar" -> ValueType.sized(Kind.TEXT, size).with(Trait.PADDED, Trait.NUL);
      case "varchar", "nvarchar", "text", "ntext" ->
          ValueType.sized(Kind.TEXT, size).with(Trait.NUL);
      case "binary" -> ValueType.sized(Kind.BINARY, size).with(Trait.PADDED);
      case "varbinary", "image", "hierarchyid", "geometry", "geography" ->
          ValueType.sized(Kind.BINARY, size);
      case "date" -> ValueType.of(Kind.DATE);
      case "time" -> ValueType.precise(Kind.TIME, size);
      case "smalldatetime" -> ValueType.precise(Kind.TIMESTAMP, 0);
      case "datetime" -> ValueType.precise(Kind.TIMESTAMP, 3);
      case "datetime2" -> ValueType.precise(Kind.TIMESTAMP, size);
      case "datetimeoffset" -> ValueType.precise(Kind.INSTANT, size).with(Trait.OFFSET);
      case "uniqueidentifier" -> ValueType.of(Kind.UUID);
      // Parsing drops some whitespace from a document, so xml and json accept only values from a
      // column of the same type.
      default -> ValueType.of(Kind.OTHER).with(Trait.ROUNDS);
    };
  }

  /**
   * A {@code sql_variant} has a different type in each row, which text cannot preserve. An
   * encrypted value is useless without its key.
   */
  static boolean isReadable(Column column) {
    return column.type().kind() != Kind.OTHER
        || Set.of("xml", "json").contains(column.nativeType());
  }

  static boolean isLarge(String nativeType) {
    Kind kind = parse(nativeType).kind();
    return (kind == Kind.TEXT || kind == Kind.BINARY || kind == Kind.OTHER)
        && name(nativeType).arguments().isEmpty();
  }

  /**
   * Returns the closest SQL Server type that loses nothing.
   *
   * @param keyBytes the size to give a key column that has no length of its own, or 0 if the column
   *     is in no key
   */
  static String widen(ValueType type, int keyBytes) {
    int fraction = Math.min(MAX_FRACTION_DIGITS, type.precision());
    return switch (type.kind()) {
      case BOOLEAN -> "bit";
      case INTEGER -> integer(type.signedBits());
      case DECIMAL -> decimal(type).orElseGet(() -> text(0, keyBytes));
      case FLOAT -> type.precision() == 32 ? "real" : "float";
      // A character may take two UTF-16 code units.
      case TEXT -> text(2 * type.length(), keyBytes);
      case BITS -> text(type.length(), keyBytes);
      case BINARY -> "varbinary(" + length(type.length(), MAX_BYTES, keyBytes) + ")";
      case DATE -> "date";
      case TIME -> type.has(Trait.DURATION) ? text(20, keyBytes) : "time(" + fraction + ")";
      case TIMESTAMP -> "datetime2(" + fraction + ")";
      case INSTANT -> "datetimeoffset(" + fraction + ")";
      case UUID -> "uniqueidentifier";
      case JSON, OTHER -> text(0, keyBytes);
    };
  }

  private static String integer(int bits) {
    return bits <= 16 ? "smallint" : bits <= 32 ? "int" : bits <= 64 ? "bigint" : "decimal(20,0)";
  }

  private static Optional<String> decimal(ValueType type) {
    int scale = Math.max(0, type.scale());
    int digits = Math.max(0, type.precision() - type.scale()) + scale;
    return type.precision() > 0 && digits <= MAX_DIGITS
        ? Optional.of("decimal(" + digits + "," + scale + ")")
        : Optional.empty();
  }

  private static String text(long units, int keyBytes) {
    return "nvarchar("
        + length(units, MAX_TEXT_LENGTH, keyBytes / 2)
        + ") COLLATE "
        + EXACT_COLLATION;
  }

  private static String length(long wanted, int maxLength, int inKey) {
    if (wanted > 0 && wanted <= maxLength) {
      return String.valueOf(wanted);
    }
    return inKey > 0 ? String.valueOf(inKey) : "max";
  }
}
