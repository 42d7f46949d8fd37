package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.columnar.ColumnarFormat;
import io.rowferry.connectors.table.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.orc.CompressionKind;
import org.apache.orc.Reader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;

/** The ORC format. Each part is a complete file, and parts are joined by copying their stripes. */
final class OrcFormat extends ColumnarFormat {
  static final String COMPRESSION = "orc.compression";

  private final CompressionKind compression;

  OrcFormat(Map<String, String> parameters) {
    compression =
        CompressionKind.valueOf(
            new FileParameters(parameters)
                .choice(COMPRESSION, List.of("NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD"))
                .orElse("ZLIB"));
  }

  @Override
  protected FooterSummary readFooter(StoredFile file) throws IOException {
    Reader reader = OrcInput.of(file).reader();
    return new FooterSummary(
        OrcTypes.columns(reader.getSchema()),
        reader.getStripes().stream().map(StripeInformation::getNumberOfRows).toList());
  }

  @Override
  protected Rows read(StoredFile file, int first, int end, List<Column> columns, int batchRows)
      throws IOException {
    return new OrcRows(OrcInput.of(file), first, end, Column.names(columns), batchRows);
  }

  @Override
  protected void checkAppendable(StoredFile file, List<Column> columns) {
    OrcTypes.schema(columns);
  }

  @Override
  public List<Column> design(List<Column> wanted) {
    return wanted.stream().map(column -> forWriting(OrcTypes.design(column))).toList();
  }

  @Override
  public long write(OutputStream part, List<Column> columns, RowStream rows) throws IOException {
    try (OrcOutput file = new OrcOutput(part, OrcTypes.schema(columns), compression)) {
      long written = file.write(rows::next);
      file.finish();
      return written;
    }
  }

  @Override
  protected void concatenate(List<StoredFile> inputs, OutputStream out) throws IOException {
    TypeDescription schema = OrcInput.of(inputs.get(0)).reader().getSchema();
    try (OrcOutput file = new OrcOutput(out, schema, compression)) {
      for (StoredFile part : inputs) {
        OrcInput input = OrcInput.of(part);
        if (!input.reader().getSchema().equals(schema, false)) {
          throw columnsChanged();
        }
        file.append(input);
      }
      file.finish();
    }
  }
}
