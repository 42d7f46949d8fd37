package io.rowferry.connectors.file.csv;

import java.io.IOException;
import java.io.Reader;

/**
 * Adds escape characters to a parser that understands only quotes. It replaces each escaped
 * delimiter, quote and line break with a Unicode noncharacter, and restores them once the field has
 * been parsed.
 */
final class CsvEscapes extends Reader {
  private static final char FIRST_MASK = '\ufdd0';
  private static final String LETTERS = "btnvfr0Z";
  private static final String CONTROLS = "\b\t\n\u000b\f\r\0\u001a";

  private final Reader in;
  private final char escape;
  private final String hidden;
  private boolean escaped;

  CsvEscapes(Reader in, char escape, char delimiter, char quote) {
    this.in = in;
    this.escape = escape;
    this.hidden = "\r\n" + delimiter + quote;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count = in.read(into, offset, length);
    for (int i = offset; i < offset + count; i++) {
      if (escaped && hidden.indexOf(into[i]) >= 0) {
        into[i] = (char) (FIRST_MASK + hidden.indexOf(into[i]));
      }
      escaped = !escaped && into[i] == escape;
    }
    return count;
  }

  /**
   * Unescapes a field in place, and returns its new end. An unknown escape is kept, as in C:\data.
   */
  int resolve(char[] field, int from, int to) {
    int end = from;
    for (int i = from; i < to; i++) {
      int meant = field[i] == escape && i + 1 < to ? meaning(field[i + 1]) : -1;
      field[end++] = meant < 0 ? field[i] : (char) meant;
      i += meant < 0 ? 0 : 1;
    }
    return end;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private int meaning(char next) {
    if (next >= FIRST_MASK && next < FIRST_MASK + hidden.length()) {
      return hidden.charAt(next - FIRST_MASK);
    }
    int letter = LETTERS.indexOf(next);
    return letter >= 0 ? CONTROLS.charAt(letter) : next == escape ? escape : -1;
  }
}
