package io.rowferry.connectors.file.text;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Decompresses all members of a gzip file. The JDK's stream may silently stop after any member. */
final class Gzip extends InputStream {
  private final InputStream stored;
  private @Nullable InputStream inflated;

  /**
   * Rethrows storage failures as unchecked exceptions, so that they are not mistaken for a damaged
   * file.
   */
  Gzip(InputStream stored) {
    this.stored =
        new BufferedInputStream(
            new FilterInputStream(stored) {
              @Override
              public int read(byte[] into, int offset, int length) {
                try {
                  return in.read(into, offset, length);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              }
            },
            1 << 16);
  }

  static boolean isIn(StoredFile file) {
    return file.name().toLowerCase(Locale.ROOT).endsWith(".gz");
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    try {
      if (inflated == null) {
        inflated =
            GzipCompressorInputStream.builder()
                .setInputStream(stored)
                .setDecompressConcatenated(true)
                .get();
      }
      return inflated.read(into, offset, length);
    } catch (IOException e) {
      throw StoreException.permanent(
          "The file is damaged, or is not gzip: "
              + requireNonNullElse(e.getMessage(), "it ends too early."));
    }
  }

  @Override
  public void close() throws IOException {
    (inflated == null ? stored : inflated).close();
  }
}
