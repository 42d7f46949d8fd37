package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.text.RecordBoundaryFinder;
import java.util.List;
import java.util.Optional;

/**
 * The CSV syntax that the job's parameters specify.
 *
 * @param detectsDelimiter whether the delimiter of an input file is detected from its content
 * @param quote the quote character, or {@link #NONE}. The escape character may be {@link #NONE}
 *     too.
 * @param skipLines empty to detect title lines above the header
 * @param keepsEmptyRows empty to decide from the file's content
 */
record CsvDialect(
    char delimiter,
    boolean detectsDelimiter,
    char quote,
    char escape,
    String lineEnd,
    String nullText,
    Quoting quoting,
    boolean header,
    Optional<Integer> skipLines,
    Optional<Boolean> keepsEmptyRows,
    boolean stripsUnquoted,
    boolean trims,
    boolean spreadsheetSafe) {
  static final char NONE = RecordBoundaryFinder.NONE;
  static final String DELIMITER = "format.delimiter";
  static final String HEADER = "format.firstRecordAsHeader";
  static final String SKIP = "format.skipLines";
  static final String EMPTY_LINES = "format.ignoreEmptyLines";
  static final String NULL_TEXT = "format.nullString";
  static final String QUOTING = "format.quoteMode";
  static final String QUOTE = "format.quote";
  static final String ESCAPE = "format.escape";

  private static final String PRESET = "format";
  private static final String LINE_END = "format.recordSeparator";
  private static final String SPACES = "format.ignoreSurroundingSpaces";
  private static final String TRIM = "format.trim";
  private static final String SAFE = "format.spreadsheetSafe";

  static final List<String> PARAMETERS =
      List.of(
          PRESET,
          DELIMITER,
          QUOTE,
          ESCAPE,
          LINE_END,
          NULL_TEXT,
          QUOTING,
          HEADER,
          SKIP,
          EMPTY_LINES,
          SPACES,
          TRIM,
          SAFE);

  /** Which fields are written in quotes. */
  enum Quoting {
    ALL,
    ALL_NON_NULL,
    MINIMAL,
    NON_NUMERIC,
    NONE
  }

  static CsvDialect of(FileParameters given, boolean tabs) {
    Optional<CsvPreset> named =
        given
            .choice(PRESET, List.of(CsvPreset.values()))
            .filter(preset -> preset != CsvPreset.DEFAULT);
    CsvPreset preset = named.orElse(CsvPreset.DEFAULT);
    char delimiter =
        character(given, DELIMITER, named.isEmpty() && tabs ? "\t" : "" + preset.delimiter);
    char quote = character(given, QUOTE, preset.quote);
    char escape = character(given, ESCAPE, preset.escape);
    if (delimiter == quote || delimiter == escape) {
      throw StoreException.permanent(
          "The parameter " + DELIMITER + " must differ from " + QUOTE + " and " + ESCAPE + ".");
    }
    boolean header = given.flag(HEADER).orElse(true);
    String framing = ("\r\n" + delimiter + quote);
    String lineEnd =
        given
            .text(LINE_END)
            .map(text -> text.replaceAll("(?i)\\\\r|^CR", "\r").replaceAll("(?i)\\\\n|LF$", "\n"))
            .orElse(preset.lineEnd);
    if (lineEnd
        .chars()
        .anyMatch(c -> Character.isLetterOrDigit(c) || (c > '\r' && framing.indexOf(c) >= 0))) {
      throw given.invalid(
          LINE_END, "LF, CRLF or CR, or punctuation other than the delimiter and the quote");
    }
    String nullText = given.textOrEmpty(NULL_TEXT).orElse(preset.nullText);
    if (nullText.chars().anyMatch(c -> framing.indexOf(c) >= 0)) {
      throw given.invalid(NULL_TEXT, "free of line breaks, the delimiter and the quote");
    }
    Optional<String> skipLines = given.text(SKIP).map(String::strip);
    if (skipLines.filter(count -> !count.matches("\\d{1,2}")).isPresent()) {
      throw given.invalid(SKIP, "a number from 0 to 99");
    }
    Quoting quoting = given.choice(QUOTING, List.of(Quoting.values())).orElse(preset.quoting());
    return new CsvDialect(
        delimiter,
        header && named.isEmpty() && given.text(DELIMITER).isEmpty(),
        quoting == Quoting.NONE ? NONE : quote,
        escape == quote ? NONE : escape,
        lineEnd,
        nullText,
        quote == NONE ? Quoting.NONE : quoting,
        header,
        skipLines.map(Integer::valueOf),
        given.flag(EMPTY_LINES).map(ignored -> !ignored),
        given.flag(SPACES).orElse(preset.ignoresSurroundingSpaces()),
        given.flag(TRIM).orElse(false),
        given.flag(SAFE).orElse(false));
  }

  private static char character(FileParameters given, String name, String fallback) {
    Optional<String> text = given.text(name).map(one -> one.matches("(?i)\\\\t|tab") ? "\t" : one);
    if (text.filter(
            one -> !one.matches("[^\\r\\n\\p{L}\\d]|[\\u00aa-\\u00ff]") || one.length() != 1)
        .isPresent()) {
      throw given.invalid(
          name, "one character other than a line break, a digit or a letter from A to Z");
    }
    return text.orElse(fallback).isEmpty() ? NONE : text.orElse(fallback).charAt(0);
  }
}
