package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.file.columnar.BlockReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the pages of one column in one row group, on demand. The library's own reader loads the
 * whole row group, which other writers make 128 MB or larger.
 */
final class ColumnPageReader implements PageReader {
  private final ColumnChunkMetaData chunk;
  private final InputStream in;
  private final ParquetCodecs codec;
  private @Nullable PageHeader upcoming;
  private long values;

  ColumnPageReader(BlockReader blocks, ColumnChunkMetaData chunk, long bytesOfAllColumns) {
    this.chunk = chunk;
    long start = chunk.getStartingPos();
    in =
        blocks.stream(
            start,
            start + chunk.getTotalSize(),
            BlockReader.sizeFor(chunk.getTotalSize(), bytesOfAllColumns));
    codec = new ParquetCodecs(chunk.getCodec());
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      if (header.getType() != PageType.DICTIONARY_PAGE) {
        upcoming = header;
        return null;
      }
      return new DictionaryPage(
          BytesInput.from(codec.decompress(body(header), header.getUncompressed_page_size())),
          header.getDictionary_page_header().getNum_values(),
          encoding(header.getDictionary_page_header().getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (values < chunk.getValueCount()) {
        PageHeader header = upcoming == null ? Util.readPageHeader(in) : upcoming;
        upcoming = null;
        byte[] body = body(header);
        DataPage page =
            header.getType() == PageType.DATA_PAGE
                ? dataPageV1(header, body)
                : header.getType() == PageType.DATA_PAGE_V2 ? dataPageV2(header, body) : null;
        if (page != null && page.getValueCount() > 0) {
          values += page.getValueCount();
          return page;
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage dataPageV1(PageHeader header, byte[] body) throws IOException {
    DataPageHeader page = header.getData_page_header();
    return new DataPageV1(
        BytesInput.from(codec.decompress(body, header.getUncompressed_page_size())),
        page.getNum_values(),
        header.getUncompressed_page_size(),
        null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  /** In a version 2 page, the levels come first and are never compressed. */
  private DataPage dataPageV2(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int repetitions = page.getRepetition_levels_byte_length();
    int levels = repetitions + page.getDefinition_levels_byte_length();
    byte[] data = Arrays.copyOfRange(body, levels, body.length);
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(page.getEncoding()),
        BytesInput.from(
            page.isIs_compressed()
                ? codec.decompress(data, header.getUncompressed_page_size() - levels)
                : data),
        null);
  }

  private byte[] body(PageHeader header) throws IOException {
    int size = header.getCompressed_page_size();
    if (size > chunk.getTotalSize()
        || header.getUncompressed_page_size() > Math.max(size, chunk.getTotalUncompressedSize())) {
      throw new IOException("A page is larger than its column.");
    }
    byte[] body = new byte[size];
    if (in.readNBytes(body, 0, size) < size) {
      throw new EOFException("A page is cut short.");
    }
    if (header.isSetCrc()) {
      CRC32 sum = new CRC32();
      sum.update(body);
      if ((int) sum.getValue() != header.getCrc()) {
        throw new IOException(
            "A page of " + chunk.getPath().toDotString() + " fails its checksum.");
      }
    }
    return body;
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }
}
