package io.rowferry.connectors.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonFormatter;
import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HexFormat;

/** Formats MySQL's binary JSON as the server does. */
final class BinlogJson implements JsonFormatter {
  private static final int MICROS_BITS = 24;

  private final StringBuilder text = new StringBuilder();

  static byte[] of(byte[] binary) {
    BinlogJson json = new BinlogJson();
    try {
      if (binary.length == 0) {
        json.valueNull();
      } else {
        json.new Parser(binary).parse(json);
      }
    } catch (IOException e) {
      throw StoreException.permanent(
          "The binary log has JSON that cannot be read: " + e.getMessage());
    }
    return json.text.toString().getBytes(UTF_8);
  }

  /** The library's own reading of a time loses its sign, and some of its bits. */
  private final class Parser extends JsonBinary {
    Parser(byte[] binary) {
      super(binary);
    }

    @Override
    protected void parseTime(JsonFormatter unused) throws IOException {
      long packed = readInt64();
      long size = Math.abs(packed);
      value(
          BinlogDateTimes.clock(
                  new StringBuilder(packed < 0 ? "-" : ""),
                  size >> MICROS_BITS,
                  size % (1 << MICROS_BITS),
                  6)
              .toString());
    }

    @Override
    protected void parseDatetime(JsonFormatter unused) throws IOException {
      long packed = readInt64();
      value(
          BinlogDateTimes.dateTimeText(packed >> MICROS_BITS, packed % (1 << MICROS_BITS), 6)
              .toString());
    }

    @Override
    protected void parseDate(JsonFormatter unused) throws IOException {
      value(
          BinlogDateTimes.dateTimeText(readInt64() >> MICROS_BITS, 0, 0)
              .substring(0, "0000-00-00".length()));
    }
  }

  @Override
  public void beginObject(int members) {
    text.append('{');
  }

  @Override
  public void beginArray(int elements) {
    text.append('[');
  }

  @Override
  public void endObject() {
    text.append('}');
  }

  @Override
  public void endArray() {
    text.append(']');
  }

  @Override
  public void nextEntry() {
    text.append(", ");
  }

  @Override
  public void name(String name) {
    value(name);
    text.append(": ");
  }

  @Override
  public void value(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      int escape = "\"\\\b\f\n\r\t".indexOf(next);
      if (escape >= 0) {
        text.append('\\').append("\"\\bfnrt".charAt(escape));
      } else if (next < ' ') {
        text.append("\\u").append(HexFormat.of().toHexDigits(next));
      } else {
        text.append(next);
      }
    }
    text.append('"');
  }

  @Override
  public void value(int value) {
    text.append(value);
  }

  @Override
  public void value(long value) {
    text.append(value);
  }

  @Override
  public void value(double value) {
    String digits = BinlogDoubles.text(value);
    text.append(digits).append(digits.contains(".") || digits.contains("e") ? "" : ".0");
  }

  @Override
  public void value(BigInteger value) {
    text.append(value);
  }

  @Override
  public void value(BigDecimal value) {
    text.append(value.toPlainString());
  }

  @Override
  public void value(boolean value) {
    text.append(value);
  }

  @Override
  public void valueNull() {
    text.append("null");
  }

  @Override
  public void valueOpaque(ColumnType type, byte[] value) {
    value(
        "base64:type"
            + type.getCode()
            + ":"
            + Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(value));
  }

  @Override
  public void valueYear(int year) {
    throw neverGiven();
  }

  @Override
  public void valueDate(int year, int month, int day) {
    throw neverGiven();
  }

  @Override
  public void valueDatetime(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    throw neverGiven();
  }

  @Override
  public void valueTime(int hour, int minute, int second, int micros) {
    throw neverGiven();
  }

  @Override
  public void valueTimestamp(long seconds, int micros) {
    throw neverGiven();
  }

  private static IllegalStateException neverGiven() {
    return new IllegalStateException("The parser formats dates and times itself.");
  }
}
