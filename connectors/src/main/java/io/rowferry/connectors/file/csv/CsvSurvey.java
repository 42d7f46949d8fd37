package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.text.ColumnSurvey;
import io.rowferry.connectors.file.text.Cut;
import io.rowferry.connectors.file.text.Expectation;
import io.rowferry.connectors.file.text.Fields;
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
record CsvSurvey(CsvFormat format, Expectation expected) {
  private static final int LEAST_ROWS = 1000;

  List<Column> columns(List<StoredFile> files) throws IOException {
    StoredFile first = files.get(0);
    Layout layout = within(files, first, () -> format.layout(first));
    Naming naming = naming(layout);
    List<String> names = format.listed().isEmpty() ? naming.named() : format.listed();
    List<ValueType> declared = format.declared();
    if (!declared.isEmpty() && declared.size() != naming.named().size()) {
      throw StoreException.permanent(
          "The parameter %s has %d types for %d columns."
              .formatted(DeclaredTypes.PARAMETER, declared.size(), naming.named().size()));
    }
    List<ColumnSurvey> surveys = new ArrayList<>();
    for (String name : names) {
      Optional<ValueType> given =
          declared.isEmpty()
              ? expected
                  .of(name, surveys.size(), names.size())
                  .map(column -> ColumnSurvey.forReading(column.type()))
              : Optional.of(declared.get(new Naming(naming.named()).indexOf(name)));
      surveys.add(
          new ColumnSurvey(name, given, format.conventions().between(layout.syntax().delimiter())));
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
        ColumnSurvey.columns(surveys).stream()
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

  private Naming naming(Layout layout) {
    if (!format.isByPlace()) {
      return Naming.of(layout, format.listed());
    }
    int width = layout.width() > 0 ? layout.width() : expected.columns().size();
    if (width == 0) {
      throw TextInput.blank();
    }
    return new Naming(
        expected
            .names(layout.width())
            .orElseGet(() -> IntStream.rangeClosed(1, width).mapToObj(i -> "column" + i).toList()));
  }

  private long survey(
      StoredFile file, Layout layout, List<String> names, List<ColumnSurvey> surveys, boolean first)
      throws IOException {
    Naming naming = format.isByPlace() ? new Naming(names) : Naming.of(layout, format.listed());
    int[] indexes = names.stream().mapToInt(naming::indexOf).toArray();
    int width = format.isByPlace() && layout.width() > 0 ? layout.width() : naming.named().size();
    if (IntStream.of(indexes).anyMatch(index -> index < 0)
        || (format.listed().isEmpty() && width != names.size())) {
      throw StoreException.permanent(
          "Its columns are not those of the first file, " + String.join(", ", names) + ".");
    }
    long lastLine = -1;
    if (!first && surveys.stream().noneMatch(ColumnSurvey::isOpen)) {
      return lastLine;
    }
    ColumnSurvey[] all = surveys.toArray(ColumnSurvey[]::new);
    String fileName = file.name();
    try (CsvRows rows =
        new CsvRows(
            file, Cut.whole(file), format.dialect(), layout, naming.fields(), nullsFit(names))) {
      long count = 0;
      for (Fields fields; (fields = rows.next()) != null; ) {
        for (int i = 0; i < all.length; i++) {
          all[i].add(fileName, fields, indexes[i]);
        }
        lastLine = fields.line();
        if (++count % LEAST_ROWS == 0 && surveys.stream().noneMatch(ColumnSurvey::isOpen)) {
          return lastLine;
        }
      }
    }
    for (ColumnSurvey survey : all) {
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
