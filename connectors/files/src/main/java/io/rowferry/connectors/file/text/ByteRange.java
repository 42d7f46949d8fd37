package io.rowferry.connectors.file.text;

import io.rowferry.connectors.file.StoredFile;
import java.util.stream.Stream;

/**
 * A range of a file's bytes that holds whole records.
 *
 * @param line the number of its first line
 */
public record ByteRange(long start, long end, long line) {
  public static ByteRange whole(StoredFile file) {
    return new ByteRange(0, file.size(), 1);
  }

  public static ByteRange of(StoredFile file, String chunk) {
    if (chunk.isEmpty()) {
      return whole(file);
    }
    long[] numbers = Stream.of(chunk.split(" ")).mapToLong(Long::parseLong).toArray();
    return new ByteRange(numbers[0], numbers[1], numbers[2]);
  }

  String chunk() {
    return start + " " + end + " " + line;
  }
}
