package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StorageErrors;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.parquet.ParquetDataFile;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads some rows of one Parquet file, with their positions. Columns are matched by their field
 * ids.
 */
final class DataFileRows implements RowStream {
  private final StoredFile stored;
  private final ParquetDataFile file;
  private final List<String> names;
  private final List<Long> groupRows;
  private final RoaringBitmap wanted;
  private final int batchRows;
  private final Runnable checkStopped;
  private final BitSet unwanted = new BitSet();
  private int[] positions = new int[0];
  private FileFormat.@Nullable Rows group;
  private int nextGroup;
  private long groupEnd;
  private int nextPosition;

  DataFileRows(
      IcebergTable table,
      ContentFile<?> content,
      List<NestedField> fields,
      RoaringBitmap wanted,
      int batchRows,
      Runnable checkStopped) {
    if (content.format() != org.apache.iceberg.FileFormat.PARQUET) {
      throw StoreException.permanent(
          table.name()
              + " has "
              + content.format()
              + " files. Rowferry reads only the Parquet files of an Iceberg table.");
    }
    this.wanted = wanted;
    this.batchRows = batchRows;
    this.checkStopped = checkStopped;
    StorageFileIo.Place place = table.io().place(content.location());
    StoredFile found = new StoredFile(place.storage(), place.path(), content.fileSizeInBytes(), "");
    stored = found;
    try {
      file = StorageErrors.on(found, () -> new ParquetDataFile(found));
    } catch (StoreException e) {
      throw LostFiles.explain(table, content, e);
    }
    groupRows = file.groupRows();
    Map<Integer, String> byId = namesById(table, file.schema());
    names = fields.stream().map(field -> nameOf(table, content, field, byId)).toList();
  }

  static RoaringBitmap allPositions(ContentFile<?> file) {
    if (file.recordCount() > Integer.MAX_VALUE) {
      throw StoreException.permanent(
          file.location() + " has more rows than Rowferry can read from one file.");
    }
    return RoaringBitmap.bitmapOfRange(0, file.recordCount());
  }

  /** The position in the file of a row of the latest batch. */
  int position(int row) {
    return positions[row];
  }

  @Override
  public @Nullable RowBatch next() {
    while (wanted.nextValue(nextPosition) >= 0) {
      checkStopped.run();
      if (group == null || wanted.nextValue(nextPosition) >= groupEnd) {
        beginGroup();
        continue;
      }
      FileFormat.Rows rows = group;
      RowBatch batch =
          StorageErrors.on(stored, () -> Optional.ofNullable(rows.next()))
              .orElseThrow(this::tooShort);
      keepWanted(batch);
      if (batch.rows() > 0) {
        return batch;
      }
    }
    return null;
  }

  private void beginGroup() {
    if (nextGroup == groupRows.size()) {
      throw tooShort();
    }
    int number = nextGroup++;
    nextPosition = Math.toIntExact(groupEnd);
    groupEnd += groupRows.get(number);
    group =
        wanted.nextValue(nextPosition) < groupEnd
            ? StorageErrors.on(stored, () -> file.read(number, names, batchRows))
            : null;
  }

  private void keepWanted(RowBatch batch) {
    int rows = batch.rows();
    if (positions.length < rows) {
      positions = new int[rows];
    }
    boolean all = wanted.contains(nextPosition, (long) nextPosition + rows);
    unwanted.clear();
    for (int row = 0, kept = 0; row < rows; row++, nextPosition++) {
      if (all || wanted.contains(nextPosition)) {
        positions[kept++] = nextPosition;
      } else {
        unwanted.set(row);
      }
    }
    if (!all) {
      batch.removeRows(unwanted);
    }
  }

  private StoreException tooShort() {
    return StoreException.permanent(
        stored.name() + " has fewer rows than the table's metadata says.");
  }

  /** A file that was added to the table as it was has no ids. The table then maps names to ids. */
  private static Map<Integer, String> namesById(IcebergTable table, MessageType schema) {
    Map<Integer, String> names = new HashMap<>();
    schema.getFields().stream()
        .filter(field -> field.getId() != null)
        .forEach(field -> names.put(field.getId().intValue(), field.getName()));
    if (names.isEmpty()) {
      String mapping = table.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING);
      if (mapping == null) {
        throw StoreException.permanent(
            table.name() + " has a file without field ids, and no name mapping.");
      }
      for (MappedField field : NameMappingParser.fromJson(mapping).asMappedFields().fields()) {
        field.names().stream()
            .filter(schema::containsField)
            .forEach(name -> names.put(field.id(), name));
      }
    }
    return names;
  }

  private static String nameOf(
      IcebergTable table, ContentFile<?> content, NestedField field, Map<Integer, String> names) {
    String name = names.get(field.fieldId());
    if (name != null) {
      return name;
    }
    List<PartitionField> partitioning = table.metadata().spec(content.specId()).fields();
    boolean inPartition =
        IntStream.range(0, partitioning.size())
            .anyMatch(
                i ->
                    partitioning.get(i).sourceId() == field.fieldId()
                        && partitioning.get(i).transform().isIdentity()
                        && content.partition().get(i, Object.class) != null);
    if (inPartition || field.initialDefault() != null) {
      throw StoreException.permanent(
          "Some values of column "
              + field.name()
              + " of "
              + table.name()
              + " are only in the table's metadata, and Rowferry reads only data files. Rewrite the table's data files first.");
    }
    // No column has this name, so it is read as NULL.
    return "\0" + field.fieldId();
  }
}
