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
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Compresses and decompresses pages. It calls the codec libraries directly, because parquet-java's
 * own codecs need Hadoop.
 */
record ParquetCodecs(CompressionCodecName codec) implements BytesInputCompressor {
  private static final int BUFFER = 64 << 10;

  byte[] decompress(byte[] page, int size) throws IOException {
    InputStream packed = new ByteArrayInputStream(page);
    byte[] plain =
        switch (page.length == 0 ? CompressionCodecName.UNCOMPRESSED : codec) {
          case UNCOMPRESSED -> page;
          case SNAPPY -> Snappy.uncompress(page);
          case ZSTD -> Zstd.decompress(page, size);
          case GZIP -> readAll(new GZIPInputStream(packed, BUFFER), size);
          case LZ4 -> readAll(new Lz4HadoopStreams().createInputStream(packed), size);
          case LZ4_RAW -> {
            byte[] out = new byte[size];
            int count = new Lz4Decompressor().decompress(page, 0, page.length, out, 0, size);
            yield count == size ? out : new byte[0];
          }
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

  @Override
  public BytesInput compress(BytesInput page) throws IOException {
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return page;
    }
    byte[] plain = new byte[Math.toIntExact(page.size())];
    page.writeAllTo(new Filler(plain));
    return switch (codec) {
      case SNAPPY -> BytesInput.from(Snappy.compress(plain));
      case ZSTD -> BytesInput.from(Zstd.compress(plain));
      case GZIP -> {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed, BUFFER)) {
          out.write(plain);
        }
        yield BytesInput.from(packed);
      }
      case LZ4_RAW -> {
        Lz4Compressor lz4 = new Lz4Compressor();
        byte[] packed = new byte[lz4.maxCompressedLength(plain.length)];
        yield BytesInput.from(
            packed, 0, lz4.compress(plain, 0, plain.length, packed, 0, packed.length));
      }
      case UNCOMPRESSED, LZO, BROTLI, LZ4 ->
          throw new IllegalStateException("Not written: " + codec);
    };
  }

  @Override
  public CompressionCodecName getCodecName() {
    return codec;
  }

  @Override
  public void release() {}

  private static byte[] readAll(InputStream stream, int size) throws IOException {
    try (stream) {
      byte[] plain = new byte[size];
      // Reading past the end makes the stream verify its checksum.
      return stream.readNBytes(plain, 0, size) == size && stream.read() < 0 ? plain : new byte[0];
    }
  }

  /** Writes directly into an array of exactly the right size, which avoids a copy. */
  private static final class Filler extends ByteArrayOutputStream {
    Filler(byte[] array) {
      buf = array;
    }
  }
}
