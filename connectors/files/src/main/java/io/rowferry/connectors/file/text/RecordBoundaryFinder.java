package io.rowferry.connectors.file.text;

import io.rowferry.connectors.batch.ByteWords;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds record boundaries for splitting a file, by scanning only for line breaks, quotes and
 * escapes. The parser catches a wrong boundary, because one inside quotes leaves the previous chunk
 * with an unclosed quote.
 */
public final class RecordBoundaryFinder {
  /** Stands for a special character that the format does not use. */
  public static final char NONE = '\n';

  private static final long ABOVE_LINE_BREAKS = ByteWords.repeated('\r' + 1);
  private static final int BLOCK = 1 << 18;

  private final Framing framing;
  private final long rowsEach;
  private final List<ByteRange> ranges = new ArrayList<>();
  private long start;
  private long startLine = 1;
  private long line = 1;
  private long records;
  private boolean quoted;
  private long closedAt = -2;
  private long escapedAt = -1;
  private long returnAt = -2;

  /**
   * The characters that decide where records end. A file is split only if it has at most one of
   * quote and escape.
   *
   * @param skipped the number of leading lines that are not parsed
   * @param headers the number of header records after those lines
   */
  public record Framing(char delimiter, char quote, char escape, long skipped, int headers) {}

  private RecordBoundaryFinder(Framing framing, long rowsEach) {
    this.framing = framing;
    this.rowsEach = rowsEach;
    this.records = -framing.headers();
  }

  /** As {@link FileFormat#split}. */
  public static List<String> split(StoredFile file, FilePrefix head, Framing framing, long rowsEach)
      throws IOException {
    if (Gzip.isIn(file)
        || !head.isSplittable()
        || (framing.quote() != NONE && framing.escape() != NONE)
        || (framing.delimiter() | framing.quote() | framing.escape()) >= 0x80) {
      return List.of("");
    }
    RecordBoundaryFinder finder = new RecordBoundaryFinder(framing, rowsEach);
    byte[] block = new byte[BLOCK];
    byte before = '\n';
    try (InputStream in = file.read(head.bomLength(), file.size())) {
      long offset = head.bomLength();
      for (int count; (count = in.readNBytes(block, 0, BLOCK)) > 0; offset += count) {
        finder.scan(block, count, offset, before);
        before = block[count - 1];
      }
    }
    return finder.finish(file.size());
  }

  private void scan(byte[] block, int count, long offset, byte before) {
    long quoteOrEscape =
        ByteWords.repeated(framing.quote() == NONE ? framing.escape() : framing.quote());
    for (int i = find(block, 0, count, quoteOrEscape);
        i < count;
        i = find(block, i + 1, count, quoteOrEscape)) {
      see(block[i], i == 0 ? before : block[i - 1], offset + i);
    }
  }

  /** Finds the given byte or a control character. Returns at least {@code to} if there is none. */
  private static int find(byte[] block, int from, int to, long wanted) {
    for (int at = from; at < to; at += ByteWords.SIZE) {
      long word = ByteWords.get(block, at);
      long marks = ByteWords.equalTo(word, wanted) | ByteWords.below(word, ABOVE_LINE_BREAKS);
      if (marks != 0) {
        return at + ByteWords.first(marks);
      }
    }
    return to;
  }

  private void see(byte next, byte before, long at) {
    if (at == escapedAt) {
      return;
    }
    if (next == '\r' || next == '\n') {
      if (next == '\r' || at != returnAt + 1) {
        records += !quoted && line > framing.skipped() ? 1 : 0;
        line++;
      }
      if (next == '\r') {
        returnAt = at;
      } else if (!quoted && records >= rowsEach) {
        ranges.add(new ByteRange(start, at + 1, startLine));
        start = at + 1;
        startLine = line;
        records = 0;
      }
    } else if (next == framing.escape()) {
      escapedAt = at + 1;
    } else if (next == framing.quote() && line > framing.skipped()) {
      if (quoted) {
        closedAt = at;
      }
      // Inside an unquoted field, a quote is an ordinary character.
      quoted =
          !quoted
              && (at == closedAt + 1
                  || before == framing.delimiter()
                  || before == '\n'
                  || before == '\r');
    }
  }

  /** Merges a small remainder into the previous chunk. */
  private List<String> finish(long size) {
    if (!ranges.isEmpty() && records <= rowsEach / 8) {
      ByteRange last = ranges.remove(ranges.size() - 1);
      start = last.start();
      startLine = last.line();
    }
    ranges.add(new ByteRange(start, size, startLine));
    return ranges.stream().map(ByteRange::chunk).toList();
  }
}
