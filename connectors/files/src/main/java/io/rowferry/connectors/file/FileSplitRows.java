package io.rowferry.connectors.file;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of some pieces, one after another, with one file open at a time. */
final class FileSplitRows implements RowStream {
  private final Storage storage;
  private final List<FileSplit> pieces;
  private final Opener opener;
  private int current;
  private long skipped;
  private @Nullable Open open;

  interface Opener {
    FileFormat.Rows open(StoredFile file, String chunk) throws IOException;
  }

  private record Open(StoredFile file, FileFormat.Rows rows) {}

  FileSplitRows(Storage storage, List<FileSplit> pieces, Opener opener) {
    this.storage = storage;
    this.pieces = pieces;
    this.opener = opener;
  }

  @Override
  public @Nullable RowBatch next() {
    for (; current < pieces.size(); current++) {
      FileSplit piece = pieces.get(current);
      if (open == null) {
        StoredFile file = piece.file(storage);
        open = new Open(file, StorageErrors.on(file, () -> opener.open(file, piece.chunk())));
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
      piece.file(storage);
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
