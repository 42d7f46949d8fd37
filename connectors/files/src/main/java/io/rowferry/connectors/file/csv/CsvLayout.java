package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.text.FilePrefix;
import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The detected layout of one CSV file: where its table starts, and how its fields are separated.
 *
 * @param header the name of each field, which is empty for an unnamed field. The list is empty if
 *     there is no header.
 * @param width the number of fields, or 0 if the file has no records
 * @param quotedHeader whether every name is quoted. Spreadsheets do not save files that way, so a
 *     line of only delimiters is then a row of NULLs.
 */
record CsvLayout(
    FilePrefix head,
    CsvRecords.Syntax syntax,
    List<String> header,
    int width,
    boolean quotedHeader) {
  static final String DELIMITERS = ",;\t|";

  /** Matches a number, date or time. A data row may start with one, but a header does not. */
  static final Pattern VALUE = Pattern.compile("-?\\d+([-.:/ T]\\d+)*");

  private static final Pattern EXCEL_HINT =
      Pattern.compile("(?i)\"?sep=([^\\r\\n\"])\"?[,;\\t]*\\R");

  static CsvLayout of(FilePrefix head, CsvDialect dialect) throws IOException {
    if (head.text().lines().limit(1).anyMatch(line -> line.contains("\0")) && dialect.header()) {
      throw TextInput.undecodable("Line 1", head.charset());
    }
    int skipLines = dialect.skipLines().orElse(0);
    if (skipLines > head.text().lines().count()) {
      throw StoreException.permanent(
          "The file has fewer lines than " + CsvDialect.SKIP + " skips.");
    }
    char delimiter = dialect.delimiter();
    Matcher hint = EXCEL_HINT.matcher(head.text());
    boolean hinted = hint.lookingAt();
    if (hinted) {
      delimiter = hint.group(1).charAt(0);
      skipLines = Math.max(1, skipLines);
    }
    if (!dialect.header()) {
      CsvSample sample = CsvSample.of(head, dialect, delimiter, skipLines);
      int width =
          !sample.rows().isEmpty()
              ? sample.rows().get(0).width()
              : head.text()
                  .lines()
                  .skip(skipLines)
                  .limit(1)
                  .mapToInt(line -> line.split(Pattern.quote("" + dialect.delimiter()), -1).length)
                  .sum();
      return new CsvLayout(
          head, new CsvRecords.Syntax(delimiter, false, skipLines), List.of(), width, false);
    }
    CsvSample sample =
        best(
            head,
            dialect,
            dialect.detectsDelimiter() && !hinted ? DELIMITERS : "" + delimiter,
            delimiter,
            skipLines);
    if (sample.rows().isEmpty()) {
      return withHeader(head, dialect, new CsvRecords.Syntax(delimiter, false, skipLines));
    }
    CsvSample.Row first = sample.rows().get(0);
    boolean spaced =
        first.width() > 1 && first.texts().stream().skip(1).allMatch(name -> name.startsWith(" "));
    return withHeader(
        head, dialect, new CsvRecords.Syntax(sample.delimiter(), spaced, first.line() - 1));
  }

  private static CsvSample best(
      FilePrefix head, CsvDialect dialect, String delimiters, char usual, int skipLines)
      throws IOException {
    List<CsvSample> samples = new ArrayList<>();
    for (int i = 0; i < delimiters.length(); i++) {
      char delimiter = delimiters.charAt(i);
      if (delimiter != dialect.quote() && delimiter != dialect.escape()) {
        CsvSample sample = CsvSample.of(head, dialect, delimiter, skipLines);
        samples.add(dialect.skipLines().isEmpty() ? sample.withoutTitle() : sample);
      }
    }
    samples.sort(
        Comparator.comparingLong((CsvSample sample) -> -sample.score())
            .thenComparing(sample -> sample.delimiter() != usual));
    CsvSample best = samples.get(0);
    if (best.score() == 0) {
      // Prefer a delimiter that gives uneven rows, which cause an error. Reading each line as one
      // column would go unnoticed.
      return samples.stream().filter(CsvSample::isTableUnderOneField).findFirst().orElse(best);
    }
    if (samples.size() > 1 && samples.get(1).score() == best.score()) {
      throw StoreException.permanent(
          "Its fields may be separated by %s or by %s; give the parameter %s."
              .formatted(
                  show(best.delimiter()), show(samples.get(1).delimiter()), CsvDialect.DELIMITER));
    }
    return best;
  }

  static String show(char delimiter) {
    return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
  }

  private static CsvLayout withHeader(FilePrefix head, CsvDialect dialect, CsvRecords.Syntax syntax)
      throws IOException {
    try (CsvRecords records = new CsvRecords(new StringReader(head.text()), dialect, syntax, 1)) {
      RecordFields fields = records.next();
      if (fields == null || records.isBlank()) {
        throw StoreException.permanent("The file is empty: it does not even have a header.");
      }
      if (records.undecodable() >= 0) {
        throw TextInput.undecodable("Line " + fields.line(), head.charset());
      }
      List<String> names = new ArrayList<>();
      boolean allQuoted = true;
      for (int i = 0; i < fields.count(); i++) {
        boolean quoted = fields.form(i) == RecordFields.Form.QUOTED;
        String name = quoted ? fields.text(i) : fields.text(i).strip();
        if (i == 0 && !quoted && VALUE.matcher(name).matches()) {
          throw StoreException.permanent(
              "Line %d begins with %s, so it does not look like a header. If the file has none, give the parameter %s=false. If this is a column name, put it in quotes."
                  .formatted(fields.line(), name, CsvDialect.HEADER));
        }
        if (!name.isEmpty() && names.contains(name)) {
          throw StoreException.permanent(
              "Line %d names two columns %s. If it is not the header, see the parameters %s and %s."
                  .formatted(fields.line(), name, CsvDialect.HEADER, CsvDialect.SKIP));
        }
        // Data frame libraries save the index column without a name.
        names.add(i == 0 && name.isEmpty() ? "column1" : name);
        allQuoted &= quoted;
      }
      return new CsvLayout(head, syntax, names, names.size(), allQuoted);
    }
  }

  /** Returns the first line's line ending, or empty if there is none. */
  Optional<String> lineEnd() {
    return Pattern.compile("\r\n|\r|\n")
        .matcher(head.text())
        .results()
        .findFirst()
        .map(end -> end.group());
  }
}
