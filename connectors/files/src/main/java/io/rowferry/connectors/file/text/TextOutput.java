package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.Storage;
import io.rowferry.connectors.file.StoredFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes part files so that concatenating their bytes gives one valid file. That also works with
 * gzip.
 */
public final class TextOutput {
  public static final String BYTE_ORDER_MARK = "format.byteOrderMark";

  private final Charset charset;
  private final boolean writesBom;
  private final boolean gzip;

  /** Formats a batch as UTF-8. The result is valid until the next call. */
  public interface Lines {
    ByteBuffer of(RowBatch batch) throws IOException;
  }

  public TextOutput(FileParameters parameters, boolean gzip) {
    Charset named = TextInput.charset(parameters);
    // The UTF-16 and UTF-32 encoders would start every part with a byte-order mark.
    boolean eitherOrder = named.name().matches("UTF-(16|32)");
    this.charset = eitherOrder ? Charset.forName(named.name() + "LE") : named;
    this.writesBom = parameters.flag(BYTE_ORDER_MARK).orElse(false) || eitherOrder;
    this.gzip = gzip;
    if (writesBom && !charset.name().startsWith("UTF-")) {
      throw parameters.invalid(
          BYTE_ORDER_MARK, "false in " + charset.name() + ", which has no byte-order mark");
    }
  }

  /** Throws if the file's encoding differs from that of the rows to be appended. */
  public void checkAppendable(FilePrefix head) {
    if (!head.charset().equals(charset)) {
      throw StoreException.permanent(
          "The file is in %s; to add rows to it, give that as the parameter %s."
              .formatted(head.charset().name(), TextInput.ENCODING));
    }
  }

  public long write(OutputStream part, RowStream rows, Lines lines) throws IOException {
    long written = 0;
    try (OutputStream out = compressing(part)) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        ByteBuffer text = lines.of(batch);
        ByteBuffer bytes = charset.equals(UTF_8) ? text : encode(UTF_8.decode(text).toString());
        out.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
        written += batch.rows();
      }
    }
    return written;
  }

  public Reader read(StoredFile part) throws IOException {
    return new InputStreamReader(TextInput.bytes(part, gzip, 0, part.size()), charset);
  }

  /** As {@link FileFormat#join}. Only a new file gets the header. */
  public String join(
      @Nullable StoredFile existing,
      List<StoredFile> parts,
      String header,
      String lineEnd,
      String path)
      throws IOException {
    Storage storage = parts.get(0).storage();
    List<StoredFile> inputs = new ArrayList<>();
    byte[] lead =
        existing == null ? lead(header) : stored(endsInMidLine(existing, lineEnd) ? lineEnd : "");
    if (existing != null) {
      inputs.add(existing);
    }
    if (lead.length > 0) {
      String leadPath = path + "-lead";
      storage.write(leadPath, out -> out.write(lead));
      inputs.add(storage.find(leadPath).orElseThrow(() -> new NoSuchFileException(leadPath)));
    }
    inputs.addAll(parts);
    if (inputs.size() == 1) {
      return inputs.get(0).path();
    }
    storage.concatenate(path, inputs);
    return path;
  }

  /** As {@link FileFormat#lead}. */
  public byte[] lead(String header) {
    return stored((writesBom ? "\ufeff" : "") + header);
  }

  private byte[] stored(String text) {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    if (!text.isEmpty()) {
      ByteBuffer bytes = encode(text);
      try (OutputStream out = compressing(stored)) {
        out.write(bytes.array(), bytes.arrayOffset(), bytes.limit());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return stored.toByteArray();
  }

  private boolean endsInMidLine(StoredFile file, String lineEnd) throws IOException {
    int width = "\n".getBytes(charset).length;
    byte[] last = new byte[0];
    try (InputStream in =
        TextInput.bytes(file, gzip, gzip ? 0 : Math.max(0, file.size() - width), file.size())) {
      for (byte[] block = in.readNBytes(1 << 16);
          block.length > 0;
          block = in.readNBytes(1 << 16)) {
        last = Arrays.copyOfRange(block, Math.max(0, block.length - width), block.length);
      }
    }
    return !("\r\n" + lineEnd).contains(new String(last, charset));
  }

  private OutputStream compressing(OutputStream out) throws IOException {
    return gzip ? new GZIPOutputStream(out, 1 << 16) : out;
  }

  private ByteBuffer encode(String text) {
    CharBuffer chars = CharBuffer.wrap(text);
    try {
      return charset.newEncoder().encode(chars);
    } catch (CharacterCodingException e) {
      int point = text.codePointAt(chars.position());
      throw StoreException.permanent(
          "A value holds %s (U+%04X), which %s lacks; give another %s."
              .formatted(Character.toString(point), point, charset.name(), TextInput.ENCODING));
    }
  }
}
