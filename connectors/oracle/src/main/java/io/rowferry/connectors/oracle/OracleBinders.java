package io.rowferry.connectors.oracle;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.TypeName;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.UUID;
import oracle.sql.CharacterSet;
import oracle.sql.NUMBER;
import oracle.sql.TIMESTAMP;
import oracle.sql.TIMESTAMPTZ;
import org.jspecify.annotations.Nullable;

/**
 * Binds the cells of a batch to statement parameters. Refuses any value that the driver or the
 * server would silently change.
 */
final class OracleBinders implements AutoCloseable {
  /** A NUMBER holds at least this many digits, whatever its exponent. */
  private static final int GUARANTEED_DIGITS = 38;

  private final Connection connection;

  /** The database's character set, or null if it can hold every character. */
  private final @Nullable CharacterSet nonUnicodeCharset;

  private @Nullable Clob emptyClob;
  private @Nullable NClob emptyNationalClob;
  private @Nullable Blob emptyBlob;

  /** Binds a cell that is not NULL. */
  interface Setter {
    void set(PreparedStatement statement, int parameter, byte[] cell) throws SQLException;
  }

  /**
   * NULL is bound with the same type as the column's other values, because a change of type splits
   * an array insert.
   */
  record Binder(int nullType, Setter setter) {}

  OracleBinders(Connection connection, @Nullable CharacterSet nonUnicodeCharset) {
    this.connection = connection;
    this.nonUnicodeCharset = nonUnicodeCharset;
  }

  static String placeholder(Column column) {
    if (column.nativeType().equals("JSON") && column.verbatim()) {
      return "JSON(? EXTENDED)";
    }
    return column.nativeType().equals("XMLTYPE") ? "XMLPARSE(DOCUMENT ?)" : "?";
  }

  Binder of(Column column) {
    return switch (column.type().kind()) {
      case BOOLEAN ->
          new Binder(Types.NUMERIC, (statement, at, cell) -> statement.setInt(at, cell[0] - '0'));
      case INTEGER, DECIMAL -> number(column);
      case FLOAT ->
          column.type().precision() == 32
              ? new Binder(
                  oracle.jdbc.OracleTypes.BINARY_FLOAT,
                  (statement, at, cell) ->
                      statement.setObject(
                          at, new oracle.sql.BINARY_FLOAT((float) Double.parseDouble(ascii(cell)))))
              : new Binder(
                  oracle.jdbc.OracleTypes.BINARY_DOUBLE,
                  (statement, at, cell) ->
                      statement.setObject(
                          at, new oracle.sql.BINARY_DOUBLE(Double.parseDouble(ascii(cell)))));
      case BINARY -> new Binder(Types.VARBINARY, this::setBytes);
      case DATE, TIMESTAMP ->
          new Binder(
              Types.TIMESTAMP,
              (statement, at, cell) ->
                  statement.setObject(at, new TIMESTAMP(timestamp(column, ascii(cell)))));
      case INSTANT ->
          new Binder(
              oracle.jdbc.OracleTypes.TIMESTAMPTZ,
              (statement, at, cell) -> statement.setObject(at, instant(column, ascii(cell))));
      case TEXT, BITS, TIME, UUID, JSON, OTHER -> text(column);
    };
  }

  @Override
  public void close() throws SQLException {
    if (emptyClob != null) {
      emptyClob.free();
    }
    if (emptyNationalClob != null) {
      emptyNationalClob.free();
    }
    if (emptyBlob != null) {
      emptyBlob.free();
    }
  }

  private static Binder number(Column column) {
    TypeName type = OracleTypes.name(column.nativeType());
    // A FLOAT's precision is in bits, so convert it to decimal digits.
    int maxDigits =
        type.name().equals("float")
            ? (int) Math.ceil(type.argument(0, 126) * 0.30103)
            : Integer.MAX_VALUE;
    int wholeDigits =
        column.type().kind() == Kind.INTEGER
            ? type.argument(0, GUARANTEED_DIGITS)
            : Integer.MAX_VALUE;
    return new Binder(
        Types.NUMERIC,
        (statement, at, cell) -> {
          BigDecimal value = new BigDecimal(ascii(cell));
          if (value.precision() > wholeDigits) {
            throw refusal(column, "has more than " + wholeDigits + " digits");
          }
          if ((cell.length > maxDigits && value.stripTrailingZeros().precision() > maxDigits)
              || (cell.length > GUARANTEED_DIGITS && !isNumber(value))) {
            throw refusal(column, "would be rounded, or is out of range");
          }
          statement.setBigDecimal(at, value);
        });
  }

  private static boolean isNumber(BigDecimal value) {
    try {
      return new NUMBER(value).bigDecimalValue().compareTo(value) == 0;
    } catch (SQLException outOfRange) {
      return false;
    }
  }

  private static TIMESTAMPTZ instant(Column column, String cell) throws SQLException {
    if (!OracleReaders.keepsZone(column)) {
      return new TIMESTAMPTZ(timestamp(column, cell).atOffset(ZoneOffset.UTC));
    }
    ZonedDateTime zoned = ZonedDateTime.parse(cell);
    return zoned.getZone() instanceof ZoneOffset
        ? new TIMESTAMPTZ(zoned.toOffsetDateTime())
        : new TIMESTAMPTZ(zoned);
  }

  private static LocalDateTime timestamp(Column column, String cell) {
    if (cell.endsWith(" BC")) {
      return LocalDateTime.parse(
          "%+05d%s"
              .formatted(
                  1 - Integer.parseInt(cell, 0, 4, 10),
                  cell.substring(4, cell.length() - 3).replace(' ', 'T'))
              .replace("+", ""));
    }
    if (!column.verbatim()
        && cell.compareTo("1582-10-05") >= 0
        && cell.compareTo("1582-10-15") < 0) {
      throw refusal(
          column, "is on one of the ten days of October 1582 that Oracle's calendar skips");
    }
    return LocalDateTime.parse(cell.replace(' ', 'T'));
  }

  private Binder text(Column column) {
    if (column.nativeType().startsWith("N")) {
      return new Binder(
          Types.NVARCHAR,
          (statement, at, cell) -> {
            if (cell.length > 0 || column.type().has(Trait.PADDED)) {
              statement.setNString(at, string(column, cell));
            } else {
              emptyNationalClob =
                  emptyNationalClob == null ? connection.createNClob() : emptyNationalClob;
              statement.setNClob(at, emptyNationalClob);
            }
          });
    }
    if (column.nativeType().matches("XMLTYPE|JSON")) {
      // Bind as a CLOB, because only a real LOB column accepts a long string directly.
      return new Binder(
          Types.CLOB,
          (statement, at, cell) ->
              statement.setClob(at, new StringReader(representable(column, cell))));
    }
    return new Binder(
        Types.VARCHAR,
        (statement, at, cell) -> {
          if (cell.length > 0 || column.type().has(Trait.PADDED)) {
            statement.setString(at, representable(column, cell));
          } else {
            emptyClob = emptyClob == null ? connection.createClob() : emptyClob;
            statement.setClob(at, emptyClob);
          }
        });
  }

  /**
   * Binds an empty value as an empty LOB. An empty byte array, like an empty string, would become
   * NULL.
   */
  private void setBytes(PreparedStatement statement, int parameter, byte[] cell)
      throws SQLException {
    if (cell.length > 0) {
      statement.setBytes(parameter, cell);
    } else {
      emptyBlob = emptyBlob == null ? connection.createBlob() : emptyBlob;
      statement.setBlob(parameter, emptyBlob);
    }
  }

  private String representable(Column column, byte[] cell) {
    String text = string(column, cell);
    try {
      if (nonUnicodeCharset != null && text.length() != cell.length) {
        byte[] stored = nonUnicodeCharset.convertWithReplacement(text);
        if (!nonUnicodeCharset.toString(stored, 0, stored.length).equals(text)) {
          throw refusal(column, "has a character that the database's character set lacks");
        }
      }
      return text;
    } catch (SQLException e) {
      throw refusal(column, "cannot be encoded in the database's character set");
    }
  }

  /**
   * An empty string would become NULL. In a padded CHAR column, a single space is equivalent to it.
   */
  private static String string(Column column, byte[] cell) {
    return cell.length == 0 && column.type().has(Trait.PADDED) ? " " : new String(cell, UTF_8);
  }

  private static String ascii(byte[] cell) {
    return new String(cell, US_ASCII);
  }

  private static StoreException refusal(Column column, String reason) {
    return StoreException.badRow(
        "the value " + reason + " (the sink's type is " + column.nativeType() + ")", column.name());
  }
}
