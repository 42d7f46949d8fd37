package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.Arrays;
import java.util.List;
import org.bson.io.BasicOutputBuffer;
import org.jspecify.annotations.Nullable;

/** Reads documents into row batches, matching fields to columns by name. */
final class DocumentRows implements RowStream {
  private final MongoQuery.Results documents;
  private final FieldSelection fields;
  private final RowBatch batch;
  private final @Nullable BsonFieldReader[] readers;
  private final VerbatimCells verbatim = new VerbatimCells();
  private final int rest;

  /** The offset of each column's field in the current document, or 0 if the field is missing. */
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
    // Reserve the byte count that starts the cell. It lets a BsonCursor read the cell as a
    // document.
    others.writeInt32(0);
    while (field.next()) {
      int index = fields.columnIndex(field);
      if (index >= 0 && starts[index] != 0) {
        index = fields.repeated(field);
      }
      if (index >= 0) {
        starts[index] = field.start;
      } else if (index == FieldSelection.OTHER) {
        others.writeBytes(field.data, field.start, field.end - field.start);
      }
      if (rest >= 0 && index != FieldSelection.SKIPPED) {
        layout.writeInt32(index);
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
