package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Maps DuckDB's types to and from {@link ValueType}. */
final class DuckDbTypes {
  static final String TEXT = "VARCHAR";
  private static final int MAX_DIGITS = 38;
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");
  private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");

  private DuckDbTypes() {}

  /** The name must be as DuckDB itself prints it. */
  static ValueType parse(String name) {
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return ValueType.decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    if (name.startsWith("ENUM(") && name.endsWith(")")) {
      return ValueType.of(Kind.TEXT)
          .withLabels(
              LABEL
                  .matcher(name)
                  .results()
                  .map(label -> label.group(1).replace("''", "'"))
                  .toList());
    }
    return switch (name) {
      case "BOOLEAN" -> ValueType.of(Kind.BOOLEAN);
      case "TINYINT" -> ValueType.precise(Kind.INTEGER, 8);
      case "SMALLINT" -> ValueType.precise(Kind.INTEGER, 16);
      case "INTEGER" -> ValueType.precise(Kind.INTEGER, 32);
      case "BIGINT" -> ValueType.precise(Kind.INTEGER, 64);
      case "HUGEINT" -> ValueType.precise(Kind.INTEGER, 128);
      case "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT", "UHUGEINT" ->
          parse(name.substring(1)).with(Trait.UNSIGNED);
      case "FLOAT" -> ValueType.precise(Kind.FLOAT, 32).with(Trait.NAN, Trait.INFINITY);
      case "DOUBLE" -> ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY);
      case TEXT, "\"NULL\"" -> ValueType.of(Kind.TEXT).with(Trait.NUL);
      case "BLOB" -> ValueType.of(Kind.BINARY);
      case "DATE" -> ValueType.of(Kind.DATE).with(Trait.FAR_DATES);
      case "TIME" -> ValueType.precise(Kind.TIME, 6);
      case "TIMESTAMP_S" -> ValueType.precise(Kind.TIMESTAMP, 0).with(Trait.FAR_DATES);
      case "TIMESTAMP_MS" -> ValueType.precise(Kind.TIMESTAMP, 3).with(Trait.FAR_DATES);
      case "TIMESTAMP" -> ValueType.precise(Kind.TIMESTAMP, 6).with(Trait.FAR_DATES);
      case "TIMESTAMP_NS" -> ValueType.precise(Kind.TIMESTAMP, 9).with(Trait.FAR_DATES);
      case "TIMESTAMP WITH TIME ZONE" -> ValueType.precise(Kind.INSTANT, 6).with(Trait.FAR_DATES);
      case "UUID" -> ValueType.of(Kind.UUID);
      case "JSON" -> ValueType.of(Kind.JSON);
      // A cast from text rounds the numbers in a list or a struct, so only the same type may fill
      // it.
      default -> ValueType.of(Kind.OTHER).with(Trait.ROUNDS);
    };
  }

  /** Chooses text for values that DuckDB's own type would round or refuse. */
  static String widen(ValueType type) {

    return switch (type.kind()) {
      case BOOLEAN -> "BOOLEAN";
      case INTEGER -> integer(type);
      case DECIMAL -> decimal(type);
      case FLOAT -> type.precision() == 32 ? "FLOAT" : "DOUBLE";
      case BINARY -> "BLOB";
      case DATE -> "DATE";
      case TIME -> type.has(Trait.DURATION) ? TEXT : "TIME";
      case TIMESTAMP ->
          type.precision() > 6 && !type.has(Trait.LOOSE) ? "TIMESTAMP_NS" : "TIMESTAMP";
      case INSTANT -> "TIMESTAMP WITH TIME ZONE";
      case UUID -> "UUID";
      case JSON -> "JSON";
      case TEXT, BITS, OTHER -> TEXT;
    };
  }

  private static String integer(ValueType type) {
    int bits = type.signedBits();
    if (bits > 64) {
      return bits == 65 ? "UBIGINT" : bits <= 128 ? "HUGEINT" : TEXT;
    }
    return bits <= 8 ? "TINYINT" : bits <= 16 ? "SMALLINT" : bits <= 32 ? "INTEGER" : "BIGINT";
  }

  private static String decimal(ValueType type) {
    int scale = Math.max(0, type.scale());
    int digits = Math.max(0, type.precision() - type.scale()) + scale;
    return type.precision() == 0 || digits > MAX_DIGITS
        ? TEXT
        : "DECIMAL(" + digits + "," + scale + ")";
  }
}
