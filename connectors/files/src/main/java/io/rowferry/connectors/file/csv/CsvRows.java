package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.text.ByteRange;
import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the data rows of one chunk, and refuses any row that does not match the header. */
final class CsvRows implements RecordFields.Source {
  private final ChunkRecords records;
  private final CsvLayout layout;
  private final CsvDialect dialect;
  private final List<String> names;
  private final int[] unnamed;
  private final int minWidth;
  private final StoredFile file;
  private final ByteRange byteRange;
  private final boolean nullsFit;
  private boolean beforeHeader;
  private long skipped;

  /**
   * Opens the chunk.
   *
   * @param names the name of each field, for error messages
   * @param nullsFit whether the sink could hold a row that has only NULLs
   */
  CsvRows(
      StoredFile file,
      ByteRange byteRange,
      CsvDialect dialect,
      CsvLayout layout,
      List<String> names,
      boolean nullsFit)
      throws IOException {
    this.file = file;
    this.byteRange = byteRange;
    this.nullsFit = nullsFit;
    this.layout = layout;
    this.dialect = dialect;
    this.names = names;
    List<String> header = layout.header();
    unnamed = IntStream.range(0, header.size()).filter(i -> header.get(i).isEmpty()).toArray();
    int width = layout.width();
    while (!header.isEmpty() && header.get(width - 1).isEmpty()) {
      width--;
    }
    minWidth = width;
    beforeHeader = dialect.header() && byteRange.start() == 0;
    records = open(byteRange);
  }

  @Override
  public @Nullable RecordFields next() throws IOException {
    if (beforeHeader) {
      beforeHeader = false;
      records.next();
    }
    long ambiguousLine = 0;
    RecordFields fields = records.next();
    for (; fields != null && records.isBlank() && !keepsBlank(fields); fields = records.next()) {
      skipped += fields.count() > 1 ? 1 : 0;
      if (ambiguousLine == 0 && mayBeRowOfNulls(fields)) {
        ambiguousLine = fields.line();
      }
    }
    if (ambiguousLine > 0 && (fields != null || hasRowsAfterChunk())) {
      throw StoreException.permanent(
          ("Line %d has only delimiters. It may be a row of NULLs, or a spreadsheet's empty row."
                  + " Give the parameter %2$s=false to load such rows, or %2$s=true to skip them.")
              .formatted(ambiguousLine, CsvDialect.EMPTY_LINES));
    }
    if (fields != null) {
      check(fields);
    }
    return fields;
  }

  @Override
  public long skipped() {
    return skipped;
  }

  @Override
  public void close() throws IOException {
    records.close();
  }

  private ChunkRecords open(ByteRange range) throws IOException {
    return new ChunkRecords(
        TextInput.openBytes(file, layout.head(), range),
        layout.head().charset(),
        dialect,
        layout.syntax(),
        range.line(),
        Utf8CsvRecords.BUFFER_BYTES);
  }

  /** In a table with one column, an empty line means NULL. */
  private boolean keepsBlank(RecordFields fields) {
    return (layout.width() == 1 || fields.count() > 1)
        && dialect
            .keepsEmptyRows()
            .orElse(
                layout.width() == 1
                    || layout.quotedHeader()
                    || !dialect.header()
                    || dialect.quote() == CsvDialect.NONE);
  }

  private boolean mayBeRowOfNulls(RecordFields fields) {
    return nullsFit
        && dialect.keepsEmptyRows().isEmpty()
        && fields.count() > 1
        && fields.count() >= minWidth
        && fields.count() <= layout.width();
  }

  private boolean hasRowsAfterChunk() throws IOException {
    if (byteRange.end() >= file.size()) {
      return false;
    }
    // Any line number above 1 will do. It only keeps the parser from skipping title lines.
    try (ChunkRecords rest = open(new ByteRange(byteRange.end(), file.size(), 2))) {
      while (rest.next() != null) {
        if (!rest.isBlank()) {
          return true;
        }
      }
      return false;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      // A malformed row still counts as a row. Its own chunk reports the error, with the right
      // line.
      return true;
    }
  }

  private void check(RecordFields fields) {
    if (records.undecodable() >= 0) {
      throw TextInput.undecodable(
          "Line " + fields.line() + ", " + describeField(records.undecodable()) + ",",
          layout.head().charset());
    }
    int count = fields.count();
    if (count < minWidth || count > layout.width()) {
      throw StoreException.permanent(
          "Line %d has %d field%s, but %s has %d: %s.%s"
              .formatted(
                  fields.line(),
                  count,
                  count == 1 ? "" : "s",
                  dialect.header() ? "the header" : "the first row",
                  layout.width(),
                  count < minWidth
                      ? describeField(count) + " is missing"
                      : "there is more after " + describeField(layout.width() - 1),
                  advice(fields)));
    }
    for (int index : unnamed) {
      if (!fields.text(index).isBlank()) {
        throw StoreException.permanent(
            "Line %d has a value in field %d, which has no name in the header.%s"
                .formatted(fields.line(), index + 1, advice(fields)));
      }
    }
  }

  private String describeField(int index) {
    return index >= 0 && index < names.size() && !names.get(index).isEmpty()
        ? "column " + names.get(index)
        : "field " + (index + 1);
  }

  /** Adds a hint if the row is near the top of the file, where the header may be what is wrong. */
  private String advice(RecordFields fields) {
    return fields.line() > layout.syntax().skipLines() + 10
        ? ""
        : " If the table does not begin in line %d, give the parameter %s. If %s is not the field separator, give the parameter %s."
            .formatted(
                layout.syntax().skipLines() + 1,
                CsvDialect.SKIP,
                CsvLayout.show(layout.syntax().delimiter()),
                CsvDialect.DELIMITER);
  }
}
