package io.rowferry.connectors.oracle;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.Utf16Cells;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads the cells of a result into a batch, without depending on the JVM's time zone or calendar.
 */
final class OracleReaders {
  private static final DateTimeFormatter TIMESTAMP_FORMAT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSSSSS", Locale.ROOT);
  private static final int SECONDS_LENGTH = 19;

  private OracleReaders() {}

  /**
   * Whether the cell includes its offset or region. Only a sink column of the same type can keep
   * those.
   */
  static boolean keepsZone(Column column) {
    return column.verbatim() && column.nativeType().endsWith("WITH TIME ZONE");
  }

  /** Returns the select expression for the column, given its quoted name. */
  static String expression(Column column, String name) {
    if (column.type().kind() == Kind.INSTANT && !keepsZone(column)) {
      return "SYS_EXTRACT_UTC(" + name + ")";
    }
    return switch (column.nativeType()) {
      case "XMLTYPE" -> "XMLSERIALIZE(CONTENT " + name + " AS CLOB)";
      // EXTENDED distinguishes dates, floats and binary values in a document from strings.
      case "JSON" ->
          "JSON_SERIALIZE(" + name + " RETURNING CLOB" + (column.verbatim() ? " EXTENDED)" : ")");
      default -> column.nativeType().startsWith("INTERVAL") ? "TO_CHAR(" + name + ")" : name;
    };
  }

  static ResultRows.CellReader of(Column column) {
    ValueType type = column.type();
    if (column.keepsOffset()) {
      return (row, index, batch) -> batch.addText(timestamp(row, index, column));
    }
    return switch (type.kind()) {
      case BOOLEAN ->
          (row, index, batch) -> {
            boolean value = row.getBoolean(index);
            batch.addText(row.wasNull() ? null : value ? "1" : "0");
          };
      case INTEGER ->
          (row, index, batch) -> {
            long value = row.getLong(index);
            batch.addText(row.wasNull() ? null : Long.toString(value));
          };
      case DECIMAL ->
          (row, index, batch) -> {
            BigDecimal value = row.getBigDecimal(index);
            // Oracle stores a NUMBER without trailing zeros, so restore the column's scale.
            batch.addText(
                value == null
                    ? null
                    : value.setScale(Math.max(type.scale(), value.scale())).toPlainString());
          };
      case FLOAT ->
          (row, index, batch) -> {
            double value = type.precision() == 32 ? row.getFloat(index) : row.getDouble(index);
            batch.addText(row.wasNull() ? null : NumberOutput.toString(value, true));
          };
      case BINARY ->
          column.nativeType().equals("BLOB")
              ? OracleReaders::blob
              : (row, index, batch) -> batch.add(row.getBytes(index));
      case DATE, TIMESTAMP, INSTANT ->
          (row, index, batch) -> batch.addText(timestamp(row, index, column));
      case TEXT, BITS, TIME, UUID, JSON, OTHER ->
          OracleTypes.isLob(column) && !column.nativeType().equals("LONG")
              ? (row, index, batch) -> Utf16Cells.add(batch, column, clob(row.getClob(index)))
              : (row, index, batch) -> Utf16Cells.add(batch, column, row.getString(index));
    };
  }

  private static @Nullable String timestamp(ResultSet row, int index, Column column)
      throws SQLException {
    try {
      if (column.keepsOffset()) {
        ZonedDateTime zoned = row.getObject(index, ZonedDateTime.class);
        return zoned == null ? null : Instants.withOwnOffset(zoned.toOffsetDateTime());
      }
      if (keepsZone(column)) {
        ZonedDateTime zoned = row.getObject(index, ZonedDateTime.class);
        return zoned == null ? null : zoned.toString();
      }
      LocalDateTime value = row.getObject(index, LocalDateTime.class);
      if (value == null) {
        return null;
      }
      String whole = TIMESTAMP_FORMAT.format(value);
      int digits = value.get(ChronoField.NANO_OF_SECOND) == 0 ? 0 : column.type().precision();
      return whole.substring(0, digits == 0 ? SECONDS_LENGTH : SECONDS_LENGTH + 1 + digits)
          + (value.getYear() < 1 ? " BC" : "");
    } catch (DateTimeException e) {
      throw StoreException.permanent(
          "Column "
              + column.name()
              + " holds a date that does not exist in the Gregorian calendar. Select it with TO_CHAR. "
              + e.getMessage());
    }
  }

  private static @Nullable String clob(@Nullable Clob value) throws SQLException {
    if (value == null) {
      return null;
    }
    String text = value.length() == 0 ? "" : value.getSubString(1, Math.toIntExact(value.length()));
    // A temporary LOB made by an expression would otherwise stay on the server until the session
    // ends.
    value.free();
    return text;
  }

  private static void blob(ResultSet row, int index, RowBatch batch) throws SQLException {
    Blob value = row.getBlob(index);
    if (value == null) {
      batch.addNull();
      return;
    }
    batch.add(
        value.length() == 0 ? new byte[0] : value.getBytes(1, Math.toIntExact(value.length())));
    value.free();
  }
}
