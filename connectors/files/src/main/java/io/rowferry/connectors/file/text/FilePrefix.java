package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.file.StoredFile;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * The decoded start of a text file.
 *
 * @param text complete lines, unless the first line is too long to be a header
 * @param whole whether the text is the entire file
 * @param bomLength the length of the byte-order mark
 */
public record FilePrefix(String text, boolean whole, Charset charset, int bomLength) {
  /** A typical compression ratio for text. */
  private static final int GZIP_RATIO = 4;

  public long estimateLines(StoredFile file) {
    long lines = text.lines().count();
    long bytes = file.size() * (Gzip.isIn(file) ? GZIP_RATIO : 1);
    return whole ? lines : Math.max(lines, bytes * lines / text.getBytes(charset).length);
  }

  /**
   * Whether the file can be split by scanning its bytes. That requires an encoding in which every
   * ASCII byte is that character.
   */
  boolean isSplittable() {
    String ascii = "\r\n\"\\,a";
    return charset.equals(UTF_8)
        || (charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && Arrays.equals(ascii.getBytes(charset), ascii.getBytes(US_ASCII)));
  }
}
