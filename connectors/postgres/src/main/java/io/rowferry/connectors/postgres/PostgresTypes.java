package io.rowferry.connectors.postgres;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import io.rowferry.connectors.type.ValueType;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Maps PostgreSQL's built-in types, as {@code format_type} prints them, to and from {@link
 * ValueType}.
 */
final class PostgresTypes {
  private static final int MAX_DIGITS = 1000;
  private static final long MAX_VARCHAR_LENGTH = 10_485_760;

  private PostgresTypes() {}

  static ValueType parse(String formatted) {
    TypeName type = TypeName.parse(formatted);
    return switch (type.name()) {
      case "boolean" -> ValueType.of(Kind.BOOLEAN);
      case "smallint" -> ValueType.precise(Kind.INTEGER, 16);
      case "integer" -> ValueType.precise(Kind.INTEGER, 32);
      case "bigint" -> ValueType.precise(Kind.INTEGER, 64);
      case "oid" -> ValueType.precise(Kind.INTEGER, 32).with(Trait.UNSIGNED);
      case "numeric" ->
          type.arguments().isEmpty()
              ? ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY)
              : ValueType.decimal(type.argument(0, 0), type.argument(1, 0)).with(Trait.NAN);
      case "money" -> ValueType.decimal(19, 2);
      case "real" -> ValueType.precise(Kind.FLOAT, 32).with(Trait.NAN, Trait.INFINITY);
      case "double precision" -> ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY);
      case "text", "character varying" -> ValueType.sized(Kind.TEXT, type.argument(0, 0));
      case "character" -> ValueType.sized(Kind.TEXT, type.argument(0, 1)).with(Trait.PADDED);
      case "bpchar" -> ValueType.of(Kind.TEXT);
      case "name" -> ValueType.sized(Kind.TEXT, 63).with(Trait.LENGTH_IN_BYTES);
      case "bytea" -> ValueType.of(Kind.BINARY);
      case "bit" -> ValueType.sized(Kind.BITS, type.argument(0, 1)).with(Trait.PADDED);
      case "bit varying" -> ValueType.sized(Kind.BITS, type.argument(0, 0));
      case "date" -> ValueType.of(Kind.DATE).with(Trait.FAR_DATES);
      case "time without time zone" -> ValueType.precise(Kind.TIME, type.argument(0, 6));
      case "timestamp without time zone" ->
          ValueType.precise(Kind.TIMESTAMP, type.argument(0, 6)).with(Trait.FAR_DATES);
      case "timestamp with time zone" ->
          ValueType.precise(Kind.INSTANT, type.argument(0, 6)).with(Trait.FAR_DATES);
      case "uuid" -> ValueType.of(Kind.UUID);
      case "json" -> ValueType.of(Kind.JSON);
      case "jsonb" -> ValueType.of(Kind.JSON).with(Trait.NORMALIZED);
      default -> other(type);
    };
  }

  /**
   * Returns the name that identifies the type's binary format, or null if the format is not
   * portable. For example, reg* types hold OIDs that mean nothing in another database.
   */
  static @Nullable String wireType(String formatted) {
    return formatted.matches("reg.*|aclitem.*|gtsvector.*|pg_.*|record.*|unknown")
        ? null
        : formatted;
  }

  static String widen(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "boolean";
      case INTEGER ->
          type.signedBits() <= 16
              ? "smallint"
              : type.signedBits() <= 32
                  ? "integer"
                  : type.signedBits() <= 64 ? "bigint" : "numeric(20,0)";
      case DECIMAL ->
          type.precision() == 0
                  || type.precision() > MAX_DIGITS
                  || type.scale() < 0
                  || type.scale() > type.precision()
                  || type.has(Trait.INFINITY)
              ? "numeric"
              : "numeric(" + type.precision() + "," + type.scale() + ")";
      case FLOAT -> type.precision() == 32 ? "real" : "double precision";
      case TEXT ->
          type.length() == 0
                  || type.length() > MAX_VARCHAR_LENGTH
                  || type.has(Trait.LENGTH_IN_BYTES)
              ? "text"
              : (type.has(Trait.PADDED) ? "character(" : "character varying(")
                  + type.length()
                  + ")";
      case BINARY -> "bytea";
      case BITS -> type.has(Trait.PADDED) ? "bit(" + type.length() + ")" : "bit varying";
      case DATE -> "date";
      case TIME ->
          type.has(Trait.DURATION) ? "interval" : "time" + fraction(type) + " without time zone";
      case TIMESTAMP -> "timestamp" + fraction(type) + " without time zone";
      case INSTANT -> "timestamp" + fraction(type) + " with time zone";
      case UUID -> "uuid";
      case JSON -> type.has(Trait.NORMALIZED) ? "jsonb" : "json";
      case OTHER -> "text";
    };
  }

  private static String fraction(ValueType type) {
    return "(" + Math.min(6, type.precision()) + ")";
  }

  /**
   * Most other types may silently change their input. For example, {@code daterange} accepts a
   * {@code tsrange} and drops its times of day.
   */
  private static ValueType other(TypeName type) {
    ValueType other = ValueType.of(Kind.OTHER);
    if (rounds(type)) {
      return other.with(Trait.ROUNDS);
    }
    boolean strict =
        type.name()
                .matches(
                    "interval|(int[48]|num)(multi)?range|(text|enum|smallint|integer|bigint|numeric|json|uuid)\\[]")
            || (type.name().equals("character varying[]") && type.arguments().isEmpty());
    return strict ? other : other.with(Trait.COERCES);
  }

  /**
   * An element that is too long for {@code varchar(3)[]} causes an error, but an element with too
   * many digits is silently rounded.
   */
  private static boolean rounds(TypeName type) {
    return type.name().matches("(real|money|date|name|\"char\")\\[]|\"char\"|interval .*")
        || (type.name().matches("(numeric|time|interval).*")
            && !type.arguments().isEmpty()
            && !(type.argument(0, 0) == 6 && !type.name().startsWith("numeric")));
  }
}
