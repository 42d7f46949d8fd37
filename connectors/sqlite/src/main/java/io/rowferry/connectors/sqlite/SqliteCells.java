package io.rowferry.connectors.sqlite;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.table.Column;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.UUID;

/**
 * Converts between SQLite values and the cells of a batch. Any column may hold any storage class,
 * so a verbatim cell shows its class: {@code 1}, {@code 1.0}, {@code 'text'}, or {@code x} followed
 * by the bytes.
 */
final class SqliteCells {
  private SqliteCells() {}

  /** Binds one cell that is not NULL. */
  interface Binder {
    void bind(PreparedStatement statement, int parameter, byte[] data, int start, int length)
        throws SQLException;
  }

  static ResultRows.CellReader reader(Column column) {
    boolean verbatim = column.verbatim();
    return (row, index, batch) -> {
      Object value = row.getObject(index);
      if (value instanceof String text) {
        // The driver replaces invalid UTF-8. Read the raw bytes instead, so that the later check
        // can refuse them.
        byte[] bytes = text.indexOf('\ufffd') < 0 ? text.getBytes(UTF_8) : row.getBytes(index);
        batch.add(
            verbatim
                ? ByteBuffer.allocate(bytes.length + 2)
                    .put((byte) '\'')
                    .put(bytes)
                    .put((byte) '\'')
                    .array()
                : bytes);
      } else if (value instanceof byte[] bytes) {
        batch.add(
            verbatim
                ? ByteBuffer.allocate(bytes.length + 1).put((byte) 'x').put(bytes).array()
                : bytes);
      } else if (value instanceof Double number) {
        batch.addText(NumberOutput.toString(number, true));
      } else {
        batch.addText(value == null ? null : value.toString());
      }
    };
  }

  static Binder binder(Column column) {
    if (column.verbatim()) {
      return (statement, parameter, data, start, length) -> {
        switch (data[start]) {
          case '\'' -> statement.setString(parameter, text(column, data, start + 1, length - 2));
          case 'x' ->
              statement.setBytes(parameter, Arrays.copyOfRange(data, start + 1, start + length));
          default -> bindNumber(statement, parameter, data, start, length);
        }
      };
    }
    return switch (column.type().kind()) {
      case BOOLEAN, INTEGER, DECIMAL -> SqliteCells::bindNumber;
      case FLOAT ->
          (statement, parameter, data, start, length) ->
              statement.setDouble(
                  parameter, Double.parseDouble(new String(data, start, length, US_ASCII)));
      case BINARY ->
          (statement, parameter, data, start, length) ->
              statement.setBytes(parameter, Arrays.copyOfRange(data, start, start + length));
      case TEXT, BITS, DATE, TIME, TIMESTAMP, INSTANT, UUID, JSON, OTHER ->
          (statement, parameter, data, start, length) ->
              statement.setString(parameter, text(column, data, start, length));
    };
  }

  /**
   * Parses the number in Java, because SQLite's own parser does not always choose the nearest
   * double.
   */
  private static void bindNumber(
      PreparedStatement statement, int parameter, byte[] data, int start, int length)
      throws SQLException {
    String number = new String(data, start, length, US_ASCII);
    boolean whole =
        number.indexOf('.') < 0
            && number.indexOf('I') < 0
            && (length < 19 || new BigInteger(number).bitLength() < Long.SIZE);
    if (whole) {
      statement.setLong(parameter, Long.parseLong(number));
    } else {
      statement.setDouble(parameter, Double.parseDouble(number));
    }
  }

  private static String text(Column column, byte[] data, int start, int length) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(data, start, length)).toString();
    } catch (CharacterCodingException e) {
      throw StoreException.badRow("The text is not valid UTF-8.", column.name());
    }
  }
}
