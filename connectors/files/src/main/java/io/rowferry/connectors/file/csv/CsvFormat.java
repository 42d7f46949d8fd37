package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.text.ByteRange;
import io.rowferry.connectors.file.text.ExpectedTypes;
import io.rowferry.connectors.file.text.RecordBoundaryFinder;
import io.rowferry.connectors.file.text.TextInput;
import io.rowferry.connectors.file.text.TextOutput;
import io.rowferry.connectors.file.text.TextRows;
import io.rowferry.connectors.file.text.TextSettings;
import io.rowferry.connectors.file.text.ValueFormat;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.ValueType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The CSV format. Each read detects its file's layout again, so the files of one table may differ
 * in layout. Decisions that apply to the whole table are stored in the columns' native types.
 *
 * @param declared the type of each field, or empty
 * @param listed the job's select list, or empty
 */
record CsvFormat(
    CsvDialect dialect,
    TextSettings settings,
    List<ValueType> declared,
    TextInput input,
    TextOutput output,
    List<String> listed)
    implements FileFormat {
  private static final Pattern FIELD_POSITION = Pattern.compile(", field (\\d+)");
  private static final String NO_EMPTY_ROWS = ", no empty rows";
  private static final Map<String, String> LINE_ENDS =
      Map.of("\n", ", LF", "\r", ", CR", "\r\n", ", CRLF");

  @Override
  public boolean storesTypes() {
    return false;
  }

  @Override
  public Optional<FileFormat> naming(List<String> names) {
    return Optional.of(new CsvFormat(dialect, settings, declared, input, output, names));
  }

  @Override
  public List<Column> columns(List<StoredFile> files, List<Column> expected) throws IOException {
    return new CsvSchemaInference(this, new ExpectedTypes(expected)).columns(files);
  }

  @Override
  public boolean namesColumns() {
    return dialect.header();
  }

  @Override
  public boolean isBlank(StoredFile file) throws IOException {
    return input.isBlank(file);
  }

  @Override
  public long estimateRows(StoredFile file) throws IOException {
    return Math.max(0, input.head(file).estimateLines(file) - (dialect.header() ? 1 : 0));
  }

  @Override
  public List<String> split(StoredFile file, long rowsEach) throws IOException {
    CsvLayout layout = layout(file);
    CsvRecords.Syntax syntax = layout.syntax();
    // In these dialects a quote may open a field after spaces, which only the parser can follow.
    if (syntax.spaced() || dialect.stripsUnquoted()) {
      return List.of("");
    }
    return RecordBoundaryFinder.split(
        file,
        layout.head(),
        new RecordBoundaryFinder.Framing(
            syntax.delimiter(),
            dialect.quote(),
            dialect.escape(),
            syntax.skipLines(),
            dialect.header() ? 1 : 0),
        rowsEach);
  }

  @Override
  public Rows read(StoredFile file, String chunk, List<Column> columns, int batchRows)
      throws IOException {
    CsvLayout layout = layout(file);
    CsvColumnMapping mapping = CsvColumnMapping.of(layout, listed);
    int[] indexes =
        columns.stream()
            .mapToInt(
                column -> {
                  Matcher position = FIELD_POSITION.matcher(column.nativeType());
                  return position.find()
                      ? Integer.parseInt(position.group(1)) - 1
                      : mapping.indexOf(column.name());
                })
            .toArray();
    return new TextRows(
        new CsvRows(
            file,
            ByteRange.of(file, chunk),
            dialect,
            layout,
            mapping.fields(),
            columns.stream().noneMatch(column -> column.nativeType().contains(NO_EMPTY_ROWS))),
        file.name(),
        columns,
        indexes,
        batchRows);
  }

  @Override
  public List<Column> design(List<Column> wanted) {
    return ExpectedTypes.design(wanted);
  }

  @Override
  public List<Column> extend(StoredFile existing, List<Column> wanted) throws IOException {
    CsvLayout layout = layout(existing);
    output.checkAppendable(layout.head());
    if (layout.syntax().delimiter() != dialect.delimiter()) {
      throw StoreException.permanent(
          "Its fields are separated by %s; to add rows to it, give that as the parameter %s."
              .formatted(CsvLayout.show(layout.syntax().delimiter()), CsvDialect.DELIMITER));
    }
    boolean lines = LINE_ENDS.containsKey(dialect.lineEnd());
    if (!dialect.header() && lines && layout.width() != wanted.size() && layout.width() > 0) {
      throw StoreException.permanent(
          "Rows of %d fields cannot be added to its rows of %d."
              .formatted(wanted.size(), layout.width()));
    }
    String lineEnd = lines ? layout.lineEnd().map(LINE_ENDS::get).orElse("") : "";
    CsvColumnMapping names = new CsvColumnMapping(Column.names(wanted));
    List<Column> designed = design(wanted);
    return (dialect.header() ? layout.header() : names.fields())
        .stream()
            .map(
                name ->
                    (names.indexOf(name) < 0 ? Column.BLANK : designed.get(names.indexOf(name)))
                        .named(name))
            .map(column -> annotated(column, lineEnd))
            .toList();
  }

  @Override
  public long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException {
    return output.write(part, rows, writer(columns));
  }

  @Override
  public String join(
      @Nullable StoredFile existing, List<StoredFile> parts, List<Column> columns, String path)
      throws IOException {
    boolean nullRows = hasRowOfNulls(parts, columns);
    if (nullRows && existing != null && !layout(existing).quotedHeader()) {
      throw StoreException.permanent(
          "A row has only NULLs, and in this file it would read as an empty row. Give the parameter "
              + CsvDialect.EMPTY_LINES
              + "=false, now and when the file is read.");
    }
    String header = dialect.header() ? writer(columns).header(nullRows) : "";
    return output.join(existing, parts, header, lineEnd(columns), path);
  }

  @Override
  public Optional<byte[]> lead(List<Column> columns) {
    return mayHaveRowOfNulls(columns)
        ? Optional.empty()
        : Optional.of(output.lead(dialect.header() ? writer(columns).header(false) : ""));
  }

  CsvLayout layout(StoredFile file) throws IOException {
    return CsvLayout.of(input.head(file), dialect);
  }

  /** Whether fields are matched by position, because neither the files nor the job name them. */
  boolean isPositional() {
    return !dialect.header() && listed.isEmpty();
  }

  static Column withPosition(Column column, int index) {
    return annotated(column, ", field " + (index + 1));
  }

  /** Marks a column of a table whose sink cannot hold a row of NULLs. */
  static Column withoutEmptyRows(Column column) {
    return annotated(column, NO_EMPTY_ROWS);
  }

  private static Column annotated(Column column, String annotation) {
    return Column.of(
        column.name(), column.nativeType() + annotation, column.type(), column.nullable());
  }

  private CsvWriter writer(List<Column> columns) {
    return new CsvWriter(
        dialect, lineEnd(columns), settings.numbers() == ValueFormat.COMMA, columns);
  }

  /** Appended rows use the line ending of the existing file. */
  private String lineEnd(List<Column> columns) {
    return LINE_ENDS.entrySet().stream()
        .filter(end -> columns.get(0).nativeType().endsWith(end.getValue()))
        .map(Map.Entry::getKey)
        .findAny()
        .orElse(dialect.lineEnd());
  }

  /**
   * Whether a part may contain a row of NULLs, which a reader could mistake for a spreadsheet's
   * empty row.
   */
  private boolean hasRowOfNulls(List<StoredFile> parts, List<Column> columns) throws IOException {
    if (!mayHaveRowOfNulls(columns)) {
      return false;
    }
    String bare = String.valueOf(dialect.delimiter()).repeat(columns.size() - 1);
    for (StoredFile part : parts) {
      try (BufferedReader text = new BufferedReader(output.read(part))) {
        if (text.lines().anyMatch(bare::equals)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean mayHaveRowOfNulls(List<Column> columns) {
    return dialect.header()
        && dialect.quote() != CsvDialect.NONE
        && dialect.nullText().isEmpty()
        && dialect.keepsEmptyRows().isEmpty()
        && columns.size() > 1
        && columns.stream().allMatch(Column::nullable);
  }
}
