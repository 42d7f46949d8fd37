package io.rowferry.connectors.mysql.log;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.NumberedLabels;
import io.rowferry.connectors.sql.log.SourceSql;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Converts the cells of a {@link RowsEvent} to the values that a SELECT gives. */
record BinlogCells(LogContext context) {
  private static final int UUID_BYTES = 16;

  UnaryOperator<byte[]> converter(Column column) {
    ValueType type = column.type();
    return switch (type.kind()) {
      case INTEGER -> cell -> ascii(integer(cell, type));
      case FLOAT ->
          cell ->
              ascii(
                  BinlogDoubles.text(
                      cell.length == Float.BYTES
                          ? Float.intBitsToFloat((int) unsigned(cell))
                          : Double.longBitsToDouble(unsigned(cell))));
      case BITS ->
          cell ->
              ascii(
                  Strings.padStart(new BigInteger(1, cell).toString(2), (int) type.length(), '0'));
      // The log leaves out the zeros that fill a BINARY.
      case BINARY ->
          type.has(Trait.PADDED)
              ? cell -> Arrays.copyOf(cell, (int) type.length())
              : UnaryOperator.identity();
      case TEXT ->
          type.labels().isEmpty()
              ? text(column)
              : cell -> NumberedLabels.text(type, unsigned(cell)).getBytes(UTF_8);
      case JSON -> type.has(Trait.NORMALIZED) ? BinlogJson::of : text(column);
      case UUID ->
          cell -> {
            ByteBuffer halves = ByteBuffer.wrap(Arrays.copyOf(cell, UUID_BYTES));
            return ascii(new UUID(halves.getLong(), halves.getLong()).toString());
          };

      case BOOLEAN, DECIMAL, DATE, TIME, TIMESTAMP, INSTANT, OTHER -> UnaryOperator.identity();
    };
  }

  static long unsigned(byte[] littleEndian) {
    long value = 0;
    for (int i = littleEndian.length - 1; i >= 0; i--) {
      value = value << 8 | (littleEndian[i] & 0xff);
    }
    return value;
  }

  private static String integer(byte[] cell, ValueType type) {
    long value = unsigned(cell);
    if (type.has(Trait.YEAR)) {
      return Long.toString(value == 0 ? 0 : 1900 + value);
    }
    int spare = Long.SIZE - Byte.SIZE * cell.length;
    return type.has(Trait.UNSIGNED)
        ? Long.toUnsignedString(value)
        : Long.toString(value << spare >> spare);
  }

  /** Java's character sets differ from the server's in a few places, so the server converts. */
  private UnaryOperator<byte[]> text(Column column) {
    String charset = column.nativeType().replaceFirst("(?s).* COLLATE ([a-z\\d]+).*", "$1");
    if (charset.startsWith("utf8")) {
      return UnaryOperator.identity();
    }
    String conversion = "CONVERT(CONVERT(? USING " + charset + ") USING utf8mb4)";
    if (SourceSql.query(
            context,
            connection ->
                connection.number(
                    "SELECT maxlen FROM information_schema.character_sets WHERE character_set_name = ?",
                    charset))
        > 1) {
      boolean hasAscii = !charset.matches("ucs2|utf\\d\\d.*");
      return cell ->
          hasAscii && IntStream.range(0, cell.length).allMatch(i -> cell[i] >= 0)
              ? cell
              : evaluate(conversion, cell);
    }
    byte[] every = new byte[256];
    IntStream.range(0, every.length).forEach(i -> every[i] = (byte) i);
    String characters = new String(evaluate(conversion, every), UTF_8);
    return cell -> {
      char[] text = new char[cell.length];
      for (int i = 0; i < text.length; i++) {
        text[i] = characters.charAt(cell[i] & 0xff);
      }
      return new String(text).getBytes(UTF_8);
    };
  }

  private byte[] evaluate(String expression, byte[] cell) {
    return SourceSql.query(
        context,
        connection ->
            connection
                .query(
                    "SELECT "
                        + expression.replace("?", "x'" + HexFormat.of().formatHex(cell) + "'"),
                    row -> row.getBytes(1))
                .get(0));
  }

  private static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
