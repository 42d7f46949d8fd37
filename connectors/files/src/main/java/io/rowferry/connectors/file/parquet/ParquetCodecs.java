package io.rowferry.connectors.file.parquet;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.rowferry.connectors.StoreException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Compresses and decompresses pages. It calls the codec libraries directly, because parquet-java's
 * own codecs need Hadoop.
 */
record ParquetCodecs(CompressionCodecName codec) {
  private static final int BUFFER = 64 << 10;

  /** The level that Arrow uses. Higher ones gain little on pages that are already encoded. */
  private static final int ZSTD_LEVEL = 1;

  byte[] decompress(byte[] page, int size) throws IOException {
    InputStream packed = new ByteArrayInputStream(page);
    byte[] plain =
        switch (page.length == 0 ? CompressionCodecName.UNCOMPRESSED : codec) {
          case UNCOMPRESSED -> page;
          case SNAPPY -> Snappy.uncompress(page);
          case ZSTD -> Zstd.decompress(page, size);
          case GZIP -> readAll(new GZIPInputStream(packed, BUFFER), size);
          case LZ4 ->
              hasHadoopFrame(page, size)
                  ? readAll(new Lz4HadoopStreams().createInputStream(packed), size)
                  : readLz4Block(page, size);
          case LZ4_RAW -> readLz4Block(page, size);
          case BROTLI -> {
            Brotli4jLoader.ensureAvailability();
            yield readAll(new BrotliInputStream(packed), size);
          }
          case LZO ->
              throw StoreException.permanent(
                  "Rowferry cannot read Parquet that is compressed with LZO.");
        };
    if (plain.length != size) {
      throw new IOException("A page is not of the size that its header gives.");
    }
    return plain;
  }

  /** A size that no codec exceeds. Snappy's bound is the highest. */
  int maxCompressedSize(int size) {
    return Math.addExact(size, size / 6 + 128);
  }

  /**
   * Compresses the first bytes of {@code plain} into {@code packed}, and returns their new size.
   */
  int compress(byte[] plain, int size, byte[] packed) throws IOException {
    return switch (codec) {
      case UNCOMPRESSED -> {
        System.arraycopy(plain, 0, packed, 0, size);
        yield size;
      }
      case SNAPPY -> Snappy.compress(plain, 0, size, packed, 0);
      case ZSTD ->
          (int) Zstd.compressByteArray(packed, 0, packed.length, plain, 0, size, ZSTD_LEVEL);
      case GZIP -> {
        ByteArrayOutputStream filled = new PageEncoder.Filler(packed);
        try (OutputStream out = new GZIPOutputStream(filled, BUFFER)) {
          out.write(plain, 0, size);
        }
        yield filled.size();
      }
      case LZ4_RAW -> new Lz4Compressor().compress(plain, 0, size, packed, 0, packed.length);
      case LZO, BROTLI, LZ4 -> throw new IllegalStateException("Not written: " + codec);
    };
  }

  /**
   * Writers disagree about the codec LZ4. Hadoop puts two sizes in front of each block, and older
   * versions of parquet-cpp do not. A bare block begins with a byte of at least 16, which as a size
   * would be over 256 MB.
   */
  private static boolean hasHadoopFrame(byte[] page, int size) {
    if (page.length < 2 * Integer.BYTES) {
      return false;
    }
    ByteBuffer sizes = ByteBuffer.wrap(page);
    return Integer.toUnsignedLong(sizes.getInt()) <= size
        && Integer.toUnsignedLong(sizes.getInt()) <= sizes.remaining();
  }

  private static byte[] readLz4Block(byte[] page, int size) {
    byte[] plain = new byte[size];
    int count = new Lz4Decompressor().decompress(page, 0, page.length, plain, 0, size);
    return count == size ? plain : new byte[0];
  }

  private static byte[] readAll(InputStream stream, int size) throws IOException {
    try (stream) {
      byte[] plain = new byte[size];
      // Reading past the end makes the stream verify its checksum.
      return stream.readNBytes(plain, 0, size) == size && stream.read() < 0 ? plain : new byte[0];
    }
  }
}
