package io.rowferry.workflows.secret;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** The folder in which Rowferry keeps its state. */
public record DataDirectory(Path path) {

  public static DataDirectory of(Map<String, String> environment) {
    String configured = environment.get("ROWFERRY_DATA_DIR");
    return new DataDirectory(
        configured == null || configured.isBlank()
            ? Path.of(System.getProperty("user.home"), ".rowferry")
            : Path.of(configured).toAbsolutePath());
  }

  /**
   * Writes a file that only its owner can read, unless it exists. If several processes race, one
   * wins, and none sees a partly written file.
   *
   * @return whether this call made the file
   */
  public boolean createOnce(String name, String content) throws IOException {
    Files.createDirectories(path);
    // A temporary file is created owner-only, and a link, unlike a move, never replaces its target.
    Path draft = Files.createTempFile(path, name, ".draft");
    try {
      Files.writeString(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.createLink(path.resolve(name), draft);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
