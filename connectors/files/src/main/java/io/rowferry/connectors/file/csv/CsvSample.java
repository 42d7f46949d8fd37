package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.text.FilePrefix;
import io.rowferry.connectors.file.text.RecordFields;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The first records of a file, parsed with one candidate delimiter.
 *
 * @param rows the records that are not blank
 */
record CsvSample(char delimiter, List<Row> rows) {
  private static final int MAX_RECORDS = 50;

  /** A line with more filled fields is not a title, and may belong to another table. */
  private static final int MAX_TITLE_FIELDS = 2;

  /**
   * A record.
   *
   * @param afterBlank whether a blank record comes before it
   */
  record Row(int line, List<String> texts, boolean afterBlank) {
    int width() {
      return texts.size();
    }

    long filled() {
      return texts.stream().filter(text -> !text.isBlank()).count();
    }
  }

  static CsvSample of(FilePrefix head, CsvDialect dialect, char delimiter, int skipLines)
      throws IOException {
    List<Row> rows = new ArrayList<>();
    try (CsvRecords records =
        new CsvRecords(
            new StringReader(head.text()),
            dialect,
            new CsvRecords.Syntax(delimiter, false, skipLines),
            1)) {
      boolean afterBlank = false;
      for (RecordFields fields; rows.size() < MAX_RECORDS && (fields = records.next()) != null; ) {
        if (!records.isBlank()) {
          rows.add(
              new Row(
                  (int) fields.line(),
                  IntStream.range(0, fields.count()).mapToObj(fields::text).toList(),
                  afterBlank));
        }
        afterBlank = records.isBlank();
      }
    } catch (StoreException misquoted) {
      // The delimiter is wrong, or the sample ends inside quotes. A real syntax error is reported
      // when the file is read.
    }
    return new CsvSample(delimiter, rows);
  }

  /**
   * Removes title lines above the header. Lines count as a title only if they are short and the
   * next line looks like a header. They must also be set apart by a blank line, by a spreadsheet's
   * trailing delimiters or by a comment marker.
   */
  CsvSample withoutTitle() {
    long widestTitle = 0;
    for (int first = 1; first < rows.size() - 1; first++) {
      Row above = rows.get(first - 1);
      Row header = rows.get(first);
      widestTitle = Math.max(widestTitle, above.filled());
      if (widestTitle > MAX_TITLE_FIELDS
          || (above.width() == 2
              && above.filled() == 2
              && !header.afterBlank()
              && header.width() == 2)) {
        break;
      }
      boolean padded = widestTitle == 1 && above.width() > 2 && !above.texts().get(0).isBlank();
      boolean comment = above.texts().get(0).startsWith("# ") && above.width() < header.width();
      if ((header.afterBlank() || padded || comment)
          && header.filled() > widestTitle
          && header.width() == rows.get(first + 1).width()
          && header.texts().stream().noneMatch(text -> text.matches("\\s*-?\\d.*"))
          && header.filled() >= header.width() - 1) {
        return new CsvSample(delimiter, rows.subList(first, rows.size()));
      }
    }
    return this;
  }

  /**
   * Scores the delimiter by the number of rows that are as wide as the header. A header with one
   * field scores 0.
   */
  long score() {
    if (rows.isEmpty() || rows.get(0).width() < 2) {
      return 0;
    }
    Row header = rows.get(0);
    boolean splitsQuotes =
        header.texts().stream().anyMatch(text -> text.chars().filter(c -> c == '"').count() == 1);
    return 2 * rows.stream().filter(row -> row.width() == header.width()).count()
        - (splitsQuotes ? 1 : 0);
  }

  /** Whether a table seems to begin under a first line that has no delimiter. */
  boolean isTableUnderOneField() {
    List<Row> last = rows.subList(rows.size() / 2, rows.size());
    return rows.size() > 2
        && last.get(0).width() > 1
        && last.stream().allMatch(row -> row.width() == last.get(0).width());
  }
}
