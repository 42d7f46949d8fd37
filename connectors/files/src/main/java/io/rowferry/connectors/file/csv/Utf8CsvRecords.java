package io.rowferry.connectors.file.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.rowferry.connectors.batch.ByteWords;
import io.rowferry.connectors.file.text.RecordFields;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses well-formed CSV in UTF-8 without decoding or copying its fields. It stops at the first
 * record that is unusual, malformed or very long. {@link CsvRecords} then parses the {@link #rest},
 * so only that class reports errors.
 */
final class Utf8CsvRecords {
  static final int BUFFER_BYTES = 1 << 17;

  private static final long ABOVE_LINE_BREAKS = ByteWords.repeated('\r' + 1);

  /** Returned in place of a position, for a record that is incomplete or not for this parser. */
  private static final int NOT_PARSED = -1;

  private final InputStream in;
  private final byte delimiter;
  private final byte quote;
  private final long delimiters;
  private final long quotes;
  private final byte[] nullText;
  private final boolean quotesNull;
  private final RecordFields fields = new RecordFields();

  /** A line feed follows the text, so that no search needs to test for the end. */
  private final byte[] buffer;

  private int position;
  private int limit;
  private long line;
  private int quotedLineBreaks;
  private boolean hasDoubledQuote;
  private boolean blank;

  Utf8CsvRecords(
      InputStream in, CsvDialect dialect, char delimiter, long firstLine, int bufferBytes) {
    this.in = in;
    this.delimiter = (byte) delimiter;
    this.quote = (byte) dialect.quote();
    this.delimiters = ByteWords.repeated(delimiter);
    this.quotes = ByteWords.repeated(quote);
    this.nullText = dialect.nullText().getBytes(UTF_8);
    this.quotesNull = dialect.quoting() == CsvDialect.Quoting.ALL && nullText.length > 0;
    this.line = firstLine;
    this.buffer = new byte[bufferBytes + ByteWords.SIZE];
    buffer[0] = '\n';
  }

  /** Whether a field's text is just what stands between its delimiters or quotes. */
  static boolean supports(
      Charset charset, CsvDialect dialect, CsvRecords.Syntax syntax, long firstLine) {
    return charset.equals(UTF_8)
        && dialect.quote() != CsvDialect.NONE
        && dialect.escape() == CsvDialect.NONE
        && (dialect.quote() | syntax.delimiter()) < 0x80
        && dialect.quote() != syntax.delimiter()
        && !dialect.trims()
        && !dialect.stripsUnquoted()
        && !dialect.spreadsheetSafe()
        && !syntax.spaced()
        && (firstLine > 1 || syntax.skipLines() == 0);
  }

  /** Returns a record that is valid until the next call, or null once this parser has stopped. */
  @Nullable RecordFields next() throws IOException {
    int end;
    do {
      end = parseRecord();
    } while (end == NOT_PARSED && refill());
    if (end == NOT_PARSED) {
      return null;
    }
    // Only now, because a record that turns out to be incomplete is parsed again.
    if (hasDoubledQuote) {
      fields.undouble(quote);
    }
    position = end;
    line += quotedLineBreaks + 1;
    return fields;
  }

  /** Whether the last record had nothing but delimiters and spaces. */
  boolean isBlank() {
    return blank;
  }

  /** The bytes after the last record. Closing them closes the input. */
  InputStream rest() {
    return new SequenceInputStream(
        new ByteArrayInputStream(buffer, position, limit - position), in);
  }

  /** The line at which the {@link #rest} begins. */
  long line() {
    return line;
  }

  /** Returns the position after the record's line ending. */
  private int parseRecord() {
    fields.beginIn(buffer, line);
    quotedLineBreaks = 0;
    hasDoubledQuote = false;
    blank = true;
    int at = position - 1;
    do {
      at = buffer[at + 1] == quote ? quotedField(at + 2) : bareField(at + 1);
    } while (at != NOT_PARSED && buffer[at] == delimiter);
    if (at == NOT_PARSED) {
      return NOT_PARSED;
    }
    int lineFeed = buffer[at] == '\r' ? at + 1 : at;
    return lineFeed < limit && buffer[lineFeed] == '\n' ? lineFeed + 1 : NOT_PARSED;
  }

  /** Returns the position after the field. */
  private int bareField(int from) {
    int at = find(from, delimiters);
    while (buffer[at] != delimiter && buffer[at] != '\n' && buffer[at] != '\r') {
      at = afterText(at);
      if (at == NOT_PARSED) {
        return NOT_PARSED;
      }
      at = find(at, delimiters);
    }
    for (int i = from; blank && i < at; i++) {
      blank = (buffer[i] & 0xff) <= ' ';
    }
    fields.add(isNull(from, at) ? RecordFields.Form.ABSENT : RecordFields.Form.BARE, from, at);
    return at;
  }

  /** Returns the position after the closing quote. */
  private int quotedField(int from) {
    int at = find(from, quotes);
    while (buffer[at] != quote || buffer[at + 1] == quote) {
      if (buffer[at] == quote) {
        hasDoubledQuote = true;
        at++;
      } else if (buffer[at] == '\r' || (buffer[at] == '\n' && buffer[at - 1] != '\r')) {
        quotedLineBreaks++;
      }
      at = afterText(at);
      if (at == NOT_PARSED) {
        return NOT_PARSED;
      }
      at = find(at, quotes);
    }
    blank = false;
    fields.add(
        quotesNull && isNull(from, at) ? RecordFields.Form.ABSENT : RecordFields.Form.QUOTED,
        from,
        at);
    return at + 1;
  }

  /** Finds the given byte, a line break or other control character, or a byte that is not ASCII. */
  private int find(int from, long wanted) {
    for (int at = from; ; at += ByteWords.SIZE) {
      long word = ByteWords.get(buffer, at);
      long marks =
          ByteWords.equalTo(word, wanted)
              | ByteWords.below(word, ABOVE_LINE_BREAKS)
              | ByteWords.notAscii(word);
      if (marks != 0) {
        return at + ByteWords.first(marks);
      }
    }
  }

  /** Skips one ASCII character, or a run of other characters if they are valid. */
  private int afterText(int at) {
    if (buffer[at] >= 0) {
      return at < limit ? at + 1 : NOT_PARSED;
    }
    int end = at + 1;
    while (buffer[end] < 0) {
      end++;
    }
    return Utf8.isWellFormed(buffer, at, end - at) ? end : NOT_PARSED;
  }

  private boolean isNull(int from, int to) {
    return to - from == nullText.length
        && (from == to || Arrays.equals(buffer, from, to, nullText, 0, nullText.length));
  }

  /** Returns false if the input has ended, or the unparsed text already fills the buffer. */
  private boolean refill() throws IOException {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    int count = in.readNBytes(buffer, limit, buffer.length - ByteWords.SIZE - limit);
    limit += count;
    buffer[limit] = '\n';
    return count > 0;
  }
}
