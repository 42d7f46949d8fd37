package io.rowferry.connectors.file.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.file.StoredFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Builds the footer that turns a concatenation of Parquet files into one file. A reader finds row
 * groups only through the last footer, so the files' own footers are just unused bytes between
 * them. A storage can therefore join the files without passing them through Rowferry.
 */
final class JoinedFooter {
  private JoinedFooter() {}

  /** Returns the bytes that follow the parts, or empty if the parts' columns differ. */
  static Optional<byte[]> of(List<StoredFile> parts) throws IOException {
    FileMetaData whole = ParquetFooter.stored(parts.get(0));
    List<RowGroup> groups = new ArrayList<>();
    long offset = 0;
    for (StoredFile part : parts) {
      FileMetaData footer = offset == 0 ? whole : ParquetFooter.stored(part);
      if (!footer.getSchema().equals(whole.getSchema())) {
        return Optional.empty();
      }
      for (RowGroup group : footer.getRow_groups()) {
        shift(group, offset);
        groups.add(group);
      }
      offset += part.size();
    }
    whole.setRow_groups(groups).setNum_rows(groups.stream().mapToLong(RowGroup::getNum_rows).sum());

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(whole, bytes);
    BytesUtils.writeIntLittleEndian(bytes, bytes.size());
    bytes.writeBytes("PAR1".getBytes(US_ASCII));
    return Optional.of(bytes.toByteArray());
  }

  private static void shift(RowGroup group, long offset) {
    group.setFile_offset(group.getFile_offset() + offset);
    // Only encryption needs the ordinal.
    group.unsetOrdinal();
    for (ColumnChunk chunk : group.getColumns()) {
      ColumnMetaData column = chunk.getMeta_data();
      column.setData_page_offset(column.getData_page_offset() + offset);
      if (column.isSetDictionary_page_offset()) {
        column.setDictionary_page_offset(column.getDictionary_page_offset() + offset);
      }
      chunk.setFile_offset(0);
      // The index of pages has offsets within the part, and the index of their bounds needs it.
      chunk.unsetOffset_index_offset();
      chunk.unsetOffset_index_length();
      chunk.unsetColumn_index_offset();
      chunk.unsetColumn_index_length();
    }
  }
}
