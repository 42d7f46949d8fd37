package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.source.Selection;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/** Streams documents as the server sent them, without the fields that the job leaves out. */
final class WireDocuments implements WireStream {
  private static final int MAX_BATCH_BYTES = 128 * 1024;

  private final MongoQuery.Results documents;
  private final FieldSelection fields;
  private final boolean keepsAll;
  private final BasicOutputBuffer out = new BasicOutputBuffer();
  private long rows;

  WireDocuments(MongoQuery.Results documents, Selection selection) {
    this.documents = documents;
    fields = new FieldSelection(selection);
    keepsAll = fields.keepsAll();
  }

  @Override
  public @Nullable ByteBuffer next() {
    out.truncateToPosition(0);
    while (out.getSize() < MAX_BATCH_BYTES) {
      BsonCursor document = documents.next();
      if (document == null) {
        break;
      }
      add(document);
      rows++;
    }
    return out.getSize() == 0 ? null : ByteBuffer.wrap(out.getInternalBuffer(), 0, out.getSize());
  }

  @Override
  public long rows() {
    return rows;
  }

  /** Splits such a stream into its documents. */
  static void forEach(WireStream stream, Consumer<BsonCursor> work) {
    for (ByteBuffer bytes = stream.next(); bytes != null; bytes = stream.next()) {
      for (int at = 0; at < bytes.limit(); ) {
        @SuppressWarnings("ByteBufferBackingArray") // A stream's bytes begin at its array's start.
        BsonCursor document = new BsonCursor(bytes.array(), at);
        at += document.documentLength();
        work.accept(document);
      }
    }
  }

  private void add(BsonCursor field) {
    if (keepsAll) {
      out.writeBytes(field.data, field.origin, field.documentLength());
      return;
    }
    int origin = out.getSize();
    out.writeInt32(0);
    while (field.next()) {
      if (fields.columnIndex(field) != FieldSelection.SKIPPED) {
        out.writeBytes(field.data, field.start, field.end - field.start);
      }
    }
    BsonCursor.endDocument(out, origin);
  }
}
