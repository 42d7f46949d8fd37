package io.rowferry.connectors.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.columnar.BlockReader;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.table.Column;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/** The metadata in a Parquet file's footer. */
record ParquetFooter(
    MessageType schema, List<BlockMetaData> groups, Map<String, String> notes, String createdBy) {
  private static final int TAIL = 8;
  private static final int TYPICAL_FOOTER_BYTES = 64 << 10;

  static ParquetFooter of(StoredFile file) throws IOException {
    return BlockReader.decoding("Parquet", () -> read(file));
  }

  /** The footer as the file has it. */
  static FileMetaData stored(StoredFile file) throws IOException {
    return BlockReader.decoding("Parquet", () -> readStored(file));
  }

  static String noteFor(String column) {
    return StringContent.NOTE + "." + column;
  }

  StringContent form(String column) {
    return StringContent.noted(notes.get(noteFor(column)));
  }

  List<Column> columns() {
    return schema.getFields().stream()
        .map(field -> ParquetTypes.column(field, form(field.getName())))
        .toList();
  }

  /**
   * Whether Spark wrote the file in its legacy mode, which uses the Julian calendar and its own
   * time zone for early dates.
   */
  boolean isJulian(boolean int96) {
    return notes.containsKey("org.apache.spark.legacy" + (int96 ? "INT96" : "DateTime"))
        || notes
            .getOrDefault("org.apache.spark.version", "")
            .matches(int96 ? "([12]|3\\.0)\\..*" : "[12]\\..*");
  }

  private static FileMetaData readStored(StoredFile file) throws IOException {
    long end = file.size() - TAIL;
    BlockReader blocks = new BlockReader(file);
    blocks.prefetch(Math.max(0, end - TYPICAL_FOOTER_BYTES), file.size());
    ByteBuffer tail = end < 0 ? ByteBuffer.allocate(TAIL) : blocks.read(end, TAIL);
    int length = tail.order(ByteOrder.LITTLE_ENDIAN).getInt();
    String magic = US_ASCII.decode(tail).toString();
    if (!magic.equals("PAR1") && !magic.equals("PARE")) {
      throw StoreException.permanent("The file is cut short, or is not Parquet.");
    }
    FileMetaData stored =
        magic.equals("PAR1")
            ? Util.readFileMetaData(blocks.stream(end - length, end, 16 * TYPICAL_FOOTER_BYTES))
            : null;
    if (stored == null || stored.isSetEncryption_algorithm()) {
      throw StoreException.permanent("Rowferry cannot read encrypted Parquet.");
    }
    return stored;
  }

  private static ParquetFooter read(StoredFile file) throws IOException {
    FileMetaData stored = readStored(file);
    ParquetMetadata parsed = new ParquetMetadataConverter().fromParquetMetadata(stored);
    return new ParquetFooter(
        parsed.getFileMetaData().getSchema(),
        parsed.getBlocks(),
        parsed.getFileMetaData().getKeyValueMetaData(),
        String.valueOf(stored.getCreated_by()));
  }
}
