package io.rowferry.connectors.sqlserver;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Between SQL Server's types and neutral ones. */
final class SqlServerTypes {
  /** The most UTF-16 units that a type holds short of {@code max}. */
  static final int LONGEST_TEXT = 4000;

  static final int LONGEST_BYTES = 2 * LONGEST_TEXT;
  static final int FINEST = 7;

  /** Tells apart all that other stores do, but for blanks at the end. */
  static final String EXACT_COLLATION = "Latin1_General_100_BIN2";

  private static final int MAX_DIGITS = 38;

  private SqlServerTypes() {}

  /** Without the collation. {@code max} counts as no length. */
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
      // The manual promises no negative zero.
      case "real" -> ValueType.precise(Kind.FLOAT, 32).with(Trait.ONE_ZERO);
      case "float" -> ValueType.precise(Kind.FLOAT, 64).with(Trait.ONE_ZERO);
      // A length counts UTF-16 units or bytes of a code page, which the loader counts again.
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
      // Parsing drops some of a document's blanks, so xml and json take only what came out of their
      // like.
      default -> ValueType.of(Kind.OTHER).with(Trait.ROUNDS);
    };
  }

  /**
   * A {@code sql_variant} has a type in each row, which no text keeps; an encrypted value is of no
   * use without its key.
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
   * The nearest type that loses nothing.
   *
   * @param keyBytes what a key leaves the column, if it has no length of its own; 0 outside keys
   */
  static String widen(ValueType type, int keyBytes) {
    int fraction = Math.min(FINEST, type.precision());
    return switch (type.kind()) {
      case BOOLEAN -> "bit";
      case INTEGER -> integer(type.signedBits());
      case DECIMAL -> decimal(type).orElseGet(() -> text(0, keyBytes));
      case FLOAT -> type.precision() == 32 ? "real" : "float";
      // A character may take two units.
      case TEXT -> text(2 * type.length(), keyBytes);
      case BITS -> text(type.length(), keyBytes);
      case BINARY -> "varbinary(" + length(type.length(), LONGEST_BYTES, keyBytes) + ")";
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
    return "nvarchar(" + length(units, LONGEST_TEXT, keyBytes / 2) + ") COLLATE " + EXACT_COLLATION;
  }

  private static String length(long wanted, int longest, int inKey) {
    if (wanted > 0 && wanted <= longest) {
      return String.valueOf(wanted);
    }
    return inKey > 0 ? String.valueOf(inKey) : "max";
  }
}
