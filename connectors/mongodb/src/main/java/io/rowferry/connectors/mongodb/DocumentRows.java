package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.Arrays;
import java.util.List;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/** Reads documents into batches, each field by its name. */
final class DocumentRows implements RowStream {
  private final MongoQuery.Results documents;
  private final FieldSelection fields;
  private final RowBatch batch;
  private final @Nullable BsonFieldReader[] readers;
  private final VerbatimCells verbatim = new VerbatimCells();
  private final int rest;

  /** Where each column's field begins in the document; 0 if it has none. */
  private final int[] starts;

  private final BasicOutputBuffer others = new BasicOutputBuffer();
  private final BasicOutputBuffer layout = new BasicOutputBuffer();

  DocumentRows(MongoQuery.Results documents, Selection selection, int batchRows) {
    List<Column> columns = selection.columns();
    this.documents = documents;
    fields = new FieldSelection(selection);
    batch = new RowBatch(columns.size(), batchRows);
    readers =
        columns.stream()
            .map(column -> column.verbatim() ? null : new BsonFieldReader(FieldType.of(column)))
            .toArray(BsonFieldReader[]::new);
    rest = columns.indexOf(Column.REST);
    starts = new int[columns.size()];
  }

  @Override
  public @Nullable RowBatch next() {
    batch.clear();
    while (!batch.isFull()) {
      BsonCursor document = documents.next();
      if (document == null) {
        break;
      }
      locate(document);
      add(document);
    }
    return batch.rows() == 0 ? null : batch;
  }

  private void locate(BsonCursor field) {
    Arrays.fill(starts, 0);
    others.truncateToPosition(0);
    layout.truncateToPosition(0);
    // The count of bytes that begins the cell, and lets it be walked like a document.
    others.writeInt32(0);
    while (field.next()) {
      int place = fields.place(field);
      if (place >= 0 && starts[place] != 0) {
        place = fields.repeated(field);
      }
      if (place >= 0) {
        starts[place] = field.start;
      } else if (place == FieldSelection.OTHER) {
        others.writeBytes(field.data, field.start, field.end - field.start);
      }
      if (rest >= 0 && place != FieldSelection.SKIPPED) {
        layout.writeInt32(place);
      }
    }
  }

  private void add(BsonCursor field) {
    for (int column = 0; column < starts.length; column++) {
      if (column == rest) {
        others.writeInt32(0, others.getSize() - Integer.BYTES);
        others.writeBytes(layout.getInternalBuffer(), 0, layout.getSize());
        batch.add(others.getInternalBuffer(), 0, others.getSize());
      } else if (starts[column] == 0) {
        batch.addNull();
      } else {
        field.end = starts[column];
        field.next();
        BsonFieldReader reader = readers[column];
        if (reader == null) {
          verbatim.read(field, batch);
        } else {
          reader.read(field, batch);
        }
      }
    }
  }
}
