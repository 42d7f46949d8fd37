package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Encodes one column as compressed pages, and keeps them until its row group is complete. It takes
 * a batch at a time, where the library's writer makes several virtual calls for each value.
 */
final class ColumnEncoder {
  private static final int PAGE_ROWS = 20_000;

  private final ColumnDescriptor descriptor;
  private final PageEncoder encoder;
  private final int pageBytes;
  private final int dictionaryBytes;
  private final PlainValues values;
  private final BitSet nulls = new BitSet();
  private final List<Page> pages = new ArrayList<>();
  private ValueDictionary dictionary;
  private boolean usesDictionary;
  private int rows;
  private long compressedBytes;

  private record Page(
      int rows, int plainBytes, BytesInput bytes, Statistics<?> statistics, Encoding encoding) {}

  ColumnEncoder(
      ColumnDescriptor descriptor, PageEncoder encoder, int pageBytes, int dictionaryBytes) {
    this.descriptor = descriptor;
    this.encoder = encoder;
    this.pageBytes = pageBytes;
    this.dictionaryBytes = dictionaryBytes;
    values = PlainValues.of(descriptor.getPrimitiveType());
    dictionary = new ValueDictionary(dictionaryBytes);
    usesDictionary = allowsDictionary();
  }

  void add(RowBatch batch, int column) throws IOException {
    int before = values.count;
    values.add(batch, column);
    if (values.count - before < batch.rows()) {
      addNulls(batch, column);
    }
    rows += batch.rows();
    if (rows >= PAGE_ROWS || values.size >= pageBytes) {
      endPage();
    }
  }

  long bufferedBytes() {
    return compressedBytes + values.size;
  }

  /** Writes the column's part of the row group, and begins the next. */
  void writeTo(ParquetFileWriter file, long groupRows) throws IOException {
    if (rows > 0) {
      endPage();
    }
    file.startColumn(descriptor, groupRows, encoder.codec());
    if (dictionary.entries() > 0) {
      BytesInput plain = dictionary.bytes();
      file.writeDictionaryPage(
          new DictionaryPage(
              encoder.compress(plain), (int) plain.size(), dictionary.entries(), Encoding.PLAIN));
    }
    for (Page page : pages) {
      file.writeDataPage(
          page.rows(),
          page.plainBytes(),
          page.bytes(),
          page.statistics(),
          page.rows(),
          Encoding.RLE,
          Encoding.RLE,
          page.encoding());
    }
    if (pages.stream().anyMatch(page -> page.statistics().getNanCount() > 0)) {
      file.invalidateStatistics(withoutBounds());
    }
    file.endColumn();
    pages.clear();
    compressedBytes = 0;
    dictionary = new ValueDictionary(dictionaryBytes);
    usesDictionary = allowsDictionary();
  }

  /** Bounds leave out NaN, so a reader that sorts it last would skip rows that its filter wants. */
  private Statistics<?> withoutBounds() {
    Statistics<?> statistics = Statistics.createStats(descriptor.getPrimitiveType());
    pages.forEach(page -> statistics.incrementNumNulls(page.statistics().getNumNulls()));
    statistics.unsetNanCount();
    return statistics;
  }

  private void addNulls(RowBatch batch, int column) {
    if (!isOptional()) {
      throw StoreException.badRow("The file's column does not allow NULL.", null);
    }
    for (int row = 0, count = batch.rows(); row < count; row++) {
      if (batch.isNull(row, column)) {
        nulls.set(rows + row);
      }
    }
  }

  private void endPage() throws IOException {
    Statistics<?> statistics = Statistics.createStats(descriptor.getPrimitiveType());
    statistics.incrementNumNulls(rows - values.count);
    if (values.count > 0) {
      values.addBounds(statistics);
    }
    BytesInput ids = usesDictionary ? encoder.dictionaryIds(dictionary, values) : null;
    usesDictionary = ids != null;
    BytesInput plain =
        BytesInput.concat(
            isOptional() ? encoder.definitionLevels(nulls, rows) : BytesInput.empty(),
            ids == null ? values.bytes() : ids);
    BytesInput compressed = encoder.compress(plain);
    pages.add(
        new Page(
            rows,
            Math.toIntExact(plain.size()),
            compressed,
            statistics,
            usesDictionary ? Encoding.RLE_DICTIONARY : Encoding.PLAIN));
    compressedBytes += compressed.size();
    values.clear();
    nulls.clear();
    rows = 0;
  }

  private boolean isOptional() {
    return descriptor.getMaxDefinitionLevel() > 0;
  }

  /** The first version of the format has no dictionaries for these types. */
  private boolean allowsDictionary() {
    PrimitiveTypeName type = descriptor.getPrimitiveType().getPrimitiveTypeName();
    return type != PrimitiveTypeName.BOOLEAN && type != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
  }
}
