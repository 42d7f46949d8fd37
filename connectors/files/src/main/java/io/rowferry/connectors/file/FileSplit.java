package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ChunkPlan;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;

/** A range of one version of a file. A table's chunk is a list of splits, encoded one to a line. */
record FileSplit(String path, String version, String chunk) {
  /** Returns a split for the whole file in its current version. */
  static FileSplit of(StoredFile file) {
    return new FileSplit(file.path(), versionOf(file), ChunkPlan.EVERYTHING);
  }

  FileSplit withChunk(String part) {
    return new FileSplit(path, version, part);
  }

  static List<FileSplit> parse(String lines) {
    return lines
        .lines()
        .map(line -> line.split(" ", 3))
        .map(
            words ->
                new FileSplit(
                    URLDecoder.decode(words[0], UTF_8),
                    URLDecoder.decode(words[1], UTF_8),
                    words[2]))
        .toList();
  }

  String line() {
    return URLEncoder.encode(path, UTF_8) + " " + URLEncoder.encode(version, UTF_8) + " " + chunk;
  }

  /**
   * Throws if the file has changed, because the split's bounds would then select different rows.
   */
  StoredFile file(Storage storage) {
    return StorageErrors.call(storage, () -> storage.find(path))
        // A plan that was stored by version 0.1 has no change marker.
        .filter(file -> file.sizeAndVersion().equals(version) || versionOf(file).equals(version))
        .orElseThrow(
            () ->
                StoreException.permanent(
                    path
                        + " has changed since the run was planned. Run the job again, without --resume."));
  }

  private static String versionOf(StoredFile file) {
    String mark = StorageErrors.on(file, () -> file.storage().changeMarker(file.path()));
    return file.sizeAndVersion() + (mark.isEmpty() ? "" : " " + mark);
  }
}
