package io.rowferry.connectors.file.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.nio.CharBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The fields of one record as UTF-8. The buffer is reused for the next record. */
public final class RecordFields {
  private byte[] data = new byte[1024];
  private int[] starts = new int[16];
  private int[] ends = new int[16];
  private Form[] forms = new Form[16];
  private int used;
  private int count;
  private long line;

  /** How a field was written. */
  public enum Form {
    /** A missing field, or the file's text for NULL. */
    ABSENT,
    BARE,
    /** A quoted CSV field. The quotes imply nothing about its type. */
    QUOTED,
    /** A JSON string. */
    STRING,
    /** A JSON object or array. */
    NESTED,
    /** JSON's {@code null}. */
    JSON_NULL
  }

  /** Supplies a file's records. */
  public interface Source extends Closeable {
    /** Returns a record that is valid until the next call, or null at the end. */
    @Nullable RecordFields next() throws IOException;

    /** The number of empty rows skipped so far. */
    default long skipped() {
      return 0;
    }
  }

  public void begin(long firstLine) {
    line = firstLine;
    used = 0;
    count = 0;
  }

  /**
   * Begins a record whose fields stay in the parser's own array. They are given with {@link #add},
   * and an instance that is used in this way must not be used with {@link #set}.
   */
  public void beginIn(byte[] text, long firstLine) {
    begin(firstLine);
    data = text;
  }

  /** Adds a field that is valid UTF-8. */
  public void add(Form form, int from, int to) {
    if (count == forms.length) {
      grow(count);
    }
    forms[count] = form;
    starts[count] = from;
    ends[count++] = to;
  }

  /** Replaces each doubled quote in the quoted fields with a single one. */
  public void undouble(byte quote) {
    for (int index = 0; index < count; index++) {
      if (forms[index] == Form.QUOTED) {
        int end = starts[index];
        for (int at = end; at < ends[index]; end++) {
          data[end] = data[at];
          at += data[at] == quote ? 2 : 1;
        }
        ends[index] = end;
      }
    }
  }

  /**
   * Sets a field, and marks any skipped fields before it as absent. Returns false if the characters
   * are not valid Unicode.
   */
  public boolean set(int index, Form form, char[] chars, int from, int to) {
    if (index >= forms.length) {
      grow(index);
    }
    for (; count <= index; count++) {
      forms[count] = Form.ABSENT;
    }
    forms[index] = form;
    starts[index] = used;
    boolean valid = encode(chars, from, to);
    ends[index] = used;
    return valid;
  }

  public long line() {
    return line;
  }

  public int count() {
    return count;
  }

  /** Absent for any index that is out of range. */
  public Form form(int index) {
    return index >= 0 && index < count ? forms[index] : Form.ABSENT;
  }

  public String text(int index) {
    return form(index) == Form.ABSENT
        ? ""
        : new String(data, starts[index], ends[index] - starts[index], UTF_8);
  }

  byte[] data() {
    return data;
  }

  int start(int index) {
    return starts[index];
  }

  int end(int index) {
    return ends[index];
  }

  /** Allocates nothing for ASCII, and reserves only as much space as the text needs. */
  private boolean encode(char[] chars, int from, int to) {
    reserve(to - from);
    byte[] out = data;
    int shift = used - from;
    int all = 0;
    for (int i = from; i < to; i++) {
      all |= chars[i];
      out[i + shift] = (byte) chars[i];
    }
    if (all < 0x80) {
      used += to - from;
      return true;
    }
    byte[] bytes = new String(chars, from, to - from).getBytes(UTF_8);
    reserve(bytes.length);
    System.arraycopy(bytes, 0, data, used, bytes.length);
    used += bytes.length;
    return all < Character.MIN_SURROGATE
        || CharBuffer.wrap(chars, from, to - from)
            .codePoints()
            .noneMatch(point -> Character.getType(point) == Character.SURROGATE);
  }

  private void grow(int index) {
    starts = Arrays.copyOf(starts, 2 * index);
    ends = Arrays.copyOf(ends, 2 * index);
    forms = Arrays.copyOf(forms, 2 * index);
  }

  private void reserve(int length) {
    if (data.length - used < length) {
      data = Arrays.copyOf(data, Math.addExact(used, Math.max(length, used)));
    }
  }
}
