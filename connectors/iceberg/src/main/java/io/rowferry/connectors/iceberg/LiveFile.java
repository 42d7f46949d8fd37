package io.rowferry.connectors.iceberg;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file of a table, with the rows that are deleted from it. */
final class LiveFile {
  private final DataFile data;
  private final List<DeleteFile> deleteFiles;
  private final boolean added;
  private final Supplier<RoaringBitmap> readDeletes;
  private final RoaringBitmap newlyDeleted = new RoaringBitmap();
  private @Nullable RoaringBitmap committedDeletes;

  /**
   * A file that is not committed yet, as the ledger stores it. {@code deleted} is a bitmap in
   * Base64.
   */
  record StoredDataFile(int version, String file, String deleted) {}

  /** A file of a snapshot. Its delete files are read when they are first needed. */
  LiveFile(DataFile data, List<DeleteFile> deleteFiles, Supplier<RoaringBitmap> readDeletes) {
    this(data, deleteFiles, false, readDeletes);
  }

  private LiveFile(
      DataFile data,
      List<DeleteFile> deleteFiles,
      boolean added,
      Supplier<RoaringBitmap> readDeletes) {
    this.data = data;
    this.deleteFiles = deleteFiles;
    this.added = added;
    this.readDeletes = readDeletes;
  }

  static LiveFile added(DataFile data) {
    return new LiveFile(data, List.of(), true, RoaringBitmap::new);
  }

  static LiveFile restore(IcebergTable table, String text) {
    StoredDataFile stored = IcebergJson.read(text, StoredDataFile.class);
    return IcebergErrors.call(
        () -> {
          LiveFile file =
              added(
                  (DataFile)
                      ContentFileParser.fromJson(
                          IcebergJson.tree(stored.file()), table.metadata().specsById()));
          file.newlyDeleted.deserialize(
              new DataInputStream(
                  new ByteArrayInputStream(Base64.getDecoder().decode(stored.deleted()))));
          return file;
        });
  }

  String store(IcebergTable table) {
    ByteBuffer bitmap = ByteBuffer.allocate(newlyDeleted.serializedSizeInBytes());
    newlyDeleted.serialize(bitmap);
    return IcebergJson.write(
        new StoredDataFile(
            IcebergJson.VERSION,
            ContentFileParser.toJson(data, table.metadata().spec(data.specId())),
            Base64.getEncoder().encodeToString(bitmap.array())));
  }

  DataFile data() {
    return data;
  }

  String location() {
    return data.location();
  }

  /** Whether no snapshot has it yet. */
  boolean isAdded() {
    return added;
  }

  /** The delete files that apply to no other data file. */
  List<DeleteFile> ownDeleteFiles() {
    return deleteFiles.stream().filter(ContentFileUtil::isFileScoped).toList();
  }

  List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  boolean isDeleted(int position) {
    return newlyDeleted.contains(position) || committedDeletes().contains(position);
  }

  /** The row must be live. */
  void delete(int position) {
    newlyDeleted.add(position);
  }

  /** The rows must be live. */
  void delete(RoaringBitmap positions) {
    newlyDeleted.or(positions);
  }

  RoaringBitmap newlyDeleted() {
    return newlyDeleted;
  }

  RoaringBitmap allDeleted() {
    return RoaringBitmap.or(committedDeletes(), newlyDeleted);
  }

  RoaringBitmap livePositions() {
    return RoaringBitmap.andNot(DataFileRows.allPositions(data), allDeleted());
  }

  long liveRows() {
    return livePositions().getLongCardinality();
  }

  /** Reads no delete file, and so ignores those that other data files share. */
  long estimatedDeletes() {
    return Math.min(
        data.recordCount(),
        ownDeleteFiles().stream().mapToLong(DeleteFile::recordCount).sum()
            + newlyDeleted.getLongCardinality());
  }

  private RoaringBitmap committedDeletes() {
    if (committedDeletes == null) {
      committedDeletes = readDeletes.get();
    }
    return committedDeletes;
  }
}
