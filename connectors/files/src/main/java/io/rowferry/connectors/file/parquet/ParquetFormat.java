package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.columnar.ColumnarFormat;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.table.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The Parquet format. Each part is a complete file. A new file is its parts followed by a {@link
 * JoinedFooter}. An append copies the row groups instead, or every earlier footer would stay in the
 * file.
 */
final class ParquetFormat extends ColumnarFormat {
  static final String COMPRESSION = "parquet.compression";
  static final String TIME_UNIT = "parquet.timeUnit";

  private final ParquetCodecs codec;
  private final @Nullable TimeUnit unit;

  ParquetFormat(Map<String, String> parameters) {
    FileParameters given = new FileParameters(parameters);
    String compression =
        given
            .choice(COMPRESSION, List.of("none", "snappy", "gzip", "zstd", "lz4"))
            .orElse("snappy");
    codec =
        new ParquetCodecs(
            switch (compression) {
              case "none" -> CompressionCodecName.UNCOMPRESSED;
              case "lz4" -> CompressionCodecName.LZ4_RAW;
              default -> CompressionCodecName.fromConf(compression);
            });
    unit = given.choice(TIME_UNIT, List.of(TimeUnit.values())).orElse(null);
  }

  @Override
  protected FooterSummary readFooter(StoredFile file) throws IOException {
    ParquetFooter footer = ParquetFooter.of(file);
    return new FooterSummary(
        footer.columns(), footer.groups().stream().map(BlockMetaData::getRowCount).toList());
  }

  @Override
  protected Rows read(StoredFile file, int first, int end, List<Column> columns, int batchRows)
      throws IOException {
    return new ParquetRows(file, first, end, Column.names(columns), batchRows);
  }

  @Override
  protected void checkAppendable(StoredFile file, List<Column> columns) throws IOException {
    columns.forEach(ParquetTypes::field);
    if (ParquetFooter.of(file).isJulian(false)) {
      throw StoreException.permanent(
          "The file is in Spark's legacy calendar, which Rowferry does not write. Write to another file.");
    }
  }

  @Override
  public List<Column> design(List<Column> wanted) {
    return wanted.stream().map(column -> forWriting(ParquetTypes.design(column, unit))).toList();
  }

  @Override
  public long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException {
    MessageType schema =
        new MessageType("row", columns.stream().<Type>map(ParquetTypes::field).toList());
    Map<String, String> notes = new TreeMap<>();
    for (Column column : columns) {
      StringContent form = ParquetTypes.formOf(column);
      if (form != StringContent.TEXT) {
        notes.put(ParquetFooter.noteFor(column.name()), form.note());
      }
    }
    ParquetFileWriter file = ParquetOutput.start(part, schema);
    long written = new RowGroupWriter(file, schema, codec).write(rows);
    file.end(notes);
    return written;
  }

  @Override
  public Optional<byte[]> lead(List<Column> columns) {
    return Optional.of(new byte[0]);
  }

  @Override
  public byte[] tail(List<StoredFile> parts) throws IOException {
    return parts.size() == 1
        ? new byte[0]
        : JoinedFooter.of(parts).orElseThrow(() -> columnsChanged());
  }

  @Override
  protected void concatenate(List<StoredFile> inputs, OutputStream out) throws IOException {
    ParquetFooter first = ParquetFooter.of(inputs.get(0));
    ParquetFileWriter file = ParquetOutput.start(out, first.schema());
    for (StoredFile input : inputs) {
      ParquetFooter footer = ParquetFooter.of(input);
      if (!footer.columns().equals(first.columns())) {
        throw columnsChanged();
      }
      ParquetOutput.append(file, input, footer.groups());
    }
    file.end(first.notes());
  }
}
