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
 * Finds the columns of some files. It reads on only while some column's type or style is open: to
 * the end where types are inferred, and seldom far where they are given.
 */
record CsvSchemaInference(CsvFormat format, ExpectedTypes expected) {
  private static final int LEAST_ROWS = 1000;

  List<Column> columns(List<StoredFile> files) throws IOException {
    StoredFile first = files.get(0);
    CsvLayout layout = within(files, first, () -> format.layout(first));
    CsvColumnMapping naming = naming(layout);
    List<String> names = format.listed().isEmpty() ? naming.named() : format.listed();
    List<ValueType> declared = format.declared();
    if (!declared.isEmpty() && declared.size() != naming.named().size()) {
      throw StoreException.permanent(
          "The parameter %s has %d types for %d columns."
              .formatted(DeclaredTypes.PARAMETER, declared.size(), naming.named().size()));
    }
    List<ColumnTypeInference> surveys = new ArrayList<>();
    for (String name : names) {
      Optional<ValueType> given =
          declared.isEmpty()
              ? expected
                  .of(name, surveys.size(), names.size())
                  .map(column -> ColumnTypeInference.forReading(column.type()))
              : Optional.of(declared.get(new CsvColumnMapping(naming.named()).indexOf(name)));
      surveys.add(
          new ColumnTypeInference(
              name, given, format.conventions().between(layout.syntax().delimiter())));
    }
    for (StoredFile file : files) {
      within(
          files,
          file,
          () ->
              survey(
                  file,
                  file.equals(first) ? layout : format.layout(file),
                  names,
                  surveys,
                  file.equals(first)));
    }
    boolean nullsFit = nullsFit(names);
    List<Column> columns =
        ColumnTypeInference.columns(surveys).stream()
            .map(column -> nullsFit ? column : CsvFormat.withoutEmptyRows(column))
            .toList();
    return format.isByPlace()
        ? IntStream.range(0, columns.size())
            .mapToObj(i -> CsvFormat.placed(columns.get(i), i))
            .toList()
        : columns;
  }

  private boolean nullsFit(List<String> names) {
    return IntStream.range(0, names.size())
        .mapToObj(place -> expected.of(names.get(place), place, names.size()))
        .flatMap(Optional::stream)
        .allMatch(Column::nullable);
  }

  private CsvColumnMapping naming(CsvLayout layout) {
    if (!format.isByPlace()) {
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

  private long survey(
      StoredFile file,
      CsvLayout layout,
      List<String> names,
      List<ColumnTypeInference> surveys,
      boolean first)
      throws IOException {
    CsvColumnMapping naming =
        format.isByPlace()
            ? new CsvColumnMapping(names)
            : CsvColumnMapping.of(layout, format.listed());
    int[] indexes = names.stream().mapToInt(naming::indexOf).toArray();
    int width = format.isByPlace() && layout.width() > 0 ? layout.width() : naming.named().size();
    if (IntStream.of(indexes).anyMatch(index -> index < 0)
        || (format.listed().isEmpty() && width != names.size())) {
      throw StoreException.permanent(
          "Its columns are not those of the first file, " + String.join(", ", names) + ".");
    }
    long lastLine = -1;
    if (!first && surveys.stream().noneMatch(ColumnTypeInference::isOpen)) {
      return lastLine;
    }
    ColumnTypeInference[] all = surveys.toArray(ColumnTypeInference[]::new);
    String fileName = file.name();
    try (CsvRows rows =
        new CsvRows(
            file,
            ByteRange.whole(file),
            format.dialect(),
            layout,
            naming.fields(),
            nullsFit(names))) {
      long count = 0;
      for (RecordFields fields; (fields = rows.next()) != null; ) {
        for (int i = 0; i < all.length; i++) {
          all[i].add(fileName, fields, indexes[i]);
        }
        lastLine = fields.line();
        if (++count % LEAST_ROWS == 0 && surveys.stream().noneMatch(ColumnTypeInference::isOpen)) {
          return lastLine;
        }
      }
    }
    for (ColumnTypeInference survey : all) {
      survey.refuseTotal(lastLine);
    }
    return lastLine;
  }

  private interface Step<T> {
    T take() throws IOException;
  }

  private static <T> T within(List<StoredFile> files, StoredFile file, Step<T> step)
      throws IOException {
    try {
      return step.take();
    } catch (StoreException e) {
      throw files.size() > 1 ? e.at(file.path()) : e;
    }
  }
}
