package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Converts one column's fields to cells. A field that is already in a row batch's format is only
 * validated. Other fields are parsed and formatted again.
 */
final class FieldParser {
  private static final byte[] TRUE = {'1'};
  private static final byte[] FALSE = {'0'};
  private static final int UUID_LENGTH = 36;

  private final ValueType type;
  private final ValueFormat valueFormat;

  /** A plain number of at most this length always fits the type. */
  private final int safeLength;

  private final boolean allowsPoint;

  FieldParser(Column column) {
    type = column.type();
    valueFormat = ValueFormat.of(column);
    safeLength =
        switch (type.kind()) {
          case INTEGER -> String.valueOf(-1L >>> (Long.SIZE + 1 - type.precision())).length() - 1;
          case FLOAT -> type.precision() == 32 ? 6 : 15;
          default -> Integer.MAX_VALUE;
        };
    allowsPoint =
        type.kind() != Kind.INTEGER
            && valueFormat != ValueFormat.COMMA
            && valueFormat != ValueFormat.UNKNOWN_SEPARATOR;
  }

  static boolean isUuid(byte[] data, int from, int to) {
    for (int i = 0; i < to - from; i++) {
      byte next = data[from + i];
      boolean hyphen = i == 8 || i == 13 || i == 18 || i == 23;
      if (hyphen ? next != '-' : !(next >= '0' && next <= '9') && !(next >= 'a' && next <= 'f')) {
        return false;
      }
    }
    return to - from == UUID_LENGTH;
  }

  /** Whether the bytes equal this lower-case word, ignoring case. */
  static boolean isWord(String word, byte[] data, int from, int to) {
    if (to - from != word.length()) {
      return false;
    }
    for (int i = from; i < to; i++) {
      if ((data[i] | 0x20) != word.charAt(i - from)) {
        return false;
      }
    }
    return true;
  }

  void add(RecordFields fields, int index, RowBatch batch) {
    RecordFields.Form form = fields.form(index);
    if (form == RecordFields.Form.ABSENT
        || (form == RecordFields.Form.JSON_NULL && type.kind() != Kind.JSON)) {
      batch.addNull();
      return;
    }
    byte[] data = fields.data();
    int from = fields.start(index);
    int to = fields.end(index);
    if (!addQuickly(form, data, from, to, batch)) {
      try {
        batch.add(reformat(form, fields.text(index)));
      } catch (InvalidFieldException fault) {
        batch.add(data, from, to - from);
        batch.faultLastCell(String.valueOf(fault.getMessage()));
      }
    }
  }

  private boolean addQuickly(
      RecordFields.Form form, byte[] data, int from, int to, RowBatch batch) {
    boolean asItIs =
        switch (type.kind()) {
          case TEXT, BITS, OTHER -> true;
          case JSON -> form != RecordFields.Form.STRING;
          case INTEGER, DECIMAL, FLOAT -> {
            int point = NumberText.pointOfPlain(data, from, to);
            yield to - from <= safeLength && (point == to || (point >= 0 && allowsPoint));
          }
          case DATE -> to - from == DateText.DATE_LENGTH && DateText.isIso(data, from, to);
          case TIME -> DateText.isIsoTime(data, from, to);
          case UUID -> isUuid(data, from, to);
          case BOOLEAN, TIMESTAMP, INSTANT, BINARY -> false;
        };
    if (asItIs) {
      batch.add(data, from, to - from);
      return true;
    }
    return switch (type.kind()) {
      case BOOLEAN -> addBoolean(data, from, to, batch);
      case TIMESTAMP, INSTANT ->
          addTimestamp(data, from, DateText.beforeUtc(data, from, to), batch);
      default -> false;
    };
  }

  private static boolean addBoolean(byte[] data, int from, int to, RowBatch batch) {
    int letter = to - from == 1 ? data[from] : 0;
    if (letter == '1' || letter == 't' || isWord("true", data, from, to)) {
      batch.add(TRUE);
    } else if (letter == '0' || letter == 'f' || isWord("false", data, from, to)) {
      batch.add(FALSE);
    } else {
      return false;
    }
    return true;
  }

  private static boolean addTimestamp(byte[] data, int from, int to, RowBatch batch) {
    if (to - from < DateText.SECONDS_LENGTH || !DateText.isIso(data, from, to)) {
      return false;
    }
    batch.add(data, from, to - from);
    batch.data()[batch.sizeInBytes() - (to - from) + DateText.DATE_LENGTH] = ' ';
    return true;
  }

  /** Only text and binary values can be empty, so an empty field in any other column is NULL. */
  private byte @Nullable [] reformat(RecordFields.Form form, String field) {
    if (type.kind() == Kind.JSON) {
      return ('"' + new String(JsonStringEncoder.getInstance().quoteAsString(field)) + '"')
          .getBytes(UTF_8);
    }
    String text = field.strip();
    if (type.kind() == Kind.BINARY) {
      return bytes(form, text);
    }
    if (text.isEmpty()) {
      return null;
    }
    String cell =
        switch (type.kind()) {
          case BOOLEAN -> parseBoolean(text);
          case INTEGER, DECIMAL, FLOAT -> number(NumberText.read(text, valueFormat));
          case DATE, TIMESTAMP, INSTANT -> DateText.read(text, type, valueFormat);
          case TIME -> DateText.readTime(text);
          case UUID -> uuid(text);
          case TEXT, BITS, OTHER, JSON, BINARY -> field;
        };
    return cell.getBytes(UTF_8);
  }

  private static String parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "1", "t", "true", "y", "yes" -> "1";
      case "0", "f", "false", "n", "no" -> "0";
      default -> throw new InvalidFieldException("is neither true nor false");
    };
  }

  private String number(String number) {
    if (NumberText.isSpecial(number)) {
      if (type.kind() == Kind.INTEGER) {
        throw new InvalidFieldException("is not a finite number");
      }
      return number;
    }
    BigDecimal value = new BigDecimal(number);
    if (type.kind() == Kind.FLOAT) {
      if (!NumberText.isFloat(number, type.precision())) {
        throw new InvalidFieldException(
            "would be rounded in " + type.precision() + "-bit floating point");
      }
      return value.signum() == 0 && number.startsWith("-") ? "-0" : value.toString();
    }
    if (type.kind() == Kind.DECIMAL) {
      return value.toPlainString();
    }
    if (value.stripTrailingZeros().scale() > 0
        || value.toBigInteger().bitLength() >= type.precision()) {
      throw new InvalidFieldException("is not a whole number of " + type.precision() + " bits");
    }
    return value.toBigInteger().toString();
  }

  private static String uuid(String text) {
    String lower = text.toLowerCase(Locale.ROOT).replaceFirst("^\\{(.*)}$", "$1");
    byte[] bytes = lower.getBytes(UTF_8);
    if (!isUuid(bytes, 0, bytes.length)) {
      throw new InvalidFieldException("is not a UUID");
    }
    return lower;
  }

  private static byte[] bytes(RecordFields.Form form, String text) {
    boolean json = form == RecordFields.Form.STRING;
    try {
      if (json || text.isEmpty()) {
        return Base64.getDecoder().decode(text);
      }
      if (text.startsWith("\\x") || text.startsWith("0x")) {
        return HexFormat.of().parseHex(text, 2, text.length());
      }
    } catch (IllegalArgumentException malformed) {
      // Fall through to the same error as for a text without a prefix.
    }
    throw new InvalidFieldException(
        json ? "is not Base64" : "is not bytes in hexadecimal, such as \\x00ff");
  }
}
