package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Optional;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Reads and binds one column's dates or times as {@code java.time} objects. A driver too old for
 * those is given a proleptic Gregorian calendar in UTC, so that neither a time zone nor the
 * calendar reform of 1582 shifts a value.
 */
final class JdbcDateTimes {
  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 10, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd")
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter TIME = DateTimeFormatter.ISO_LOCAL_TIME;

  private final Column column;
  private final Kind kind;
  private final long nanosPerUnit;
  private @Nullable Calendar calendar;

  JdbcDateTimes(Column column) {
    this.column = column;
    this.kind = column.type().kind();
    this.nanosPerUnit = (long) Math.pow(10, 9 - column.type().precision());
  }

  void read(ResultSet row, int at, RowBatch batch) throws SQLException {
    TemporalAccessor value = get(row, at);
    if (value == null) {
      batch.addNull();
      return;
    }
    if (kind != Kind.DATE && value.get(ChronoField.NANO_OF_SECOND) % nanosPerUnit != 0) {
      throw JdbcCells.wrongTypeReported(column);
    }
    if (value instanceof OffsetDateTime dateTime) {
      batch.addText(
          column.verbatim()
              ? dateTime.toString()
              : format(dateTime.withOffsetSameInstant(ZoneOffset.UTC)));
    } else {
      batch.addText(kind == Kind.TIME ? TIME.format(value) : format(value));
    }
  }

  void bind(PreparedStatement statement, int at, String text) throws SQLException {
    TemporalAccessor value = parse(text);
    if (calendar == null) {
      try {
        statement.setObject(at, value);
        return;
      } catch (SQLException e) {
        fallBack(e);
      }
    }
    if (text.matches("1582-10-(0[5-9]|1[0-4]).*")) {
      throw StoreException.badRow("The driver's calendar has no day " + text + ".", column.name());
    }
    if (value instanceof LocalDate date) {
      statement.setDate(
          at, new Date(date.atStartOfDay().toInstant(ZoneOffset.UTC).toEpochMilli()), calendar);
    } else if (value instanceof LocalDateTime dateTime) {
      statement.setTimestamp(at, Timestamp.from(dateTime.toInstant(ZoneOffset.UTC)), calendar);
    } else if (value.get(ChronoField.NANO_OF_SECOND) == 0) {
      statement.setTime(at, new Time(value.getLong(ChronoField.MILLI_OF_DAY)), calendar);
    } else {
      statement.setString(at, text);
    }
  }

  private @Nullable TemporalAccessor get(ResultSet row, int at) throws SQLException {
    if (calendar == null) {
      try {
        return switch (kind) {
          case DATE -> row.getObject(at, LocalDate.class);
          case TIME -> row.getObject(at, LocalTime.class);
          case INSTANT -> row.getObject(at, OffsetDateTime.class);
          default -> row.getObject(at, LocalDateTime.class);
        };
      } catch (SQLException e) {
        fallBack(e);
      }
    }
    if (kind == Kind.TIMESTAMP) {
      Timestamp dateTime = row.getTimestamp(at, calendar);
      return dateTime == null
          ? null
          : LocalDateTime.ofInstant(dateTime.toInstant(), ZoneOffset.UTC);
    }
    if (kind == Kind.DATE) {
      return Optional.ofNullable(row.getDate(at, calendar))
          .map(JdbcDateTimes::inUtc)
          .map(LocalDateTime::toLocalDate)
          .orElse(null);
    }
    // Read as text, because java.sql.Time cannot hold microseconds.
    return Optional.ofNullable(row.getString(at))
        .map(text -> parse(text.replaceFirst("^(\\d\\d)\\.(\\d\\d)\\.", "$1:$2:")))
        .orElse(null);
  }

  @SuppressWarnings("JavaUtilDate") // The driver supports no newer class.
  private static LocalDateTime inUtc(Date date) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(date.getTime()), ZoneOffset.UTC);
  }

  @SuppressWarnings("JavaUtilDate") // GregorianCalendar accepts no newer class.
  private void fallBack(SQLException refusal) throws SQLException {
    if (kind == Kind.INSTANT) {
      throw refusal;
    }
    GregorianCalendar proleptic =
        new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    proleptic.setGregorianChange(new Date(Long.MIN_VALUE));
    calendar = proleptic;
  }

  private String format(TemporalAccessor value) {
    return DATE.format(value)
        + (kind == Kind.DATE ? "" : " " + TIME.format(value))
        + (value.get(ChronoField.YEAR) < 1 ? " BC" : "");
  }

  private TemporalAccessor parse(String text) {
    try {
      return switch (kind) {
        case DATE -> LocalDate.parse(text);
        case TIME -> LocalTime.parse(text);
        case INSTANT ->
            column.verbatim()
                ? OffsetDateTime.parse(text)
                : LocalDateTime.parse(text.replace(' ', 'T')).atOffset(ZoneOffset.UTC);
        default -> LocalDateTime.parse(text.replace(' ', 'T'));
      };
    } catch (DateTimeParseException e) {
      throw StoreException.badRow(
          text + " is outside the range of JDBC's date and time types.", column.name());
    }
  }
}
