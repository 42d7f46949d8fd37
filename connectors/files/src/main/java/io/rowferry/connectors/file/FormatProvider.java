package io.rowferry.connectors.file;

import java.util.List;
import java.util.Map;

/**
 * Makes one kind of {@link FileFormat}. It has a line in this interface's service file, and making
 * it loads no library.
 */
public interface FormatProvider {
  /**
   * What a job may call the format, in lower case. These are its extensions too; new files get the
   * first.
   */
  List<String> names();

  /** Whether the format has a parameter of this name. One that no format has is refused. */
  boolean takes(String parameter);

  /** Whether its files may be compressed as a whole, with a name that ends in {@code .gz}. */
  default boolean takesGzip() {
    return false;
  }

  /**
   * Refuses a wrong value of a parameter that it takes, and ignores the other parameters.
   *
   * @param extension the one of {@link #names} by which it was chosen
   * @param gzip whether the files that it writes are compressed as a whole
   */
  FileFormat open(Map<String, String> parameters, String extension, boolean gzip);
}
