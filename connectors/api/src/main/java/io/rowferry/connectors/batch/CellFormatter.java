package io.rowferry.connectors.batch;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.StoreException;
import java.time.LocalDate;

/**
 * Formats binary values as cells of a row batch. Dates outside the years 1 to 9999 are written as
 * in PostgreSQL.
 */
public final class CellFormatter {
  static final long SECONDS_PER_DAY = 86_400;

  /** Enough bytes for a long, or for a timestamp of any year. */
  private static final int MAX_CELL_BYTES = 48;

  private static final int NANO_DIGITS = 9;

  private CellFormatter() {}

  public static void addInteger(RowBatch batch, long value) {
    int start = batch.sizeInBytes();
    batch.addWritten(NumberOutput.outputLong(value, batch.reserve(MAX_CELL_BYTES), start) - start);
  }

  /**
   * A float is written as the equal double, which reads correctly into a column of either width.
   */
  public static void addFloat(RowBatch batch, double value) {
    batch.addText(NumberOutput.toString(value, true));
  }

  /** The scale is at most 18. */
  public static void addDecimal(RowBatch batch, long unscaled, int scale) {
    if (scale == 0) {
      addInteger(batch, unscaled);
      return;
    }
    byte[] data = batch.reserve(MAX_CELL_BYTES);
    int at = batch.sizeInBytes();
    if (unscaled < 0) {
      data[at++] = '-';
    }
    long unit = CellParser.tenTo(scale);
    at = NumberOutput.outputLong(Math.abs(unscaled / unit), data, at);
    data[at] = '.';
    finish(batch, digits(data, at + 1, Math.abs(unscaled % unit), scale));
  }

  public static void addDate(RowBatch batch, long epochDay) {
    byte[] data = batch.reserve(MAX_CELL_BYTES);
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    finish(batch, era(data, date(data, batch.sizeInBytes(), date), date));
  }

  public static void addTime(RowBatch batch, long second, int nano) {
    if (second < 0 || second > SECONDS_PER_DAY) {
      throw StoreException.permanent(
          "A time value is out of range: it is " + second + " seconds from midnight.");
    }
    finish(batch, time(batch.reserve(MAX_CELL_BYTES), batch.sizeInBytes(), second, nano));
  }

  public static void addTimestamp(RowBatch batch, long epochSecond, int nano) {
    byte[] data = batch.reserve(MAX_CELL_BYTES);
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochSecond, SECONDS_PER_DAY));
    int at = date(data, batch.sizeInBytes(), date);
    data[at] = ' ';
    at = time(data, at + 1, Math.floorMod(epochSecond, SECONDS_PER_DAY), nano);
    finish(batch, era(data, at, date));
  }

  private static void finish(RowBatch batch, int end) {
    batch.addWritten(end - batch.sizeInBytes());
  }

  private static int date(byte[] data, int start, LocalDate date) {
    int year = date.getYear() > 0 ? date.getYear() : 1 - date.getYear();
    int at = year > 9999 ? NumberOutput.outputInt(year, data, start) : digits(data, start, year, 4);
    data[at] = '-';
    data[at + 3] = '-';
    digits(data, at + 1, date.getMonthValue(), 2);
    return digits(data, at + 4, date.getDayOfMonth(), 2);
  }

  private static int era(byte[] data, int at, LocalDate date) {
    if (date.getYear() > 0) {
      return at;
    }
    data[at] = ' ';
    data[at + 1] = 'B';
    data[at + 2] = 'C';
    return at + 3;
  }

  private static int time(byte[] data, int at, long second, int nano) {
    digits(data, at, second / 3600, 2);
    data[at + 2] = ':';
    digits(data, at + 3, second / 60 % 60, 2);
    data[at + 5] = ':';
    int end = digits(data, at + 6, second % 60, 2);
    if (nano != 0) {
      data[end] = '.';
      end = digits(data, end + 1, nano, NANO_DIGITS);
      while (data[end - 1] == '0') {
        end--;
      }
    }
    return end;
  }

  private static int digits(byte[] data, int start, long value, int count) {
    long rest = value;
    for (int at = start + count - 1; at >= start; at--) {
      data[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    return start + count;
  }
}
