package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.batch.ByteWords;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import java.util.HexFormat;
import java.util.List;

/** Decodes one line of a text COPY into a batch's cells. */
final class CopyTextDecoder {
  /** For a longer line, each cell reserves its own space, which may be half that of its text. */
  private static final int MAX_BYTES_BY_WORDS = 1 << 16;

  private static final long ABOVE_LINE_FEED = ByteWords.repeated('\n' + 1);
  private static final long BACKSLASHES = ByteWords.repeated('\\');

  private final Kind[] kinds;

  CopyTextDecoder(List<Kind> kinds) {
    this.kinds = kinds.toArray(Kind[]::new);
  }

  /** The line ends in a line feed. */
  void add(byte[] line, RowBatch batch) {
    if (line.length > MAX_BYTES_BY_WORDS) {
      addByBytes(line, batch);
      return;
    }
    byte[] out = batch.reserve(line.length + ByteWords.SIZE);
    int from = 0;
    for (Kind kind : kinds) {
      from = addByWords(kind, line, from, out, batch) + 1;
    }
  }

  void addByBytes(byte[] line, RowBatch batch) {
    int from = 0;
    for (Kind kind : kinds) {
      from = addCell(kind, line, from, batch) + 1;
    }
  }

  /** Copies the cell while it looks for its end, which it returns. Most cells need no more. */
  private static int addByWords(Kind kind, byte[] line, int from, byte[] out, RowBatch batch) {
    int start = batch.sizeInBytes();
    int length = -ByteWords.SIZE;
    long marks;
    do {
      length += ByteWords.SIZE;
      long word = ByteWords.get(line, from + length);
      ByteWords.put(out, start + length, word);
      marks = ByteWords.below(word, ABOVE_LINE_FEED) | ByteWords.equalTo(word, BACKSLASHES);
    } while (marks == 0);
    length += ByteWords.first(marks);
    int to = from + length;
    if (line[to] != '\t' && line[to] != '\n') {
      return addCell(kind, line, from, batch);
    }
    if (kind == Kind.INSTANT) {
      instant(line, from, to, batch);
    } else {
      if (kind == Kind.BOOLEAN) {
        out[start] = digit(line[from]);
      }
      batch.addWritten(length);
    }
    return to;
  }

  /** Returns the end of the cell. */
  private static int addCell(Kind kind, byte[] line, int from, RowBatch batch) {
    int to = from;
    while (line[to] != '\t' && line[to] != '\n') {
      to++;
    }
    if (to - from == 2 && line[from] == '\\' && line[from + 1] == 'N') {
      batch.addNull();
      return to;
    }
    switch (kind) {
      case BOOLEAN -> batch.add(new byte[] {digit(line[from])});
      case BINARY -> hex(line, from, to, batch);
      case INSTANT -> instant(line, from, to, batch);
      case TEXT, JSON, OTHER -> unescape(line, from, to, batch);
      case INTEGER, DECIMAL, FLOAT, BITS, DATE, TIME, TIMESTAMP, UUID ->
          batch.add(line, from, to - from);
    }
    return to;
  }

  private static byte digit(byte letter) {
    return (byte) (letter == 't' ? '1' : '0');
  }

  /**
   * Removes the offset {@code +00}. It comes last or just before {@code BC}, and infinity has none.
   */
  private static void instant(byte[] line, int from, int to, RowBatch batch) {
    if (line[to - 3] == '+') {
      batch.add(line, from, to - 3 - from);
    } else {
      batch.addText(new String(line, from, to - from, US_ASCII).replace("+00", ""));
    }
  }

  private static void hex(byte[] line, int from, int to, RowBatch batch) {
    int digits = from + "\\\\x".length();
    int length = (to - digits) / 2;
    byte[] out = batch.reserve(length);
    for (int i = 0, at = batch.sizeInBytes(); i < length; i++) {
      out[at + i] =
          (byte)
              (HexFormat.fromHexDigit(line[digits + 2 * i]) << 4
                  | HexFormat.fromHexDigit(line[digits + 2 * i + 1]));
    }
    batch.addWritten(length);
  }

  private static void unescape(byte[] line, int from, int to, RowBatch batch) {
    byte[] out = batch.reserve(to - from);
    int start = batch.sizeInBytes();
    int at = start;
    for (int i = from; i < to; i++) {
      byte next = line[i];
      out[at++] =
          next != '\\'
              ? next
              : switch (line[++i]) {
                case 'b' -> (byte) '\b';
                case 'f' -> (byte) '\f';
                case 'n' -> (byte) '\n';
                case 'r' -> (byte) '\r';
                case 't' -> (byte) '\t';
                case 'v' -> (byte) 0x0b;
                default -> line[i];
              };
    }
    batch.addWritten(at - start);
  }
}
