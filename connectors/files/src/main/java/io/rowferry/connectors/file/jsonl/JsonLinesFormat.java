package io.rowferry.connectors.file.jsonl;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.text.ByteRange;
import io.rowferry.connectors.file.text.ColumnTypeInference;
import io.rowferry.connectors.file.text.ExpectedTypes;
import io.rowferry.connectors.file.text.FilePrefix;
import io.rowferry.connectors.file.text.RecordBoundaryFinder;
import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import io.rowferry.connectors.file.text.TextOutput;
import io.rowferry.connectors.file.text.TextRows;
import io.rowferry.connectors.file.text.TextSettings;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON Lines format. Columns are inferred from every line, so a rare key is never missed. In a
 * JSON column, {@code null} is a JSON value, and a missing key is SQL NULL.
 */
record JsonLinesFormat(
    TextSettings settings, TextInput input, TextOutput output, boolean keepsSpacing)
    implements FileFormat {
  static final String KEEP_SPACING = "format.keepJsonSpacing";

  /**
   * More columns than any database allows. Without a limit, a file that uses data as keys would
   * fill the heap.
   */
  private static final int MAX_COLUMNS = 4096;

  @Override
  public boolean storesTypes() {
    return false;
  }

  @Override
  public List<Column> columns(List<StoredFile> files, List<Column> expected) throws IOException {
    ExpectedTypes expectation = new ExpectedTypes(expected);
    List<ColumnTypeInference> inferences = new ArrayList<>();
    Map<String, Integer> indexes = new HashMap<>();
    Function<String, Integer> adding =
        key -> {
          if (key.isEmpty() || inferences.size() == MAX_COLUMNS) {
            throw StoreException.permanent(
                key.isEmpty()
                    ? "A key is empty."
                    : "It has over " + MAX_COLUMNS + " different keys.");
          }
          Optional<ValueType> given = expectation.of(key, 0, 0).map(column -> type(column.type()));
          inferences.add(new ColumnTypeInference(key, given, settings));
          return inferences.size() - 1;
        };
    for (StoredFile file : files) {
      try {
        inferTypes(file, key -> indexes.computeIfAbsent(key, adding), inferences);
      } catch (StoreException e) {
        throw files.size() > 1 ? e.at(file.path()) : e;
      }
    }
    boolean none = inferences.isEmpty();
    expected.stream()
        .filter(column -> none || (column.type().kind() == Kind.JSON && column.nullable()))
        .map(Column::name)
        .filter(
            name -> !name.isEmpty() && indexes.keySet().stream().noneMatch(name::equalsIgnoreCase))
        .forEach(name -> indexes.computeIfAbsent(name, adding));
    if (inferences.isEmpty()) {
      throw TextInput.blank();
    }
    return ColumnTypeInference.columns(inferences);
  }

  @Override
  public boolean namesColumns() {
    return false;
  }

  @Override
  public boolean isBlank(StoredFile file) throws IOException {
    FilePrefix head = input.head(file);
    return (head.whole() && head.text().matches("\\s*\\[\\s*]\\s*")) || input.isBlank(file);
  }

  @Override
  public long estimateRows(StoredFile file) throws IOException {
    FilePrefix head = input.head(file);
    return JsonLayout.of(file, head).estimateRows(file, head);
  }

  @Override
  public List<String> split(StoredFile file, long rowsEach) throws IOException {
    FilePrefix head = input.head(file);
    if (JsonLayout.of(file, head) != JsonLayout.LINES) {
      return List.of("");
    }
    return RecordBoundaryFinder.split(
        file,
        head,
        new RecordBoundaryFinder.Framing(
            RecordBoundaryFinder.NONE, RecordBoundaryFinder.NONE, RecordBoundaryFinder.NONE, 0, 0),
        rowsEach);
  }

  @Override
  public Rows read(StoredFile file, String chunk, List<Column> columns, int batchRows)
      throws IOException {
    Map<String, Integer> indexes = new HashMap<>();
    int[] fieldIndexes =
        columns.stream()
            .map(Column::name)
            .mapToInt(
                name -> name.isEmpty() ? -1 : indexes.computeIfAbsent(name, key -> indexes.size()))
            .toArray();
    BitSet verbatim = new BitSet();
    IntStream.range(0, fieldIndexes.length)
        .filter(i -> fieldIndexes[i] >= 0 && columns.get(i).type().kind() == Kind.JSON)
        .forEach(i -> verbatim.set(fieldIndexes[i]));
    return new TextRows(
        new JsonRecords(
                file,
                input.head(file),
                ByteRange.of(file, chunk),
                key -> indexes.getOrDefault(key, -1))
            .keepingEscapes(verbatim),
        file.name(),
        columns,
        fieldIndexes,
        batchRows);
  }

  @Override
  public List<Column> design(List<Column> wanted) {
    return ExpectedTypes.design(wanted).stream()
        .map(
            column ->
                keepsSpacing && column.type().kind() == Kind.JSON
                    ? Column.of(
                        column.name(),
                        column.nativeType(),
                        column.type().with(Trait.ONE_LINE),
                        column.nullable())
                    : column)
        .toList();
  }

  /** Checks only the first line. Each line names its own keys, so any rows can be appended. */
  @Override
  public List<Column> extend(StoredFile existing, List<Column> wanted) throws IOException {
    FilePrefix head = input.head(existing);
    output.checkAppendable(head);
    if (JsonLayout.of(existing, head) == JsonLayout.ARRAY) {
      throw StoreException.permanent(
          "The file is one JSON array, and Rowferry adds rows only to JSON Lines. Write them to another file.");
    }
    try (JsonRecords records =
        new JsonRecords(existing, head, ByteRange.whole(existing), key -> -1)) {
      records.next();
    }
    return design(wanted);
  }

  @Override
  public long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException {
    JsonRows json = new JsonRows(columns, false);
    int[] all = IntStream.range(0, columns.size()).toArray();
    IntPredicate nested = column -> columns.get(column).type().kind() == Kind.JSON;
    boolean anyNested = IntStream.of(all).anyMatch(nested);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (JsonGenerator generator =
        JsonRows.FACTORY.createGenerator(text).setRootValueSeparator(null)) {
      return output.write(
          part,
          rows,
          batch -> {
            text.reset();
            IntStream.of(all).filter(nested).forEach(column -> joinLines(batch, column));
            for (int row = 0; row < batch.rows(); row++) {
              json.write(generator, batch, row, anyNested ? written(batch, row, nested) : all);
              generator.writeRaw('\n');
            }
            generator.flush();
            return ByteBuffer.wrap(text.toByteArray());
          });
    }
  }

  @Override
  public String join(
      @Nullable StoredFile existing, List<StoredFile> parts, List<Column> columns, String path)
      throws IOException {
    return output.join(existing, parts, "", "\n", path);
  }

  @Override
  public Optional<byte[]> lead(List<Column> columns) {
    return Optional.of(output.lead(""));
  }

  /**
   * Replaces line breaks with spaces, to keep each row on one line. In valid JSON they can only be
   * white space.
   */
  private static void joinLines(RowBatch batch, int column) {
    byte[] data = batch.data();
    for (int row = 0; row < batch.rows(); row++) {
      int start = batch.start(row, column);
      for (int i = start; i < start + batch.length(row, column); i++) {
        if (data[i] == '\n' || data[i] == '\r') {
          data[i] = ' ';
        }
      }
    }
  }

  private static int[] written(RowBatch batch, int row, IntPredicate nested) {
    return IntStream.range(0, batch.columns())
        .filter(column -> !nested.test(column) || !batch.isNull(row, column))
        .toArray();
  }

  /**
   * Ignores white space in JSON values, because their line breaks may have been written as spaces.
   */
  private static ValueType type(ValueType other) {
    return other.kind() == Kind.JSON
        ? ValueType.of(Kind.JSON).with(Trait.NORMALIZED, Trait.REPEATED_KEYS)
        : ColumnTypeInference.forReading(other);
  }

  private void inferTypes(
      StoredFile file, Function<String, Integer> indexes, List<ColumnTypeInference> inferences)
      throws IOException {
    String fileName = file.name();
    try (JsonRecords records =
        new JsonRecords(file, input.head(file), ByteRange.whole(file), indexes)) {
      for (RecordFields fields; (fields = records.next()) != null; ) {
        for (int i = 0; i < fields.count(); i++) {
          inferences.get(i).add(fileName, fields, i);
        }
      }
    }
  }
}
