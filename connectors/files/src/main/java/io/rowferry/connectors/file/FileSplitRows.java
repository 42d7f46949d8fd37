package io.rowferry.connectors.file;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the rows of several splits in order, with one file open at a time. */
final class FileSplitRows implements RowStream {
  private final Storage storage;
  private final List<FileSplit> splits;
  private final Opener opener;
  private int current;
  private long skipped;
  private @Nullable Open open;

  interface Opener {
    FileFormat.Rows open(StoredFile file, String chunk) throws IOException;
  }

  private record Open(StoredFile file, FileFormat.Rows rows) {}

  FileSplitRows(Storage storage, List<FileSplit> splits, Opener opener) {
    this.storage = storage;
    this.splits = splits;
    this.opener = opener;
  }

  @Override
  public @Nullable RowBatch next() {
    for (; current < splits.size(); current++) {
      FileSplit split = splits.get(current);
      if (open == null) {
        StoredFile file = split.file(storage);
        open = new Open(file, StorageErrors.on(file, () -> opener.open(file, split.chunk())));
      }
      FileFormat.Rows rows = open.rows();
      Optional<RowBatch> batch =
          StorageErrors.on(open.file(), () -> Optional.ofNullable(rows.next()));
      if (batch.isPresent()) {
        return batch.get();
      }
      skipped += rows.skipped();
      close();
      // Throws if the file was written to while it was read.
      split.file(storage);
    }
    return null;
  }

  @Override
  public long skipped() {
    return skipped;
  }

  void close() {
    if (open != null) {
      FileFormat.Rows rows = open.rows();
      open = null;
      StorageErrors.run(storage, rows::close);
    }
  }
}
