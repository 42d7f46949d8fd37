package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decodes the rows of a text COPY into batches. */
final class CopyTextRows implements RowStream {
  private static final byte[] TRUE = {'1'};
  private static final byte[] FALSE = {'0'};

  private final CopyMessages messages;
  private final CellDecoder[] decoders;
  private final RowBatch batch;

  private interface CellDecoder {
    void decode(byte[] line, int from, int to, RowBatch batch);
  }

  CopyTextRows(CopyMessages messages, List<Column> columns, int batchRows) {
    this.messages = messages;
    this.decoders =
        columns.stream().map(column -> decoder(column.type().kind())).toArray(CellDecoder[]::new);
    this.batch = new RowBatch(columns.size(), batchRows);
  }

  @Override
  public @Nullable RowBatch next() {
    batch.clear();
    for (byte[] line = messages.next();
        line != null;
        line = batch.isFull() ? null : messages.next()) {
      int from = 0;
      for (CellDecoder decoder : decoders) {
        int to = from;
        while (line[to] != '\t' && line[to] != '\n') {
          to++;
        }
        if (to - from == 2 && line[from] == '\\' && line[from + 1] == 'N') {
          batch.addNull();
        } else {
          decoder.decode(line, from, to, batch);
        }
        from = to + 1;
      }
    }
    return batch.rows() == 0 ? null : batch;
  }

  private static CellDecoder decoder(Kind kind) {
    return switch (kind) {
      case BOOLEAN -> (line, from, to, batch) -> batch.add(line[from] == 't' ? TRUE : FALSE);
      case BINARY -> CopyTextRows::hex;
      case INSTANT -> CopyTextRows::instant;
      case TEXT, JSON, OTHER -> CopyTextRows::unescape;
      case INTEGER, DECIMAL, FLOAT, BITS, DATE, TIME, TIMESTAMP, UUID ->
          (line, from, to, batch) -> batch.add(line, from, to - from);
    };
  }

  /**
   * Removes the offset {@code +00}. It comes last or just before {@code BC}, and infinity has none.
   */
  private static void instant(byte[] line, int from, int to, RowBatch batch) {
    if (line[to - 3] == '+') {
      batch.add(line, from, to - 3 - from);
    } else {
      batch.addText(new String(line, from, to - from, US_ASCII).replace("+00", ""));
    }
  }

  private static void hex(byte[] line, int from, int to, RowBatch batch) {
    int digits = from + "\\\\x".length();
    int length = (to - digits) / 2;
    byte[] out = batch.reserve(length);
    for (int i = 0, at = batch.sizeInBytes(); i < length; i++) {
      out[at + i] =
          (byte)
              (HexFormat.fromHexDigit(line[digits + 2 * i]) << 4
                  | HexFormat.fromHexDigit(line[digits + 2 * i + 1]));
    }
    batch.addWritten(length);
  }

  private static void unescape(byte[] line, int from, int to, RowBatch batch) {
    byte[] out = batch.reserve(to - from);
    int start = batch.sizeInBytes();
    int at = start;
    for (int i = from; i < to; i++) {
      byte next = line[i];
      out[at++] =
          next != '\\'
              ? next
              : switch (line[++i]) {
                case 'b' -> (byte) '\b';
                case 'f' -> (byte) '\f';
                case 'n' -> (byte) '\n';
                case 'r' -> (byte) '\r';
                case 't' -> (byte) '\t';
                case 'v' -> (byte) 0x0b;
                default -> line[i];
              };
    }
    batch.addWritten(at - start);
  }
}
