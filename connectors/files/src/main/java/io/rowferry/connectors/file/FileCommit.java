package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/**
 * Moves a joined file into place, or detects that an earlier attempt did so. Both methods return
 * false if the rows are certainly not in place, and the parts must be joined again.
 *
 * @param from the path of the joined file before the move
 */
record FileCommit(Storage storage, StagingFolder.Part joinedPart, String from, String to) {
  boolean replace(StorageErrors.Action beforeMove) throws IOException {
    if (storage.find(from).isEmpty()) {
      return storage.find(to).filter(present -> present.size() == joinedPart.size()).isPresent();
    }
    beforeMove.run();
    storage.move(from, to);
    return true;
  }

  /**
   * Publishes an append. The joined file starts with the rows of one version of the target, so it
   * may replace only that version.
   *
   * @param retry whether an earlier attempt may already have moved it
   */
  boolean extend(StorageErrors.Action beforeMove, boolean retry) throws IOException {
    Optional<StoredFile> unmoved = storage.find(from);
    Optional<StoredFile> present = storage.find(to);
    String version =
        present.filter(file -> file.size() > 0).map(StoredFile::sizeAndVersion).orElse("");
    boolean unchanged = version.equals(joinedPart.base());
    if (unmoved.isEmpty()) {
      // Only a move removes the joined file, so the rows were added, even if another writer has
      // changed the target since.
      return joinedPart.rows() == 0 ? present.isPresent() : !unchanged && !version.isEmpty();
    }
    if (unchanged) {
      beforeMove.run();
      // If a response is lost, the S3 client repeats the request and collides with its own object.
      return storage.moveIfUnchanged(from, to, present) || isInPlace(unmoved.get());
    }
    if (!retry || version.isEmpty() || joinedPart.rows() == 0) {
      return false;
    }
    if (isInPlace(unmoved.get())) {
      return true;
    }
    throw StoreException.permanent(
        ("The run stopped while it added %d row(s) to %s, and another writer has changed that file"
                + " since. Look for the rows in the file. If they are there, run rowferry cleanup,"
                + " since a new run would add them twice. If not, copy this table again, without"
                + " --resume.")
            .formatted(joinedPart.rows(), to));
  }

  /**
   * Whether the target starts with the joined file's bytes. Another writer may have added rows
   * after them.
   */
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
