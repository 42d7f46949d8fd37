package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;

/** Maps the types that a driver lists to and from {@link ValueType}. */
record JdbcTypes(List<DriverType> driverTypes) {
  /** A length of this size or more is treated as unlimited. */
  private static final long UNLIMITED = 1_000_000;

  /** The length given to unlimited text that is part of a key, and so must be comparable. */
  private static final long KEY_LENGTH = 1000;

  /**
   * A type that the database accepts in CREATE TABLE.
   *
   * @param arguments how many numbers may follow the type's name
   */
  record DriverType(String name, int code, long precision, int scale, int arguments) {
    /** Db2 and Derby mark where the length goes, as in {@code VARCHAR () FOR BIT DATA}. */
    String format(long... numbers) {
      String list =
          LongStream.of(numbers).limit(arguments).mapToObj(Long::toString).collect(joining(","));
      String enclosed = list.isEmpty() ? "" : "(" + list + ")";
      return name.contains("()")
          ? name.replace("()", enclosed)
          : name.replaceFirst("(?i)( WITH(OUT)? .*|$)", enclosed + "$1");
    }
  }

  static JdbcTypes of(DatabaseMetaData metadata) throws SQLException {
    List<DriverType> driverTypes = new ArrayList<>();
    try (ResultSet row = metadata.getTypeInfo()) {
      while (row.next()) {
        String parameters = requireNonNullElse(row.getString("CREATE_PARAMS"), "");
        driverTypes.add(
            new DriverType(
                row.getString("TYPE_NAME"),
                row.getInt("DATA_TYPE"),
                row.getLong("PRECISION"),
                row.getInt("MAXIMUM_SCALE"),
                parameters.isBlank() ? 0 : parameters.split(",", -1).length));
      }
    }
    return new JdbcTypes(driverTypes);
  }

  Column column(ResultSetMetaData result, int column) throws SQLException {
    String name = requireNonNullElse(result.getColumnTypeName(column), "");
    int code = result.getColumnType(column);
    int precision = result.getPrecision(column);
    int scale = result.getScale(column);
    ValueType type = valueType(name, code, precision, scale);
    long[] numbers =
        switch (type.kind()) {
          case DECIMAL -> precision > 0 ? new long[] {precision, scale} : new long[0];
          case TEXT, BINARY -> precision > 0 ? new long[] {precision} : new long[0];
          case TIME, TIMESTAMP, INSTANT -> new long[] {scale};
          default -> new long[0];
        };
    String nativeType =
        driverTypes.stream()
            .filter(driverType -> driverType.name().replace("() ", "").equalsIgnoreCase(name))
            .findFirst()
            .orElse(
                new DriverType(
                    name, code, precision, scale, name.contains("(") ? 0 : numbers.length))
            .format(numbers);
    return Column.of(result.getColumnLabel(column), nativeType, type, true);
  }

  /** Whether the driver cannot give the column's values as text without losing something. */
  static boolean isOpaque(ResultSetMetaData result, int column) throws SQLException {
    int code = result.getColumnType(column);
    return code == Types.ARRAY
        || code == Types.STRUCT
        || code == Types.REF
        || code == Types.JAVA_OBJECT
        || requireNonNullElse(result.getColumnTypeName(column), "").startsWith("ROW(");
  }

  /**
   * Returns the column with the closest type that holds all of its values, or as text if there is
   * none.
   */
  Column widen(Column column, boolean keyed) {
    ValueType type = column.type();
    int digits = type.precision();
    Optional<Column> typed =
        switch (type.kind()) {
          case BOOLEAN -> plain(column, Types.BOOLEAN).or(() -> plain(column, Types.SMALLINT));
          case INTEGER ->
              type.signedBits() > 64
                  ? decimal(column, 20, 0)
                  : plain(
                      column,
                      type.signedBits() <= 16
                          ? Types.SMALLINT
                          : type.signedBits() <= 32 ? Types.INTEGER : Types.BIGINT);
          case DECIMAL ->
              digits == 0 || type.scale() < 0 || type.scale() > digits
                  ? Optional.empty()
                  : decimal(column, digits, type.scale());
          case FLOAT -> plain(column, digits == 32 ? Types.REAL : Types.DOUBLE);
          case BINARY -> sized(column, type.length(), keyed, Types.VARBINARY, Types.BLOB);
          case DATE -> plain(column, Types.DATE);
          case TIME -> type.has(Trait.DURATION) ? Optional.empty() : temporal(column, Types.TIME);
          case TIMESTAMP -> temporal(column, Types.TIMESTAMP);
          case INSTANT ->
              temporal(column, Types.TIMESTAMP_WITH_TIMEZONE)
                  .or(() -> temporal(column, Types.TIMESTAMP));
          case TEXT, BITS, UUID, JSON, OTHER -> Optional.empty();
        };
    // The database may count length in bytes, and a character takes up to four.
    long length =
        switch (type.kind()) {
          case TEXT -> 4 * type.length();
          case BITS -> type.length();
          case DECIMAL -> digits == 0 ? 0 : digits + Math.abs(type.scale()) + 10;
          case BINARY, JSON, OTHER -> 0;
          default -> 40;
        };
    return typed
        .or(() -> sized(column, length, keyed, Types.VARCHAR, Types.CLOB))
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "The driver lists no suitable type for column "
                        + column.name()
                        + "; create the table yourself."));
  }

  private Optional<Column> plain(Column column, int code) {
    return findType(code)
        .map(driverType -> toColumn(column, driverType, 0, 0, driverType.format()));
  }

  private Optional<Column> decimal(Column column, int digits, int scale) {
    return findType(Types.DECIMAL)
        .or(() -> findType(Types.NUMERIC))
        .filter(driverType -> digits <= driverType.precision() && driverType.arguments() > 1)
        .map(
            driverType ->
                toColumn(column, driverType, digits, scale, driverType.format(digits, scale)));
  }

  private Optional<Column> temporal(Column column, int code) {
    int digits = column.type().precision();
    return findType(code)
        .filter(driverType -> digits <= driverType.scale())
        .map(
            driverType ->
                toColumn(
                    column,
                    driverType,
                    0,
                    driverType.arguments() == 0 ? driverType.scale() : digits,
                    driverType.format(digits)));
  }

  /** Never chooses a large object for a key, because large objects cannot be compared. */
  private Optional<Column> sized(
      Column column, long length, boolean keyed, int varying, int large) {
    long wanted = length > 0 ? length : keyed ? KEY_LENGTH : UNLIMITED;
    return findType(varying)
        .filter(driverType -> keyed || wanted <= driverType.precision())
        .map(
            driverType -> {
              long max =
                  wanted == UNLIMITED
                      ? driverType.precision()
                      : Math.min(wanted, driverType.precision());
              return toColumn(column, driverType, max, 0, driverType.format(max));
            })
        .or(
            () ->
                findType(large)
                    .map(
                        driverType ->
                            toColumn(
                                column,
                                driverType,
                                0,
                                0,
                                driverType.precision() > 0
                                    ? driverType.format(driverType.precision())
                                    : driverType.format())));
  }

  /** JDBC requires a driver to list the closest match for each type code first. */
  private Optional<DriverType> findType(int code) {
    return driverTypes.stream().filter(driverType -> driverType.code() == code).findFirst();
  }

  private static Column toColumn(
      Column column, DriverType driverType, long precision, int scale, String nativeType) {
    return Column.of(
        column.name(),
        nativeType,
        valueType(driverType.name(), driverType.code(), precision, scale),
        column.nullable());
  }

  private static ValueType valueType(String name, int code, long precision, int scale) {
    String word = name.toUpperCase(Locale.ROOT);
    long length = precision >= UNLIMITED ? 0 : Math.max(precision, 0);
    int fraction = scale < 0 || scale > 9 ? 9 : scale;
    if (word.equals("UUID")) {
      return ValueType.of(Kind.UUID);
    }
    return switch (word.startsWith("DECFLOAT") ? Types.OTHER : code) {
      case Types.BOOLEAN, Types.BIT ->
          precision <= 1 || word.startsWith("BOOL") ? ValueType.of(Kind.BOOLEAN) : unknown();
      case Types.TINYINT, Types.SMALLINT -> integer(word, 16);
      case Types.INTEGER -> integer(word, 32);
      case Types.BIGINT -> integer(word, 64);
      case Types.NUMERIC, Types.DECIMAL ->
          precision <= 0 || scale < 0 || precision > 1000
              ? ValueType.decimal(0, 0)
              : ValueType.decimal((int) precision, scale);
      case Types.REAL -> ValueType.precise(Kind.FLOAT, 32).with(Trait.NAN, Trait.INFINITY);
      case Types.FLOAT, Types.DOUBLE ->
          ValueType.precise(
                  Kind.FLOAT,
                  code == Types.FLOAT && (word.equals("REAL") || precision == 24) ? 32 : 64)
              .with(Trait.NAN, Trait.INFINITY);
      case Types.CHAR, Types.NCHAR ->
          ValueType.sized(Kind.TEXT, length).with(Trait.NUL, Trait.PADDED);
      case Types.VARCHAR,
          Types.NVARCHAR,
          Types.LONGVARCHAR,
          Types.LONGNVARCHAR,
          Types.CLOB,
          Types.NCLOB ->
          ValueType.sized(Kind.TEXT, length).with(Trait.NUL);
      case Types.BINARY ->
          length == 0
              ? ValueType.of(Kind.BINARY)
              : ValueType.sized(Kind.BINARY, length).with(Trait.PADDED);
      case Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> ValueType.sized(Kind.BINARY, length);
      case Types.DATE -> ValueType.of(Kind.DATE);
      case Types.TIME -> ValueType.precise(Kind.TIME, fraction);
      case Types.TIMESTAMP -> ValueType.precise(Kind.TIMESTAMP, fraction);
      case Types.TIMESTAMP_WITH_TIMEZONE ->
          ValueType.precise(Kind.INSTANT, fraction).with(Trait.OFFSET);
      default -> unknown();
    };
  }

  private static ValueType integer(String word, int bits) {
    ValueType type = ValueType.precise(Kind.INTEGER, bits);
    return word.matches("U.*|.*UNSIGNED.*") ? type.with(Trait.UNSIGNED) : type;
  }

  /**
   * A type that is never written, because there is no way to know how the driver would convert text
   * to it.
   */
  private static ValueType unknown() {
    return ValueType.of(Kind.OTHER).with(Trait.ROUNDS);
  }
}
