package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import java.util.function.BiFunction;

/** Reads by binary COPY. */
record PostgresWire(BiFunction<Selection, String, CopyMessages> copy)
    implements SourceSession.WireReader {
  /**
   * The signature, the flags and the length of an empty extension. They come with the first
   * message.
   */
  private static final int HEADER = 19;

  private static final int TRAILER = 2;

  @Override
  public WireStream read(Selection selection, String chunk) {
    return new CopyBinaryRows(copy.apply(selection, chunk));
  }

  @Override
  public void eachRow(Selection selection, String chunk, SourceSession.WireRows rows) {
    CopyMessages messages = copy.apply(selection, chunk);
    int start = HEADER;
    for (byte[] message = messages.next(); message != null; message = messages.next()) {
      if (message.length - start > TRAILER) {
        rows.accept(message, start, message.length - start);
      }
      start = 0;
    }
  }
}
