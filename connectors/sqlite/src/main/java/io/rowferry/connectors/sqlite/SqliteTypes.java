package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.UUID;

/**
 * Maps SQLite's declared types to and from {@link ValueType}. A declared type only sets the
 * column's affinity, and is not enforced.
 */
final class SqliteTypes {
  /** Any decimal with up to this many digits survives being stored as a double. */
  private static final int EXACT_DIGITS = 15;

  private SqliteTypes() {}

  static ValueType parse(String declared) {
    TypeName type = TypeName.parse(declared);
    String name = type.name();
    ValueType text = ValueType.of(Kind.TEXT).with(Trait.NUL);
    ValueType parsed;
    if (name.contains("int")) {
      parsed =
          name.matches(".*(\\b|tiny|small|medium|big)int(eger|\\d)?\\b.*")
              ? ValueType.precise(Kind.INTEGER, 64)
              : text.with(Trait.NUMERIC_AFFINITY);
    } else if (name.matches("any|")) {
      parsed = text.with(Trait.UNTYPED);
    } else if (name.matches(".*(char|clob|text).*")) {
      parsed = text;
    } else if (name.matches(".*(blob|binary|bytea).*")) {
      parsed = ValueType.of(Kind.BINARY);
    } else if (name.matches(".*(real|floa|doub).*")) {
      parsed = ValueType.precise(Kind.FLOAT, 64).with(Trait.INFINITY, Trait.ONE_ZERO);
    } else {
      parsed =
          switch (name) {
            case "boolean", "bool" -> ValueType.of(Kind.BOOLEAN);
            case "numeric", "decimal", "number" ->
                ValueType.decimal(type.argument(0, 0), type.argument(1, 0))
                    .with(Trait.DOUBLE_BACKED);
            case "date" -> ValueType.of(Kind.DATE);
            case "time" -> ValueType.precise(Kind.TIME, 9);
            case "datetime", "timestamp" -> ValueType.precise(Kind.TIMESTAMP, 9);
            case "timestamptz", "timestamp with time zone" -> ValueType.precise(Kind.INSTANT, 9);
            case "uuid" -> ValueType.of(Kind.UUID);
            default -> text.with(Trait.NUMERIC_AFFINITY);
          };
    }
    return parsed.with(Trait.LOOSE);
  }

  /** Chooses TEXT for values that SQLite's numeric types would change. */
  static String widen(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "BOOLEAN";
      case INTEGER -> type.signedBits() <= 64 ? "INTEGER" : "TEXT";
      case DECIMAL ->
          type.precision() > 0 && type.precision() <= EXACT_DIGITS && type.scale() >= 0
              ? "DECIMAL(" + type.precision() + "," + type.scale() + ")"
              : "TEXT";
      case FLOAT -> "REAL";
      case BINARY -> "BLOB";
      case DATE -> "DATE";
      case TIME -> type.has(Trait.DURATION) ? "TEXT" : "TIME";
      case TIMESTAMP -> "DATETIME";
      case INSTANT -> "TIMESTAMPTZ";
      case UUID -> "UUID";
      case TEXT, BITS, JSON, OTHER -> "TEXT";
    };
  }
}
