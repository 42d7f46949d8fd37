package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.nio.ByteBuffer;
import java.util.List;

/** Encodes batches in the tab-separated format that COPY and LOAD DATA both read. */
public final class TabbedText {
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
  private static final byte[] ESCAPES = new byte[256];
  private static final long ABOVE_LINE_BREAKS = ByteWords.repeated('\r' + 1);
  private static final long BACKSLASHES = ByteWords.repeated('\\');

  static {
    ESCAPES['\\'] = '\\';
    ESCAPES['\t'] = 't';
    ESCAPES['\n'] = 'n';
    ESCAPES['\r'] = 'r';
    ESCAPES[0] = '0';
  }

  private final boolean[] binary;
  private final byte[] hexPrefix;
  private byte[] text = new byte[0];

  /** Binary cells are written in hexadecimal, after {@code hexPrefix}. */
  public TabbedText(List<Column> columns, String hexPrefix) {
    this.hexPrefix = hexPrefix.getBytes(US_ASCII);
    binary = new boolean[columns.size()];
    for (int column = 0; column < binary.length; column++) {
      binary[column] = columns.get(column).type().kind() == Kind.BINARY;
    }
  }

  /** Encodes the batch. The next call reuses the buffer. */
  public ByteBuffer encode(RowBatch batch) {
    int rows = batch.rows();
    int most =
        Math.toIntExact(
            2L * batch.sizeInBytes()
                + (long) rows * binary.length * (3 + hexPrefix.length)
                + ByteWords.SIZE);
    if (text.length < most) {
      text = new byte[most + Math.min(most / 4, 1 << 16)];
    }
    int end = 0;
    for (int row = 0; row < rows; row++) {
      end = encodeRow(batch, row, end);
    }
    return ByteBuffer.wrap(text, 0, end);
  }

  private int encodeRow(RowBatch batch, int row, int at) {
    for (int column = 0; column < binary.length; column++) {
      int start = batch.start(row, column);
      int length = batch.length(row, column);
      if (length < 0) {
        text[at++] = '\\';
        text[at++] = 'N';
      } else if (binary[column]) {
        at = hex(batch.data(), start, start + length, at);
      } else {
        at = escape(batch.data(), start, start + length, at);
      }
      text[at++] = '\t';
    }
    text[at - 1] = '\n';
    return at;
  }

  /** Copies whole words, and so may write up to seven bytes beyond the returned position. */
  private int escape(byte[] data, int from, int to, int at) {
    byte[] out = text;
    while (from < to) {
      long word = ByteWords.get(data, from);
      ByteWords.put(out, at, word);
      int plain =
          ByteWords.first(
              ByteWords.below(word, ABOVE_LINE_BREAKS) | ByteWords.equalTo(word, BACKSLASHES));
      if (plain >= to - from) {
        return at + to - from;
      }
      if (plain == ByteWords.SIZE) {
        from += ByteWords.SIZE;
        at += ByteWords.SIZE;
      } else {
        byte escape = ESCAPES[data[from + plain]];
        from += plain + 1;
        at += plain + 1;
        if (escape != 0) {
          out[at - 1] = '\\';
          out[at++] = escape;
        }
      }
    }
    return at;
  }

  private int hex(byte[] data, int from, int to, int at) {
    byte[] out = text;
    System.arraycopy(hexPrefix, 0, out, at, hexPrefix.length);
    at += hexPrefix.length;
    for (int i = from; i < to; i++) {
      out[at++] = HEX[(data[i] >> 4) & 0xf];
      out[at++] = HEX[data[i] & 0xf];
    }
    return at;
  }
}
