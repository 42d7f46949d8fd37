package io.rowferry.connectors.file.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.text.RecordFields;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Parses CSV records. It returns all of them, including empty ones and those with the wrong number
 * of fields.
 */
final class CsvRecords extends CsvCallbackHandler<RecordFields> implements RecordFields.Source {
  /** The parser requires a quote character. No field begins with this noncharacter. */
  private static final char NO_QUOTE = '\ufdef';

  /** With this limit, an unclosed quote causes a clear error before the heap runs out. */
  private static final int MAX_FIELD_LENGTH =
      (int) Math.min(1 << 29, Runtime.getRuntime().maxMemory() / 12);

  private final CsvDialect dialect;
  private final Syntax syntax;
  private final long linesBefore;
  private final char[] nullText;
  private final boolean quotesNull;
  private final @Nullable CsvEscapes escapes;
  private final CsvReader<RecordFields> parser;
  private final Iterator<RecordFields> records;
  private final RecordFields fields = new RecordFields();
  private boolean blank;
  private int undecodable;

  /**
   * The syntax that was detected in one file.
   *
   * @param spaced whether a space follows each delimiter
   */
  record Syntax(char delimiter, boolean spaced, int skipLines) {}

  CsvRecords(Reader text, CsvDialect dialect, Syntax syntax, long firstLine) {
    this.dialect = dialect;
    this.syntax = syntax;
    linesBefore = firstLine - 1;
    nullText = dialect.nullText().toCharArray();
    quotesNull = dialect.quoting() == CsvDialect.Quoting.ALL && nullText.length > 0;
    escapes =
        dialect.escape() == CsvDialect.NONE
            ? null
            : new CsvEscapes(text, dialect.escape(), syntax.delimiter(), dialect.quote());
    parser =
        CsvReader.builder()
            .fieldSeparator(syntax.delimiter())
            .quoteCharacter(dialect.quote() == CsvDialect.NONE ? NO_QUOTE : dialect.quote())
            .trimWhitespacesAroundQuotes(syntax.spaced() || dialect.stripsUnquoted())
            .skipEmptyLines(false)
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .maxBufferSize(MAX_FIELD_LENGTH)
            .build(this, escapes == null ? text : escapes);
    if (firstLine == 1) {
      parser.skipLines(syntax.skipLines());
    }
    records = parser.iterator();
  }

  @Override
  public @Nullable RecordFields next() {
    try {
      return records.hasNext() ? records.next() : null;
    } catch (CsvParseException e) {
      if (e.getCause() instanceof StoreException classified) {
        throw classified;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (e.getCause() instanceof UncheckedIOException failure) {
        throw failure;
      }
      throw StoreException.permanent(
          "Line %d, field %d: %s."
              .formatted(
                  fields.line(),
                  fields.count() + 1,
                  String.valueOf(e.getMessage()).contains("after closing quote")
                      ? "text follows the closing quote. A quote inside quotes is written twice, unless the parameter "
                          + CsvDialect.ESCAPE
                          + " says otherwise"
                      : "a quote is never closed, or its text needs a larger heap"));
    }
  }

  /** Whether the last record had nothing but delimiters and spaces. */
  boolean isBlank() {
    return blank;
  }

  /**
   * Returns the index of the last record's first field that is invalid in the file's encoding, or
   * -1.
   */
  int undecodable() {
    return undecodable;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  @Override
  protected void beginRecord(long line) {
    fields.begin(linesBefore + line);
    blank = true;
    undecodable = -1;
  }

  @Override
  protected void addField(char[] chars, int offset, int length, boolean quoted) {
    int from = offset;
    int to = offset + length;
    if (blank) {
      blank = !quoted && skipSpaces(chars, from, to) == to;
    }
    if (dialect.trims() || (!quoted && dialect.stripsUnquoted())) {
      from = skipSpaces(chars, from, to);
      while (to > from && chars[to - 1] <= ' ') {
        to--;
      }
    } else if (syntax.spaced()
        && !quoted
        && fields.count() > 0
        && from < to
        && chars[from] == ' ') {
      from++;
    }
    if (to - from == nullText.length
        && (!quoted || quotesNull)
        && Arrays.equals(chars, from, to, nullText, 0, nullText.length)) {
      fields.set(fields.count(), RecordFields.Form.ABSENT, chars, from, from);
      return;
    }
    if (escapes != null) {
      to = escapes.resolve(chars, from, to);
    }
    if (dialect.spreadsheetSafe()
        && FormulaEscaping.isGuarded(CharBuffer.wrap(chars, from, to - from))) {
      from++;
    }
    if (!fields.set(
            fields.count(),
            quoted ? RecordFields.Form.QUOTED : RecordFields.Form.BARE,
            chars,
            from,
            to)
        && undecodable < 0) {
      undecodable = fields.count() - 1;
    }
  }

  @Override
  protected void setEmpty() {
    addField(nullText, 0, 0, false);
  }

  @Override
  protected void setComment(char[] chars, int offset, int length) {
    throw new IllegalStateException("The parser is given no mark for comments.");
  }

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return fields.count();
  }

  @Override
  protected RecordFields buildRecord() {
    return fields;
  }

  private static int skipSpaces(char[] chars, int at, int to) {
    while (at < to && chars[at] <= ' ') {
      at++;
    }
    return at;
  }
}
