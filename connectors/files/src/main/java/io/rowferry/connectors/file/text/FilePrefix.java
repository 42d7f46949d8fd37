package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.file.StoredFile;
import java.nio.charset.Charset;
import java.util.Arrays;

/**
 * How a file begins.
 *
 * @param text whole lines, unless the first is longer than any header
 * @param whole whether that is all of the file
 * @param mark the length of its byte-order mark
 */
public record FilePrefix(String text, boolean whole, Charset charset, int mark) {
  /** What text shrinks to, more or less. */
  private static final int GZIP_RATIO = 4;

  public long estimateLines(StoredFile file) {
    long lines = text.lines().count();
    long bytes = file.size() * (Gzip.isIn(file) ? GZIP_RATIO : 1);
    return whole ? lines : Math.max(lines, bytes * lines / text.getBytes(charset).length);
  }

  /** Whether a byte that looks like ASCII is that character, wherever a read begins. */
  boolean canBeCut() {
    String ascii = "\r\n\"\\,a";
    return charset.equals(UTF_8)
        || (charset.canEncode()
            && charset.newEncoder().maxBytesPerChar() == 1
            && Arrays.equals(ascii.getBytes(charset), ascii.getBytes(US_ASCII)));
  }
}
