package io.rowferry.connectors.mysql;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Maps MySQL's types, as {@code information_schema} prints them, to and from {@link ValueType}. */
final class MySqlTypes {

  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final int MAX_DIGITS = 65;
  private static final int MAX_SCALE = 30;
  private static final long MAX_CHAR_LENGTH = 255;

  private MySqlTypes() {}

  static ValueType parse(String nativeType) {
    String written = nativeType.replaceFirst("( /\\*[^*]*\\*/)?( COLLATE \\w+)?$", "");
    if (written.matches("(?s)(enum|set)\\(.*")) {
      List<String> labels =
          LABEL
              .matcher(written)
              .results()
              .map(label -> MySqlEnumLabels.unquote(label.group(1)))
              .toList();
      ValueType text = ValueType.sized(Kind.TEXT, written.length()).withLabels(labels);
      return written.startsWith("set") ? text.with(Trait.LABEL_SET) : text;
    }
    TypeName type = TypeName.parse(written.replaceAll(" (unsigned|zerofill)", ""));
    ValueType signed = parse(type);
    return written.contains(" unsigned") ? signed.with(Trait.UNSIGNED) : signed;
  }

  private static ValueType parse(TypeName type) {
    return switch (type.name()) {
      case "tinyint" -> ValueType.precise(Kind.INTEGER, 8);
      case "smallint" -> ValueType.precise(Kind.INTEGER, 16);
      case "mediumint" -> ValueType.precise(Kind.INTEGER, 24);
      case "int" -> ValueType.precise(Kind.INTEGER, 32);
      case "bigint" -> ValueType.precise(Kind.INTEGER, 64);
      case "year" -> ValueType.precise(Kind.INTEGER, 16).with(Trait.YEAR);
      case "decimal" -> ValueType.decimal(type.argument(0, 10), type.argument(1, 0));
      case "float", "double" ->
          new ValueType(
              Kind.FLOAT,
              0,
              type.name().equals("float") ? 32 : 64,
              type.argument(1, -1),
              Set.of(),
              List.of());
      case "bit" -> ValueType.sized(Kind.BITS, type.argument(0, 1)).with(Trait.PADDED);
      case "char" -> ValueType.sized(Kind.TEXT, type.argument(0, 1)).with(Trait.PADDED, Trait.NUL);
      case "varchar" -> ValueType.sized(Kind.TEXT, type.argument(0, 0)).with(Trait.NUL);
      // These are limited in bytes of the column's character set, so the length is left for the
      // server to check.
      case "tinytext", "text", "mediumtext", "longtext", "null" ->
          ValueType.of(Kind.TEXT).with(Trait.NUL);
      case "binary" -> ValueType.sized(Kind.BINARY, type.argument(0, 1)).with(Trait.PADDED);
      case "varbinary" -> ValueType.sized(Kind.BINARY, type.argument(0, 0));
      case "date" -> ValueType.of(Kind.DATE).with(Trait.ZERO_DATES);
      case "time" -> ValueType.precise(Kind.TIME, type.argument(0, 0)).with(Trait.DURATION);
      case "datetime" ->
          ValueType.precise(Kind.TIMESTAMP, type.argument(0, 0)).with(Trait.ZERO_DATES);
      case "timestamp" ->
          ValueType.precise(Kind.INSTANT, type.argument(0, 0)).with(Trait.ZERO_DATES);
      case "json" -> ValueType.of(Kind.JSON).with(Trait.NORMALIZED, Trait.DOUBLE_BACKED);
      case "uuid" -> ValueType.of(Kind.UUID);
      case "inet4", "inet6" -> ValueType.of(Kind.OTHER);
      // BLOB types, and geometries and vectors in the server's internal format.
      default -> ValueType.of(Kind.BINARY);
    };
  }

  /**
   * Returns the closest MySQL type that loses nothing. JSON becomes text, because MySQL's JSON type
   * rounds numbers to doubles. An instant becomes a DATETIME in UTC, because TIMESTAMP ends in
   * 2038.
   *
   * @param maxLength the most characters or bytes that the column may store inside the row
   * @param keyed whether the column is part of a key, and so must be stored inside the row even if
   *     that limits its length
   */
  static String widen(ValueType type, long maxLength, boolean keyed, String collation) {
    String wide = widen(type, maxLength, keyed);
    return wide.matches("(var)?char.*|longtext") ? wide + " COLLATE " + collation : wide;
  }

  private static String widen(ValueType type, long maxLength, boolean keyed) {
    boolean fits = type.length() > 0 && type.length() <= maxLength;
    return switch (type.kind()) {
      case BOOLEAN -> "tinyint(1)";
      case INTEGER ->
          type.signedBits() <= 16
              ? "smallint"
              : type.signedBits() <= 32
                  ? "int"
                  : type.signedBits() <= 64 ? "bigint" : "bigint unsigned";
      case DECIMAL -> decimal(type, maxLength, keyed);
      case FLOAT -> type.precision() == 32 ? "float" : "double";
      case TEXT ->
          fits && type.has(Trait.PADDED) && type.length() <= MAX_CHAR_LENGTH
              ? "char(" + type.length() + ")"
              : text(fits ? type.length() : maxLength, fits || keyed);
      case BINARY ->
          fits || keyed ? "varbinary(" + (fits ? type.length() : maxLength) + ")" : "longblob";
      case BITS ->
          type.has(Trait.PADDED) && type.length() <= 64
              ? "bit(" + type.length() + ")"
              : text(maxLength, keyed);
      case DATE -> "date";
      case TIME -> "time(" + Math.min(6, type.precision()) + ")";
      case TIMESTAMP, INSTANT -> "datetime(" + Math.min(6, type.precision()) + ")";
      case UUID -> "char(36)";
      case JSON, OTHER -> text(maxLength, keyed);
    };
  }

  private static String decimal(ValueType type, long maxLength, boolean keyed) {
    if (type.precision() == 0) {
      return "decimal(" + MAX_DIGITS + "," + MAX_SCALE + ")";
    }
    int scale = Math.max(0, type.scale());
    int digits = Math.max(0, type.precision() - type.scale()) + scale;
    return digits <= MAX_DIGITS && scale <= MAX_SCALE
        ? "decimal(" + digits + "," + scale + ")"
        : text(maxLength, keyed);
  }

  private static String text(long length, boolean bounded) {
    return bounded ? "varchar(" + length + ")" : "longtext";
  }
}
