package io.rowferry.connectors.file.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.ByteWords;
import io.rowferry.connectors.batch.Instants;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.text.TextOutput;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows as CSV that reads back to the same values. In particular, NULL is never written like
 * any text. A cell is copied unchanged unless it contains a byte that needs quoting or escaping.
 */
final class CsvWriter implements TextOutput.Lines {
  private static final byte NEEDS_QUOTES = 1;
  private static final byte NEEDS_ESCAPING = 2;
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);
  private static final byte[] UTC = Instants.OFFSET.getBytes(UTF_8);

  private static final long ABOVE_LINE_BREAKS = ByteWords.repeated('\r' + 1);

  private final CsvDialect dialect;
  private final String lineEnd;
  private final boolean decimalComma;
  private final List<Column> columns;
  private final byte[] delimiter;
  private final byte[] quote;
  private final byte[] nullText;
  private final byte[] nullField;
  private final byte[] needs = new byte[256];
  private final boolean[] alwaysQuoted;
  private final ValueType[] types;
  private final byte[] lineEndBytes;
  private final boolean[] reformatted;
  private final boolean byWords;
  private final long delimiters;
  private final long quoteMarks;
  private byte[] text = new byte[1 << 12];
  private int used;

  CsvWriter(CsvDialect dialect, String lineEnd, boolean decimalComma, List<Column> columns) {
    this(dialect, lineEnd, decimalComma, columns, true);
  }

  /** Without {@code mayUseWords}, each byte is checked by itself. The result is the same. */
  CsvWriter(
      CsvDialect dialect,
      String lineEnd,
      boolean decimalComma,
      List<Column> columns,
      boolean mayUseWords) {
    this.dialect = dialect;
    this.lineEnd = lineEnd;
    this.decimalComma = decimalComma;
    this.columns = columns;
    boolean quotes = dialect.quote() != CsvDialect.NONE;
    String mark = quotes ? String.valueOf(dialect.quote()) : "";
    delimiter = String.valueOf(dialect.delimiter()).getBytes(UTF_8);
    quote = mark.getBytes(UTF_8);
    nullText = dialect.nullText().getBytes(UTF_8);
    nullField = quotesNull() ? (mark + dialect.nullText() + mark).getBytes(UTF_8) : nullText;
    types = columns.stream().map(Column::type).toArray(ValueType[]::new);
    lineEndBytes = lineEnd.getBytes(UTF_8);
    alwaysQuoted = new boolean[types.length];
    reformatted = new boolean[types.length];
    for (int i = 0; i < types.length; i++) {
      reformatted[i] = mayReformat(types[i]);
      alwaysQuoted[i] =
          quotesAll()
              || (dialect.quoting() == CsvDialect.Quoting.NON_NUMERIC && !isNumber(types[i]));
    }
    // Quote every common delimiter, so that delimiter detection or a spreadsheet with other
    // settings does not split a text.
    boolean guarded = quotes && (columns.size() == 1 || dialect.spreadsheetSafe());
    need(guarded ? CsvLayout.DELIMITERS : "", NEEDS_QUOTES);
    need("\r\n" + lineEnd + dialect.delimiter(), quotes ? NEEDS_QUOTES : NEEDS_ESCAPING);
    need(mark + (dialect.escape() == CsvDialect.NONE ? "" : dialect.escape()), NEEDS_ESCAPING);
    byWords =
        mayUseWords
            && quote.length == 1
            && delimiter.length == 1
            && IntStream.range('\r' + 1, needs.length)
                .allMatch(next -> needs[next] == 0 || next == delimiter[0] || next == quote[0]);
    delimiters = ByteWords.repeated(dialect.delimiter());
    quoteMarks = ByteWords.repeated(dialect.quote());
  }

  /** Returns the header line, including its line ending. */
  String header(boolean allQuoted) {
    used = 0;
    for (Column column : columns) {
      String name =
          dialect.spreadsheetSafe() ? FormulaEscaping.guard(column.name()) : column.name();
      boolean misleading =
          name.chars().anyMatch(c -> CsvLayout.DELIMITERS.indexOf(c) >= 0)
              || CsvLayout.VALUE.matcher(name).matches();
      byte[] bytes = name.getBytes(UTF_8);
      field(
          bytes,
          0,
          bytes.length,
          allQuoted || misleading || dialect.quoting() != CsvDialect.Quoting.MINIMAL,
          column);
      add(delimiter);
    }
    return new String(text, 0, used - delimiter.length, UTF_8) + lineEnd;
  }

  @Override
  public ByteBuffer of(RowBatch batch) {
    used = 0;
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      for (int column = 0; column < types.length; column++) {
        cell(batch.data(), batch.start(row, column), batch.length(row, column), column);
      }
    }
    return ByteBuffer.wrap(text, 0, used);
  }

  private void cell(byte[] data, int from, int length, int column) {
    if (length < 0) {
      add(nullField);
    } else {
      byte[] other =
          reformatted[column] ? reformat(data, from, from + length, types[column]) : null;
      if (other != null) {
        data = other;
        from = 0;
        length = other.length;
      }
      if (!byWords || !addByWords(data, from, length, alwaysQuoted[column])) {
        field(data, from, from + length, alwaysQuoted[column], columns.get(column));
      }
    }
    if (column + 1 < types.length && delimiter.length == 1 && used < text.length) {
      text[used++] = delimiter[0];
    } else {
      add(column + 1 < types.length ? delimiter : lineEndBytes);
    }
  }

  /**
   * Checks and copies a field eight bytes at a time. Returns false, and adds nothing, if the field
   * is empty, may be the text for NULL, or has a quote or a control character.
   */
  private boolean addByWords(byte[] data, int from, int length, boolean forced) {
    if (length == 0 || length == nullText.length) {
      return false;
    }
    reserve(length + ByteWords.SIZE + 1);
    boolean quoted =
        forced || (data[from] & 0xff) <= ' ' || (data[from + length - 1] & 0xff) <= ' ';
    if (!quoted && copyWords(data, from, length, used, delimiters)) {
      used += length;
      return true;
    }
    if (!copyWords(data, from, length, used + 1, quoteMarks)) {
      return false;
    }
    text[used] = quote[0];
    used += length + 2;
    text[used - 1] = quote[0];
    return true;
  }

  /** Returns false if the field has a control character, a quote or the {@code unwanted} byte. */
  private boolean copyWords(byte[] data, int from, int length, int at, long unwanted) {
    byte[] out = text;
    long quotes = quoteMarks;
    int done = -ByteWords.SIZE;
    long marks;
    do {
      done += ByteWords.SIZE;
      long word = ByteWords.get(data, from + done);
      ByteWords.put(out, at + done, word);
      marks =
          ByteWords.below(word, ABOVE_LINE_BREAKS)
              | ByteWords.equalTo(word, quotes)
              | ByteWords.equalTo(word, unwanted);
    } while (marks == 0 && done + ByteWords.SIZE < length);
    return done + ByteWords.first(marks) >= length;
  }

  private boolean mayReformat(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN, BINARY, INSTANT -> true;
      case DECIMAL, FLOAT -> decimalComma || isSingle(type);
      case TEXT, JSON, OTHER -> dialect.trims() || dialect.spreadsheetSafe();
      case INTEGER, BITS, DATE, TIME, TIMESTAMP, UUID -> false;
    };
  }

  private static boolean isSingle(ValueType type) {
    return type.kind() == Kind.FLOAT && type.precision() == 32;
  }

  /** Returns the value as CSV writes it, or null if that is the same as in the batch. */
  private byte @Nullable [] reformat(byte[] data, int from, int to, ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> data[from] == '1' ? TRUE : FALSE;
      case BINARY -> ("\\x" + HexFormat.of().formatHex(data, from, to)).getBytes(UTF_8);
      case INSTANT -> inUtc(data, from, to);
      case DECIMAL, FLOAT -> {
        String number = new String(data, from, to - from, UTF_8);
        String shortest =
            isSingle(type)
                ? NumberOutput.toString((float) Double.parseDouble(number), true)
                : number;
        yield (decimalComma ? shortest.replace('.', ',') : shortest).getBytes(UTF_8);
      }
      case TEXT, JSON, OTHER -> {
        if (from == to
            || !(dialect.trims()
                || (dialect.spreadsheetSafe() && FormulaEscaping.mayBegin(data[from])))) {
          yield null;
        }
        String value = new String(data, from, to - from, UTF_8);
        String trimmed = dialect.trims() ? value.trim() : value;
        yield (dialect.spreadsheetSafe() ? FormulaEscaping.guard(trimmed) : trimmed)
            .getBytes(UTF_8);
      }
      case INTEGER, BITS, DATE, TIME, TIMESTAMP, UUID -> null;
    };
  }

  /** Appends the UTC offset. The common case, a value that ends in a digit, needs no decoding. */
  private static byte[] inUtc(byte[] data, int from, int to) {
    if (data[to - 1] > '9') {
      return Instants.withOffset(new String(data, from, to - from, UTF_8)).getBytes(UTF_8);
    }
    byte[] zoned = Arrays.copyOfRange(data, from, to + UTC.length);
    System.arraycopy(UTC, 0, zoned, to - from, UTC.length);
    return zoned;
  }

  private void field(byte[] data, int from, int to, boolean forced, Column column) {
    int need = 0;
    for (int i = from; i < to; i++) {
      need |= needs[data[i] & 0xff];
    }
    int start = used;
    boolean quoted =
        forced
            || need != 0
            || from == to
            || (data[from] & 0xff) <= ' '
            || (data[to - 1] & 0xff) <= ' '
            || Arrays.equals(data, from, to, nullText, 0, nullText.length);
    if (quoted) {
      add(quote);
    }
    if (need < NEEDS_ESCAPING) {
      add(data, from, to);
    } else {
      add(escaped(new String(data, from, to - from, UTF_8), column).getBytes(UTF_8));
    }
    if (quoted) {
      add(quote);
      if (Arrays.equals(text, start, used, nullField, 0, nullField.length)) {
        throw refusal(
            column, "'" + dialect.nullText() + "' would read as NULL", CsvDialect.NULL_TEXT);
      }
    }
  }

  private String escaped(String value, Column column) {
    StringBuilder out = new StringBuilder();
    char escape = dialect.escape();
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      boolean frames =
          quote.length == 0
              ? next == dialect.delimiter()
                  || next == '\r'
                  || next == '\n'
                  || lineEnd.indexOf(next) >= 0
              : next == dialect.quote();
      if (escape != CsvDialect.NONE && (frames || next == escape)) {
        out.append(escape)
            .append(next == '\n' ? 'n' : next == '\r' ? 'r' : next == '\t' ? 't' : next);
      } else if (frames && quote.length == 0) {
        throw refusal(column, "a value holds the delimiter or a line break", CsvDialect.ESCAPE);
      } else {
        out.append(next).append(frames ? String.valueOf(next) : "");
      }
    }
    return out.toString();
  }

  private static StoreException refusal(Column column, String cause, String parameter) {
    return StoreException.badRow(
        "Column %s: %s; give another %s or %s."
            .formatted(column.name(), cause, parameter, CsvDialect.QUOTING),
        column.name());
  }

  private boolean quotesAll() {
    return dialect.quoting() == CsvDialect.Quoting.ALL
        || dialect.quoting() == CsvDialect.Quoting.ALL_NON_NULL;
  }

  private boolean quotesNull() {
    return dialect.quoting() == CsvDialect.Quoting.ALL && !dialect.nullText().isEmpty();
  }

  private static boolean isNumber(ValueType type) {
    return type.kind() == Kind.INTEGER || type.kind() == Kind.DECIMAL || type.kind() == Kind.FLOAT;
  }

  /**
   * Flags each character by its first byte, so some non-ASCII text may be quoted or checked
   * needlessly.
   */
  private void need(String characters, byte need) {
    characters.chars().forEach(c -> needs[Character.toString(c).getBytes(UTF_8)[0] & 0xff] |= need);
  }

  private void add(byte[] bytes) {
    add(bytes, 0, bytes.length);
  }

  private void add(byte[] data, int from, int to) {
    reserve(to - from);
    System.arraycopy(data, from, text, used, to - from);
    used += to - from;
  }

  private void reserve(int length) {
    if (text.length - used < length) {
      text =
          Arrays.copyOf(text, Math.addExact(used, Math.max(length + 64, Math.min(used, 1 << 20))));
    }
  }
}
