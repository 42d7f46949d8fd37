package io.rowferry.connectors.file.columnar;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The base for formats whose footer lists the columns and the row groups. A chunk is a range of
 * consecutive row groups.
 */
public abstract class ColumnarFormat implements FileFormat {
  /** Separates a chunk's first row group from the one after its last. */
  private static final char TO = '-';

  /**
   * The metadata from a file's footer.
   *
   * @param groupRows the number of rows in each row group
   */
  public record FooterSummary(List<Column> columns, List<Long> groupRows) {}

  protected abstract FooterSummary readFooter(StoredFile file) throws IOException;

  /**
   * Reads the row groups from {@code first}, inclusive, to {@code end}, exclusive. The end may be
   * past the last group.
   */
  protected abstract Rows read(
      StoredFile file, int first, int end, List<Column> columns, int batchRows) throws IOException;

  /** Throws if the file has column types or a calendar that the format can read but not write. */
  protected abstract void checkAppendable(StoredFile file, List<Column> columns) throws IOException;

  /** Writes one file with the row groups of all the inputs, which must have the same columns. */
  protected abstract void concatenate(List<StoredFile> inputs, OutputStream out) throws IOException;

  protected static StoreException columnsChanged() {
    return StoreException.permanent("The file's columns have changed during the run.");
  }

  @Override
  public final boolean acceptsTypedCells() {
    return true;
  }

  @Override
  public final String join(
      @Nullable StoredFile existing, List<StoredFile> parts, List<Column> columns, String path)
      throws IOException {
    if (existing == null && parts.size() == 1) {
      return parts.get(0).path();
    }
    if (existing == null && lead(columns).isPresent()) {
      parts.get(0).storage().concatenate(path, withTail(parts, path + "-tail"));
      return path;
    }
    List<StoredFile> inputs = new ArrayList<>(parts);
    if (existing != null) {
      inputs.add(0, existing);
    }
    parts.get(0).storage().write(path, out -> concatenate(inputs, out));
    return path;
  }

  @Override
  public final List<Column> extend(StoredFile existing, List<Column> wanted) throws IOException {
    List<Column> columns = columns(List.of(existing), wanted);
    checkAppendable(existing, columns);
    return columns.stream().map(ColumnarFormat::forWriting).toList();
  }

  /**
   * Disallows infinite and distant dates. Other readers would take an infinite date for a day in a
   * distant year.
   */
  protected static Column forWriting(Column column) {
    return Column.of(
        column.name(),
        column.nativeType(),
        column.type().without(Trait.FAR_DATES),
        column.nullable());
  }

  /** Matches the files' columns by name. A column is NULL in the rows of a file that lacks it. */
  @Override
  public final List<Column> columns(List<StoredFile> files, List<Column> expected)
      throws IOException {
    Map<String, Column> all = new LinkedHashMap<>();
    Map<String, String> firstIn = new LinkedHashMap<>();
    Set<String> everywhere = new HashSet<>();
    for (StoredFile file : files) {
      List<Column> columns = checkedColumns(file, files.size() > 1);
      if (all.isEmpty()) {
        everywhere.addAll(Column.names(columns));
      }
      everywhere.retainAll(new HashSet<>(Column.names(columns)));
      for (Column column : columns) {
        String first = firstIn.computeIfAbsent(column.name(), absent -> file.path());
        all.merge(column.name(), column, (one, other) -> wider(one, first, other, file.path()));
      }
    }
    if (all.isEmpty()) {
      throw StoreException.permanent("The file has no columns.");
    }
    return all.values().stream()
        .map(column -> everywhere.contains(column.name()) ? column : column.withNullable(true))
        .toList();
  }

  @Override
  public final long estimateRows(StoredFile file) throws IOException {
    return readFooter(file).groupRows().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public final List<String> split(StoredFile file, long rowsEach) throws IOException {
    List<Long> groups = readFooter(file).groupRows();
    List<String> chunks = new ArrayList<>();
    int first = 0;
    long rows = 0;
    for (int group = 0; group < groups.size(); group++) {
      rows += groups.get(group);
      if (group == groups.size() - 1 || rows + groups.get(group + 1) / 2 > rowsEach) {
        chunks.add("" + first + TO + (group + 1));
        first = group + 1;
        rows = 0;
      }
    }
    return chunks.size() > 1 ? chunks : List.of("");
  }

  @Override
  public final Rows read(StoredFile file, String chunk, List<Column> columns, int batchRows)
      throws IOException {
    int to = chunk.indexOf(TO);
    return to < 0
        ? read(file, 0, Integer.MAX_VALUE, columns, batchRows)
        : read(
            file,
            Integer.parseInt(chunk.substring(0, to)),
            Integer.parseInt(chunk.substring(to + 1)),
            columns,
            batchRows);
  }

  private List<Column> checkedColumns(StoredFile file, boolean oneOfMany) throws IOException {
    try {
      List<Column> columns = readFooter(file).columns();
      Set<String> seen = new HashSet<>();
      for (String name : Column.names(columns)) {
        if (name.isEmpty() || !seen.add(name)) {
          throw StoreException.permanent(
              name.isEmpty() ? "A column has no name." : "Two columns are named " + name + ".");
        }
      }
      return columns;
    } catch (StoreException e) {
      throw oneOfMany ? e.at(file.path()) : e;
    }
  }

  private static Column wider(Column one, String oneFile, Column other, String otherFile) {
    boolean nullable = one.nullable() || other.nullable();
    ValueType a = one.type();
    ValueType b = other.type();
    if (a.equals(b)) {
      return one.withNullable(nullable);
    }
    if (a.kind() != b.kind()) {
      throw StoreException.permanent(
          "Column %s is %s in %s, but %s in %s."
              .formatted(one.name(), one.nativeType(), oneFile, other.nativeType(), otherFile));
    }
    ValueType type =
        ValueType.precise(a.kind(), Math.max(a.precision(), b.precision()))
            .with(a.traits().toArray(Trait[]::new))
            .with(b.traits().toArray(Trait[]::new))
            .without(Trait.PADDED);
    if (a.kind() == Kind.INTEGER && a.has(Trait.UNSIGNED) != b.has(Trait.UNSIGNED)) {
      type =
          Math.max(a.signedBits(), b.signedBits()) > Long.SIZE
              ? ValueType.decimal(20, 0)
              : ValueType.precise(Kind.INTEGER, Long.SIZE);
    } else if (a.kind() == Kind.DECIMAL) {
      int scale = Math.max(a.scale(), b.scale());
      int whole = Math.max(a.precision() - a.scale(), b.precision() - b.scale());
      type =
          a.precision() == 0 || b.precision() == 0
              ? StringContent.DECIMAL.type()
              : ValueType.decimal(whole + scale, scale);
    }
    return Column.neutral(one.name(), type, nullable);
  }
}
