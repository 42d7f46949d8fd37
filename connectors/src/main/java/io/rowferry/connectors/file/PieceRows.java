package io.rowferry.connectors.file;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of some pieces, one after another, with one file open at a time. */
final class PieceRows implements RowStream {
  private final Storage storage;
  private final List<Piece> pieces;
  private final Opener opener;
  private int current;
  private long skipped;
  private @Nullable Open open;

  interface Opener {
    Format.Rows open(StoredFile file, String chunk) throws IOException;
  }

  private record Open(StoredFile file, Format.Rows rows) {}

  PieceRows(Storage storage, List<Piece> pieces, Opener opener) {
    this.storage = storage;
    this.pieces = pieces;
    this.opener = opener;
  }

  @Override
  public @Nullable RowBatch next() {
    for (; current < pieces.size(); current++) {
      Piece piece = pieces.get(current);
      if (open == null) {
        StoredFile file = piece.file(storage);
        open = new Open(file, Io.on(file, () -> opener.open(file, piece.chunk())));
      }
      Format.Rows rows = open.rows();
      Optional<RowBatch> batch = Io.on(open.file(), () -> Optional.ofNullable(rows.next()));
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
      Format.Rows rows = open.rows();
      open = null;
      Io.run(storage, rows::close);
    }
  }
}
