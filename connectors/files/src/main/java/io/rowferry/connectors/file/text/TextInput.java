package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.StoredFile;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * Decodes text files. The byte-order mark decides the encoding, then the job's parameter, and the
 * default is UTF-8.
 */
public final class TextInput {
  public static final String ENCODING = "format.encoding";

  /**
   * Replaces undecodable bytes. Valid text never contains this lone surrogate, so they can be
   * reported later with their line.
   */
  public static final String UNDECODED = "\udc00";

  private static final int PREFIX_LINES = 200;
  private static final int MAX_PREFIX_CHARS = 1 << 20;

  private final Charset charset;

  public TextInput(FileParameters parameters) {
    charset = charset(parameters);
  }

  static Charset charset(FileParameters parameters) {
    try {
      return parameters.text(ENCODING).map(name -> Charset.forName(name.strip())).orElse(UTF_8);
    } catch (IllegalArgumentException unknown) {
      throw parameters.invalid(ENCODING, "an encoding such as UTF-8, windows-1252 or UTF-16");
    }
  }

  public static StoreException undecodable(String place, Charset charset) {
    return StoreException.permanent(
        "%s is not %s text. Give the file's encoding in the parameter %s, such as windows-1252."
            .formatted(place, charset.name(), ENCODING));
  }

  public static StoreException blank() {
    return StoreException.permanent(
        "The file is empty, so its columns are unknown. Create the sink's table first, or leave the file out with --source-exclude.");
  }

  /** Whether the file has nothing but spaces and line breaks. */
  public boolean isBlank(StoredFile file) throws IOException {
    FilePrefix head = head(file);
    if (head.whole() || !head.text().isBlank()) {
      return head.text().isBlank();
    }
    try (BufferedReader text = new BufferedReader(open(file, head, ByteRange.whole(file)))) {
      return text.lines().allMatch(String::isBlank);
    }
  }

  public FilePrefix head(StoredFile file) throws IOException {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes(file, Gzip.isIn(file), 0, file.size()))
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get()) {
      ByteOrderMark mark = in.getBOM();
      Charset actual = mark == null ? charset : Charset.forName(mark.getCharsetName());
      Reader reader = decoding(in, actual);
      StringBuilder text = new StringBuilder();
      char[] block = new char[8192];
      int count = 0;
      for (int lines = 0;
          count >= 0 && lines < PREFIX_LINES && text.length() < MAX_PREFIX_CHARS; ) {
        count = reader.read(block);
        for (int i = 0; i < count; i++) {
          text.append(block[i]);
          lines += block[i] == '\n' ? 1 : 0;
        }
      }
      int lastBreak = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"));
      if (count >= 0 && lastBreak >= 0) {
        text.setLength(lastBreak + 1);
      }
      return new FilePrefix(text.toString(), count < 0, actual, mark == null ? 0 : mark.length());
    }
  }

  public static Reader open(StoredFile file, FilePrefix head, ByteRange range) throws IOException {
    return decoding(openBytes(file, head, range), head.charset());
  }

  /** Opens the text without decoding it. It is decompressed, and has no byte-order mark. */
  public static InputStream openBytes(StoredFile file, FilePrefix head, ByteRange range)
      throws IOException {
    if (!Gzip.isIn(file)) {
      return bytes(file, false, Math.max(range.start(), head.bomLength()), range.end());
    }
    InputStream in = bytes(file, true, 0, file.size());
    in.skipNBytes(head.bomLength());
    return in;
  }

  static InputStream bytes(StoredFile file, boolean gzip, long start, long end) throws IOException {
    if (start >= end) {
      return InputStream.nullInputStream();
    }
    InputStream in = file.read(start, end);
    return gzip ? new Gzip(in) : new BufferedInputStream(in, 1 << 16);
  }

  /** Replaces invalid bytes with {@link #UNDECODED}. */
  public static Reader decoding(InputStream in, Charset charset) {
    return new InputStreamReader(
        in,
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(UNDECODED));
  }
}
