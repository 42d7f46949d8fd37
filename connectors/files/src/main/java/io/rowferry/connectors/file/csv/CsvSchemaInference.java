package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.text.ByteRange;
import io.rowferry.connectors.file.text.ColumnTypeInference;
import io.rowferry.connectors.file.text.ExpectedTypes;
import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Infers the columns of CSV files. It reads only as long as some column's type or value format is
 * undecided. That means all rows if types are inferred, and usually few if they are given.
 */
record CsvSchemaInference(CsvFormat format, ExpectedTypes expected) {
  private static final int ROWS_BETWEEN_CHECKS = 1000;

  List<Column> columns(List<StoredFile> files) throws IOException {
    StoredFile first = files.get(0);
    CsvLayout layout = withFileName(files, first, () -> format.layout(first));
    CsvColumnMapping mapping = mapping(layout);
    List<String> names = format.listed().isEmpty() ? mapping.named() : format.listed();
    List<ValueType> declared = format.declared();
    if (!declared.isEmpty() && declared.size() != mapping.named().size()) {
      throw StoreException.permanent(
          "The parameter %s has %d types for %d columns."
              .formatted(DeclaredTypes.PARAMETER, declared.size(), mapping.named().size()));
    }
    List<ColumnTypeInference> inferences = new ArrayList<>();
    for (String name : names) {
      Optional<ValueType> given =
          declared.isEmpty()
              ? expected
                  .of(name, inferences.size(), names.size())
                  .map(column -> ColumnTypeInference.forReading(column.type()))
              : Optional.of(declared.get(new CsvColumnMapping(mapping.named()).indexOf(name)));
      inferences.add(
          new ColumnTypeInference(
              name, given, format.settings().forDelimiter(layout.syntax().delimiter())));
    }
    for (StoredFile file : files) {
      withFileName(
          files,
          file,
          () ->
              inferTypes(
                  file,
                  file.equals(first) ? layout : format.layout(file),
                  names,
                  inferences,
                  file.equals(first)));
    }
    boolean nullsFit = nullsFit(names);
    List<Column> columns =
        ColumnTypeInference.columns(inferences).stream()
            .map(column -> nullsFit ? column : CsvFormat.withoutEmptyRows(column))
            .toList();
    return format.isPositional()
        ? IntStream.range(0, columns.size())
            .mapToObj(i -> CsvFormat.withPosition(columns.get(i), i))
            .toList()
        : columns;
  }

  private boolean nullsFit(List<String> names) {
    return IntStream.range(0, names.size())
        .mapToObj(index -> expected.of(names.get(index), index, names.size()))
        .flatMap(Optional::stream)
        .allMatch(Column::nullable);
  }

  private CsvColumnMapping mapping(CsvLayout layout) {
    if (!format.isPositional()) {
      return CsvColumnMapping.of(layout, format.listed());
    }
    int width = layout.width() > 0 ? layout.width() : expected.columns().size();
    if (width == 0) {
      throw TextInput.blank();
    }
    return new CsvColumnMapping(
        expected
            .names(layout.width())
            .orElseGet(() -> IntStream.rangeClosed(1, width).mapToObj(i -> "column" + i).toList()));
  }

  private long inferTypes(
      StoredFile file,
      CsvLayout layout,
      List<String> names,
      List<ColumnTypeInference> inferences,
      boolean first)
      throws IOException {
    CsvColumnMapping mapping =
        format.isPositional()
            ? new CsvColumnMapping(names)
            : CsvColumnMapping.of(layout, format.listed());
    int[] indexes = names.stream().mapToInt(mapping::indexOf).toArray();
    int width =
        format.isPositional() && layout.width() > 0 ? layout.width() : mapping.named().size();
    if (IntStream.of(indexes).anyMatch(index -> index < 0)
        || (format.listed().isEmpty() && width != names.size())) {
      throw StoreException.permanent(
          "Its columns are not those of the first file, " + String.join(", ", names) + ".");
    }
    long lastLine = -1;
    if (!first && inferences.stream().noneMatch(ColumnTypeInference::isUndecided)) {
      return lastLine;
    }
    ColumnTypeInference[] all = inferences.toArray(ColumnTypeInference[]::new);
    String fileName = file.name();
    try (CsvRows rows =
        new CsvRows(
            file,
            ByteRange.whole(file),
            format.dialect(),
            layout,
            mapping.fields(),
            nullsFit(names))) {
      long count = 0;
      for (RecordFields fields; (fields = rows.next()) != null; ) {
        for (int i = 0; i < all.length; i++) {
          all[i].add(fileName, fields, indexes[i]);
        }
        lastLine = fields.line();
        if (++count % ROWS_BETWEEN_CHECKS == 0
            && inferences.stream().noneMatch(ColumnTypeInference::isUndecided)) {
          return lastLine;
        }
      }
    }
    for (ColumnTypeInference inference : all) {
      inference.refuseTotal(lastLine);
    }
    return lastLine;
  }

  private interface Step<T> {
    T take() throws IOException;
  }

  private static <T> T withFileName(List<StoredFile> files, StoredFile file, Step<T> step)
      throws IOException {
    try {
      return step.take();
    } catch (StoreException e) {
      throw files.size() > 1 ? e.at(file.path()) : e;
    }
  }
}
