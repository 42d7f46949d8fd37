package io.rowferry.connectors.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.HashValue128;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads delete files of all three kinds, and writes position deletes. It remembers what it has
 * read.
 */
final class DeleteFiles {
  private static final List<NestedField> POSITION_FIELDS =
      List.of(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

  /** For each delete file, the positions that it deletes in each data file. */
  private final Map<String, Map<String, RoaringBitmap>> known = new HashMap<>();

  private final Runnable checkStopped;

  DeleteFiles(Runnable checkStopped) {
    this.checkStopped = checkStopped;
  }

  /** Forgets all other delete files. */
  void retain(Set<String> locations) {
    known.keySet().retainAll(locations);
  }

  RoaringBitmap positions(IcebergTable table, DataFile data, List<DeleteFile> deletes) {
    RoaringBitmap all = new RoaringBitmap();
    for (DeleteFile file : deletes) {
      if (file.content() == FileContent.EQUALITY_DELETES || ContentFileUtil.isDV(file)) {
        all.or(
            known
                .computeIfAbsent(file.location(), absent -> new HashMap<>())
                .computeIfAbsent(
                    data.location(),
                    absent ->
                        ContentFileUtil.isDV(file)
                            ? readVector(table, file)
                            : matchEqual(table, data, file)));
      } else {
        all.or(
            known
                .computeIfAbsent(file.location(), absent -> readPositions(table, file))
                .getOrDefault(data.location(), new RoaringBitmap()));
      }
    }
    return all;
  }

  /** Each file is for one data file alone, so that both can later be removed together. */
  DeleteFile write(IcebergTable table, String owner, DataFile data, RoaringBitmap positions) {
    byte[] path = data.location().getBytes(UTF_8);
    IntIterator each = positions.getIntIterator();
    RowBatch batch = new RowBatch(2, RowBatch.DEFAULT_ROWS);
    String location = table.newFile(owner, "-deletes.parquet");
    WrittenFile written =
        new DataFileWriter(table, owner)
            .writeFile(
                location,
                POSITION_FIELDS,
                () -> {
                  batch.clear();
                  while (each.hasNext() && !batch.isFull()) {
                    batch.add(path);
                    batch.addTyped(each.next());
                  }
                  return batch.rows() == 0 ? null : batch;
                });
    known.put(location, Map.of(data.location(), positions.clone()));
    int pathId = MetadataColumns.DELETE_FILE_PATH.fieldId();
    Map<Integer, ByteBuffer> bounds = Map.of(pathId, ByteBuffer.wrap(path));
    PartitionSpec spec = table.metadata().spec(data.specId());
    FileMetadata.Builder file =
        FileMetadata.deleteFileBuilder(spec)
            .ofPositionDeletes()
            .withPath(location)
            .withFormat(org.apache.iceberg.FileFormat.PARQUET)
            .withFileSizeInBytes(written.size())
            .withReferencedDataFile(data.location())
            .withMetrics(
                new Metrics(
                    written.rows(),
                    null,
                    Map.of(pathId, written.rows()),
                    Map.of(pathId, 0L),
                    null,
                    bounds,
                    bounds));
    return (spec.fields().isEmpty() ? file : file.withPartition(data.partition())).build();
  }

  private Map<String, RoaringBitmap> readPositions(IcebergTable table, DeleteFile file) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    RowStream rows = rows(table, file, POSITION_FIELDS);
    byte[] path = new byte[0];
    RoaringBitmap ofPath = new RoaringBitmap();
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        int start = batch.start(row, 0);
        if (!Arrays.equals(
            path, 0, path.length, batch.data(), start, start + batch.length(row, 0))) {
          path = requireNonNull(batch.cell(row, 0));
          ofPath =
              positions.computeIfAbsent(new String(path, UTF_8), absent -> new RoaringBitmap());
        }
        int from = batch.start(row, 1);
        ofPath.add(
            Math.toIntExact(CellParser.integer(batch.data(), from, from + batch.length(row, 1))));
      }
    }
    return positions;
  }

  private static RoaringBitmap readVector(IcebergTable table, DeleteFile file) {
    RoaringBitmap positions = new RoaringBitmap();
    byte[] bytes =
        table
            .io()
            .read(
                file.location(),
                file.contentOffset(),
                file.contentOffset() + file.contentSizeInBytes());
    IcebergErrors.run(
        () ->
            PositionDeleteIndex.deserialize(bytes, file)
                .forEach(position -> positions.add(Math.toIntExact(position))));
    return positions;
  }

  private RoaringBitmap matchEqual(IcebergTable table, DataFile data, DeleteFile file) {
    List<NestedField> key = table.fieldsById(file.equalityFieldIds());
    KeyHasher hasher = new KeyHasher(key);
    Set<HashValue128> deleted = new HashSet<>();
    RowStream keys = rows(table, file, key);
    for (RowBatch batch = keys.next(); batch != null; batch = keys.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        deleted.add(hasher.hash(batch, row));
      }
    }
    RoaringBitmap positions = new RoaringBitmap();
    DataFileRows rows = rows(table, data, key);
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        if (deleted.contains(hasher.hash(batch, row))) {
          positions.add(rows.position(row));
        }
      }
    }
    return positions;
  }

  private DataFileRows rows(IcebergTable table, ContentFile<?> file, List<NestedField> fields) {
    return new DataFileRows(
        table, file, fields, DataFileRows.allPositions(file), RowBatch.DEFAULT_ROWS, checkStopped);
  }
}
