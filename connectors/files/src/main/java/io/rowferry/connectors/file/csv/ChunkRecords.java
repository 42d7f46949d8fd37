package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Reads a chunk's records with {@link Utf8CsvRecords} for as long as that can parse them, and with
 * {@link CsvRecords} from there on.
 */
final class ChunkRecords implements RecordFields.Source {
  private final InputStream in;
  private final Charset charset;
  private final CsvDialect dialect;
  private final CsvRecords.Syntax syntax;
  private final Utf8CsvRecords fast;
  private @Nullable CsvRecords general;

  ChunkRecords(
      InputStream in,
      Charset charset,
      CsvDialect dialect,
      CsvRecords.Syntax syntax,
      long firstLine,
      int bufferBytes) {
    this.in = in;
    this.charset = charset;
    this.dialect = dialect;
    this.syntax = syntax;
    fast = new Utf8CsvRecords(in, dialect, syntax.delimiter(), firstLine, bufferBytes);
    if (!Utf8CsvRecords.supports(charset, dialect, syntax, firstLine)) {
      general = new CsvRecords(TextInput.decoding(in, charset), dialect, syntax, firstLine);
    }
  }

  @Override
  public @Nullable RecordFields next() throws IOException {
    if (general == null) {
      RecordFields fields = fast.next();
      if (fields != null) {
        return fields;
      }
      general =
          new CsvRecords(TextInput.decoding(fast.rest(), charset), dialect, syntax, fast.line());
    }
    return general.next();
  }

  /** As {@link CsvRecords#isBlank}. */
  boolean isBlank() {
    return general == null ? fast.isBlank() : general.isBlank();
  }

  /** As {@link CsvRecords#undecodable}. */
  int undecodable() {
    return general == null ? -1 : general.undecodable();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
