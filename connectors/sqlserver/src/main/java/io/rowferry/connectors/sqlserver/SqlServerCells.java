package io.rowferry.connectors.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.table.Column;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the select expression and the reader for each column. Dates are read as the server's
 * text, because the driver converts them through the JVM's time zone and calendar. Text is read as
 * UTF-16 bytes, because the driver replaces what it cannot decode with U+FFFD.
 */
final class SqlServerCells {
  private static final int SHORT_TEXT = SqlServerTypes.MAX_TEXT_LENGTH / 2;

  private SqlServerCells() {}

  static String expression(Column column, String name) {
    if (column.keepsOffset()) {
      return dateTimeText(name);
    }
    return switch (column.type().kind()) {
      case BOOLEAN, INTEGER, DECIMAL, FLOAT, UUID -> name;
      case BINARY ->
          column.nativeType().matches("hierarchyid|geometry|geography|varbinary\\(max\\)")
              ? "CAST(" + name + " AS varbinary(max))"
              : name;
      case DATE, TIME, TIMESTAMP -> dateTimeText(name);
      case INSTANT ->
          dateTimeText(
              column.verbatim()
                  ? name
                  : "CAST(SWITCHOFFSET(" + name + ", '+00:00') AS datetime2(7))");
      case TEXT, BITS, JSON, OTHER ->
          isShort(column)
              ? shortUtf16(name)
              : "CAST(CAST(" + name + " AS nvarchar(max)) AS varbinary(max))";
    };
  }

  /** Style 121 does not depend on the session's language, and includes all fractional digits. */
  static String dateTimeText(String dateTime) {
    return "CONVERT(varchar(34), " + dateTime + ", 121)";
  }

  static String shortUtf16(String text) {
    return "CAST(CAST(" + text + " AS nvarchar(4000)) AS varbinary(8000))";
  }

  static ResultRows.CellReader reader(Column column) {
    if (column.name().isEmpty()) {
      return (row, index, batch) -> batch.addNull();
    }
    if (column.keepsOffset()) {
      return reformatted(
          text ->
              Instants.withOwnOffset(
                  OffsetDateTime.parse(text.replaceFirst(" ", "T").replace(" ", ""))));
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> (row, index, batch) -> add(row.getBoolean(index) ? "1" : "0", row, batch);
      case INTEGER -> (row, index, batch) -> add(Long.toString(row.getLong(index)), row, batch);
      case FLOAT ->
          column.type().precision() == 32
              ? (row, index, batch) -> add(Float.toString(row.getFloat(index)), row, batch)
              : (row, index, batch) -> add(Double.toString(row.getDouble(index)), row, batch);
      case DECIMAL ->
          (row, index, batch) -> {
            BigDecimal number = row.getBigDecimal(index);
            batch.addText(number == null ? null : number.toPlainString());
          };
      case UUID -> reformatted(text -> text.toLowerCase(Locale.ROOT));
      case BINARY -> (row, index, batch) -> batch.add(row.getBytes(index));
      case DATE, TIME, TIMESTAMP, INSTANT ->
          reformatted(
              column.verbatim() ? UnaryOperator.identity() : SqlServerCells::withoutTrailingZeros);
      case TEXT, BITS, JSON, OTHER ->
          (row, index, batch) -> addUtf16(row.getBytes(index), column, batch);
    };
  }

  /** Short text is cast to a type without {@code max}, which is much cheaper for the server. */
  private static boolean isShort(Column column) {
    return column.type().length() > 0 && column.type().length() <= SHORT_TEXT;
  }

  private static void add(String cell, ResultSet row, RowBatch batch) throws SQLException {
    batch.addText(row.wasNull() ? null : cell);
  }

  private static ResultRows.CellReader reformatted(UnaryOperator<String> format) {
    return (row, index, batch) -> {
      String text = row.getString(index);
      batch.addText(text == null ? null : format.apply(text));
    };
  }

  /**
   * Removes trailing zeros. With all seven digits, every value would need a slower check for a sink
   * that stores six.
   */
  private static String withoutTrailingZeros(String dateTime) {
    int point = dateTime.indexOf('.');
    int end = dateTime.length();
    while (point >= 0 && dateTime.charAt(end - 1) == '0') {
      end--;
    }
    return dateTime.substring(0, end == point + 1 ? point : end);
  }

  private static void addUtf16(byte @Nullable [] units, Column column, RowBatch batch) {
    if (units == null) {
      batch.addNull();
      return;
    }
    if (units.length == SqlServerTypes.MAX_BYTES && isShort(column)) {
      throw StoreException.permanent(
          "Column "
              + column.name()
              + " holds text that is longer than its type allows. Either the column was altered during the run, or it belongs to a view that needs sp_refreshview.");
    }
    String text = new String(units, UTF_16LE);
    batch.addText(text);
    if (text.indexOf('\ufffd') >= 0 && !Arrays.equals(text.getBytes(UTF_16LE), units)) {
      batch.faultLastCell("holds half of a UTF-16 surrogate pair, which is not a valid character");
    }
  }
}
