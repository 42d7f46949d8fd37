package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Declares one column to bulk copy, and converts its cells to the Java objects that the driver
 * expects. Refuses any value that the driver or the server would silently round, overflow or
 * replace.
 */
record BulkField(String name, int jdbcType, int precision, int scale, Value value) {
  /** A precision above the type's limit makes the driver stream the value as a {@code max} type. */
  private static final int UNBOUNDED = Integer.MAX_VALUE;

  private static final int DATE_TIME_LENGTH = 40;
  private static final int MONEY_SCALE = 4;

  /** Converts a non-NULL cell to the object that the driver expects. */
  interface Value {
    Object of(RowBatch batch, int row, int column);
  }

  static List<BulkField> of(List<StoredColumn> stored, List<Column> columns) {
    Map<String, StoredColumn> byName =
        stored.stream().collect(toMap(StoredColumn::name, column -> column));
    return columns.stream()
        .map(
            column ->
                of(
                    Optional.ofNullable(byName.get(column.name()))
                        .orElseThrow(
                            () ->
                                StoreException.permanent(
                                    "The table no longer has a column " + column.name() + ".")),
                    column.verbatim()))
        .toList();
  }

  private static BulkField of(StoredColumn column, boolean verbatim) {
    ValueType type = column.column().type();
    int length = type.length() == 0 ? UNBOUNDED : (int) type.length();
    return switch (type.kind()) {
      case BOOLEAN -> parsed(column, Types.BIT, 1, "1"::equals);
      case INTEGER ->
          switch (type.precision()) {
            case 8 -> parsed(column, Types.TINYINT, 3, Short::valueOf);
            case 16 -> parsed(column, Types.SMALLINT, 5, Short::valueOf);
            case 32 -> parsed(column, Types.INTEGER, 10, Integer::valueOf);
            default -> parsed(column, Types.BIGINT, 19, Long::valueOf);
          };
      case DECIMAL ->
          parsed(
              column,
              column.type().equals("numeric") ? Types.NUMERIC : Types.DECIMAL,
              type.precision(),
              text -> decimal(column, text));
      case FLOAT ->
          type.precision() == 32
              ? parsed(column, Types.REAL, 24, Float::valueOf)
              : parsed(column, Types.DOUBLE, 53, Double::valueOf);
      case UUID -> parsed(column, Types.CHAR, 36, text -> text);
      case BINARY ->
          new BulkField(
              column.name(),
              Types.VARBINARY,
              length,
              0,
              (batch, row, index) -> bytes(column, requireNonNull(batch.cell(row, index))));
      // Send as text, so that the JVM's time zone and calendar cannot shift the value.
      case DATE -> parsed(column, Types.VARCHAR, DATE_TIME_LENGTH, text -> text);
      case TIME -> parsed(column, Types.VARCHAR, DATE_TIME_LENGTH, text -> time(column, text));
      case TIMESTAMP ->
          parsed(column, Types.VARCHAR, DATE_TIME_LENGTH, text -> timestamp(column, text));
      case INSTANT ->
          parsed(
              column, Types.VARCHAR, DATE_TIME_LENGTH, text -> verbatim ? text : text + " +00:00");
      // Always send as Unicode. The driver would replace characters outside a code page with
      // question marks.
      case TEXT ->
          parsed(
              column,
              Types.NVARCHAR,
              length,
              verbatim ? text -> text : new TextLimits(column, length)::check);
      case BITS, JSON, OTHER -> parsed(column, Types.NVARCHAR, UNBOUNDED, text -> text);
    };
  }

  static StoreException refusal(StoredColumn column, String reason) {
    return StoreException.badRow("the value " + reason, column.name());
  }

  private static BulkField parsed(
      StoredColumn column, int jdbcType, int precision, Function<String, Object> parser) {
    return new BulkField(
        column.name(),
        jdbcType,
        precision,
        column.scale(),
        (batch, row, index) -> parser.apply(requireNonNull(batch.text(row, index))));
  }

  /**
   * Checks the range of money types. They are integers of ten-thousandths, and on overflow the
   * driver would send only the low bits.
   */
  private static BigDecimal decimal(StoredColumn column, String text) {
    BigDecimal number = new BigDecimal(text);
    if (column.type().endsWith("money")
        && number.movePointRight(MONEY_SCALE).toBigInteger().bitLength()
            >= Byte.SIZE * column.bytes()) {
      throw refusal(column, text + " is outside the range of " + column.type());
    }
    return number;
  }

  private static byte[] bytes(StoredColumn column, byte[] cell) {
    if (!column.ansiPadded()
        && column.type().equals("varbinary")
        && column.bytes() > 0
        && cell.length > 0
        && cell[cell.length - 1] == 0) {
      throw refusal(
          column, "ends in a zero byte, which a column created with ANSI_PADDING OFF would drop");
    }
    return cell;
  }

  private static String time(StoredColumn column, String text) {
    if (text.startsWith("24")) {
      throw refusal(column, text + " is later than SQL Server's last time of day");
    }
    return text;
  }

  /**
   * Separates date and time with T. With a space, the session's language would decide whether day
   * or month comes first.
   */
  private static String timestamp(StoredColumn column, String text) {
    if (column.type().equals("datetime")
        && (text.compareTo("1753") < 0
            || (text.length() == 23 && "037".indexOf(text.charAt(22)) < 0))) {
      throw refusal(
          column,
          text
              + " does not fit datetime, which begins in 1753 and whose milliseconds end in 0, 3 or 7");
    }
    if (column.type().equals("smalldatetime")
        && (text.compareTo("1900") < 0
            || text.compareTo("2079-06-07") > 0
            || !text.startsWith("00", 17))) {
      throw refusal(
          column,
          text
              + " does not fit smalldatetime, which holds whole minutes from 1900-01-01 to 2079-06-06");
    }
    return text.replace(' ', 'T');
  }
}
