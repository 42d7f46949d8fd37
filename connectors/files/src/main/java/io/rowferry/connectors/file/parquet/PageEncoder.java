package io.rowferry.connectors.file.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Encodes and compresses the parts of a page. All columns of a file share its buffers. */
final class PageEncoder {
  private final ParquetCodecs codec;
  private int[] ids = new int[0];
  private byte[] plain = new byte[0];
  private byte[] packed = new byte[0];

  PageEncoder(ParquetCodecs codec) {
    this.codec = codec;
  }

  CompressionCodecName codec() {
    return codec.codec();
  }

  /** Encodes which rows have a value, as runs of single bits that follow their total length. */
  BytesInput definitionLevels(BitSet nulls, int rows) throws IOException {
    BytesInput runs;
    if (nulls.isEmpty() || nulls.cardinality() == rows) {
      byte[] level = {(byte) (nulls.isEmpty() ? 1 : 0)};
      runs = BytesInput.concat(BytesInput.fromUnsignedVarInt(rows << 1), BytesInput.from(level));
    } else {
      BitSet present = (BitSet) nulls.clone();
      present.flip(0, rows);
      int bytes = (rows + 7) / Byte.SIZE;
      runs =
          BytesInput.concat(
              BytesInput.fromUnsignedVarInt((bytes << 1) | 1),
              BytesInput.from(Arrays.copyOf(present.toByteArray(), bytes)));
    }
    return BytesInput.concat(BytesInput.fromInt((int) runs.size()), runs);
  }

  /** Returns null if the dictionary has refused the values. */
  @Nullable BytesInput dictionaryIds(ValueDictionary dictionary, PlainValues values) {
    if (ids.length < values.count + Byte.SIZE) {
      ids = new int[values.count + values.count / 4 + Byte.SIZE];
    }
    return dictionary.encode(values, ids)
        ? PackedIds.of(ids, values.count, dictionary.idBits())
        : null;
  }

  /** The result has an array of its own. */
  BytesInput compress(BytesInput page) throws IOException {
    int size = Math.toIntExact(page.size());
    byte[] input = size <= plain.length ? plain : new byte[size];
    page.writeAllTo(new Filler(input));
    int most = codec.maxCompressedSize(size);
    byte[] output = most <= packed.length ? packed : new byte[most];
    int length = codec.compress(input, size, output);
    if (size <= PlainValues.MAX_KEPT_BYTES) {
      plain = input;
      packed = output;
    }
    return BytesInput.from(Arrays.copyOf(output, length));
  }

  /** Writes directly into an array that is large enough. */
  static final class Filler extends ByteArrayOutputStream {
    Filler(byte[] array) {
      buf = array;
    }
  }
}
