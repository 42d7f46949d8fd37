package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/**
 * Tells a damaged table from a read that has met the expiry of its snapshot. In both a file is
 * gone, but only the second is worth a retry.
 */
final class LostFiles {
  private static final String REPLACE =
      "or replace the table's rows with one run in complete mode or a reload of the stream's table";
  private static final String DROP = "roll the table back, or drop it and load it again";

  private LostFiles() {}

  /** The failure to throw after a data file or a delete file could not be opened. */
  static StoreException explain(IcebergTable table, ContentFile<?> file, StoreException failure) {
    boolean lost =
        failure.kind() == StoreException.Kind.TRANSIENT
            && table.io().find(file.location()).isEmpty()
            && current(table).filter(now -> needs(now, file.location())).isPresent();
    return lost
        ? damaged(table, file.location(), file.content() == FileContent.DATA ? REPLACE : DROP)
        : failure;
  }

  /** The failure to throw after a snapshot's files could not be listed. */
  static StoreException explain(IcebergTable table, long snapshotId, StoreException failure) {
    if (failure.kind() != StoreException.Kind.TRANSIENT) {
      return failure;
    }
    // The table is loaded after the search, so that an expiry in between cannot look like damage.
    return Optional.ofNullable(table.metadata().snapshot(snapshotId))
        .flatMap(snapshot -> missingManifest(table, snapshot))
        .filter(gone -> current(table).filter(now -> now.snapshotId() == snapshotId).isPresent())
        .map(gone -> damaged(table, gone, DROP))
        .orElse(failure);
  }

  private static Optional<IcebergTable> current(IcebergTable table) {
    return table.warehouse().find(table.name());
  }

  private static boolean needs(IcebergTable table, String location) {
    return TableFiles.of(table, table.snapshotId(), new DeleteFiles(() -> {}), () -> {})
        .files()
        .stream()
        .flatMap(file -> Stream.concat(Stream.of(file.data()), file.deleteFiles().stream()))
        .anyMatch(file -> file.location().equals(location));
  }

  private static Optional<String> missingManifest(IcebergTable table, Snapshot snapshot) {
    return Optional.ofNullable(snapshot.manifestListLocation())
        .filter(list -> table.io().find(list).isEmpty())
        .or(
            () ->
                IcebergErrors.call(() -> snapshot.allManifests(table.io())).stream()
                    .map(ManifestFile::path)
                    .filter(path -> table.io().find(path).isEmpty())
                    .findFirst());
  }

  private static StoreException damaged(IcebergTable table, String location, String remedies) {
    return StoreException.permanent(
        "%s is damaged: its current snapshot needs %s, which is gone. Restore that file, %s."
            .formatted(table.name(), location, remedies));
  }
}
