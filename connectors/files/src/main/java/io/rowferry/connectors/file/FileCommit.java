package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/**
 * Moves a joined file into place, or finds that an earlier attempt did. Each method gives false if
 * the rows are certainly not in place, and the parts must be joined again.
 *
 * @param from where the joined file lies until it has been moved
 */
record FileCommit(Storage storage, StagingFolder.Part whole, String from, String to) {
  boolean replace(StorageErrors.Deed beforeMove) throws IOException {
    if (storage.find(from).isEmpty()) {
      return storage.find(to).filter(present -> present.size() == whole.size()).isPresent();
    }
    beforeMove.run();
    storage.move(from, to);
    return true;
  }

  /**
   * The joined file begins with the rows of the present one, so it may replace only that version.
   *
   * @param repeat whether an earlier attempt may have written it
   */
  boolean extend(StorageErrors.Deed beforeMove, boolean repeat) throws IOException {
    Optional<StoredFile> waiting = storage.find(from);
    Optional<StoredFile> present = storage.find(to);
    String version =
        present.filter(file -> file.size() > 0).map(StoredFile::sizeAndVersion).orElse("");
    boolean unchanged = version.equals(whole.base());
    if (waiting.isEmpty()) {
      // Only a move takes it away, whatever other writers have done to the file since.
      return whole.rows() == 0 ? present.isPresent() : !unchanged && !version.isEmpty();
    }
    if (unchanged) {
      beforeMove.run();
      // S3's client repeats a request whose answer is lost, and then meets its own object.
      return storage.moveIfUnchanged(from, to, present) || isInPlace(waiting.get());
    }
    if (!repeat || version.isEmpty() || whole.rows() == 0) {
      return false;
    }
    if (isInPlace(waiting.get())) {
      return true;
    }
    throw StoreException.permanent(
        ("The run stopped while it added %d row(s) to %s, and another writer has changed that file"
                + " since. Look for the rows in the file. If they are there, run rowferry cleanup,"
                + " since a new run would add them twice. If not, copy this table again, without"
                + " --resume.")
            .formatted(whole.rows(), to));
  }

  /** Also true if another writer has added rows after it. */
  private boolean isInPlace(StoredFile joined) throws IOException {
    Optional<StoredFile> present = storage.find(to).filter(file -> file.size() >= joined.size());
    if (present.isEmpty()) {
      return false;
    }
    try (InputStream ours = joined.read(0, joined.size());
        InputStream theirs = present.get().read(0, joined.size())) {
      return IOUtils.contentEquals(ours, theirs);
    }
  }
}
