package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sql.ResultRows;
import io.rowferry.connectors.sql.Utf16Cells;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.UUID;

/** Reads and binds cells with JDBC's standard getters and setters. */
final class JdbcCells {
  private JdbcCells() {}

  /** Sets a parameter to a cell that is not NULL. */
  interface Binder {
    void bind(PreparedStatement statement, int parameter, RowBatch batch, int row, int column)
        throws SQLException;
  }

  private interface TextBinder {
    void bind(PreparedStatement statement, int parameter, String text) throws SQLException;
  }

  /**
   * Returns a reader that checks each value against the type that the driver reported. The sink's
   * type is chosen from that report, and later checks are skipped because of it, so it must be
   * true.
   */
  static ResultRows.CellReader reader(Column column) {
    ValueType type = column.type();
    if (column.keepsOffset()) {
      return (row, at, batch) -> {
        OffsetDateTime dateTime = row.getObject(at, OffsetDateTime.class);
        batch.addText(dateTime == null ? null : Instants.withOwnOffset(dateTime));
      };
    }
    return switch (type.kind()) {
      case BOOLEAN ->
          (row, at, batch) -> {
            boolean value = row.getBoolean(at);
            batch.addText(row.wasNull() ? null : value ? "1" : "0");
          };
      case INTEGER, DECIMAL ->
          (row, at, batch) -> {
            BigDecimal value = row.getBigDecimal(at);
            batch.addText(value == null ? null : number(column, value));
          };
      case FLOAT ->
          (row, at, batch) -> {
            String value =
                type.precision() == 32
                    ? single(column, row.getDouble(at))
                    : Double.toString(row.getDouble(at));
            batch.addText(row.wasNull() ? null : value);
          };
      case BINARY -> (row, at, batch) -> batch.add(row.getBytes(at));
      case DATE, TIME, TIMESTAMP, INSTANT -> new JdbcDateTimes(column)::read;
      case UUID ->
          (row, at, batch) -> {
            String value = row.getString(at);
            batch.addText(value == null ? null : value.toLowerCase(Locale.ROOT));
          };
      case TEXT, BITS, JSON, OTHER ->
          (row, at, batch) -> {
            String value = row.getString(at);
            if (value != null
                && type.length() > 0
                && value.codePointCount(0, value.length()) > type.length()) {
              throw wrongTypeReported(column);
            }
            Utf16Cells.add(batch, column, value);
          };
    };
  }

  static Binder binder(Column column) {
    ValueType type = column.type();
    return switch (type.kind()) {
      case BOOLEAN -> ofText((statement, at, text) -> statement.setBoolean(at, text.equals("1")));
      case INTEGER, DECIMAL ->
          type.kind() == Kind.INTEGER && type.signedBits() <= 64
              ? ofText((statement, at, text) -> statement.setLong(at, Long.parseLong(text)))
              : ofText((statement, at, text) -> statement.setBigDecimal(at, new BigDecimal(text)));
      case FLOAT -> ofText((statement, at, text) -> bindFloat(statement, at, text, column));
      case BINARY ->
          (statement, at, batch, row, cell) -> statement.setBytes(at, batch.cell(row, cell));
      case DATE, TIME, TIMESTAMP, INSTANT -> ofText(new JdbcDateTimes(column)::bind);
      case TEXT, BITS, UUID, JSON, OTHER -> ofText(PreparedStatement::setString);
    };
  }

  static StoreException wrongTypeReported(Column column) {
    return StoreException.permanent(
        "The driver reports that column "
            + column.name()
            + " has the type "
            + column.nativeType()
            + ", which does not hold all of its values. Use --source-columns to CAST it to a wider type.");
  }

  private static Binder ofText(TextBinder binder) {
    return (statement, at, batch, row, column) ->
        binder.bind(statement, at, requireNonNull(batch.text(row, column)));
  }

  private static void bindFloat(PreparedStatement statement, int at, String text, Column column)
      throws SQLException {
    double value = Double.parseDouble(text);
    if (!column.verbatim() && (!Double.isFinite(value) || Double.compare(value, -0.0) == 0)) {
      throw StoreException.badRow(
          "JDBC does not report whether the sink can store " + text + ".", column.name());
    }
    if (column.type().precision() == 32) {
      statement.setFloat(at, Float.parseFloat(text));
    } else {
      statement.setDouble(at, value);
    }
  }

  /**
   * Checks that the value is really a 32-bit float. A driver that transfers numbers as text returns
   * the double nearest to the float's digits, which is accepted too.
   */
  private static String single(Column column, double value) {
    String text = Float.toString((float) value);
    if (Double.compare((float) value, value) != 0 && Double.parseDouble(text) != value) {
      throw wrongTypeReported(column);
    }
    return text;
  }

  private static String number(Column column, BigDecimal value) {
    ValueType type = column.type();
    BigDecimal exact =
        value.scale() > type.scale() && type.precision() > 0 ? value.stripTrailingZeros() : value;
    boolean fits =
        type.kind() == Kind.INTEGER
            ? exact.scale() <= 0 && exact.toBigInteger().bitLength() < type.signedBits()
            : type.precision() == 0
                || exact.signum() == 0
                || (exact.scale() <= type.scale()
                    && exact.precision() - exact.scale() <= type.precision() - type.scale());
    if (!fits) {
      throw wrongTypeReported(column);
    }
    return exact.toPlainString();
  }
}
