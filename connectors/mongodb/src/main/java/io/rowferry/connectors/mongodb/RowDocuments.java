package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonType;
import org.bson.io.BasicOutputBuffer;

/** Converts rows to documents, which is the reverse of {@link DocumentRows}. Not thread-safe. */
final class RowDocuments {
  private final List<Column> columns;
  private final Set<String> columnNames;
  private final byte[][] names;
  private final BsonFieldWriter[] writers;
  private final boolean[] json;
  private final int rest;
  private final BitSet written = new BitSet();
  private final BasicOutputBuffer out = new BasicOutputBuffer();

  RowDocuments(List<Column> columns) {
    this.columns = columns;
    columnNames = Set.copyOf(Column.names(columns));
    names = columns.stream().map(column -> column.name().getBytes(UTF_8)).toArray(byte[][]::new);
    writers = columns.stream().map(BsonFieldWriter::of).toArray(BsonFieldWriter[]::new);
    json = new boolean[names.length];
    for (int column = 0; column < json.length; column++) {
      json[column] = FieldType.of(columns.get(column)).isJson();
    }
    rest = columns.indexOf(Column.REST);
  }

  /** The result is valid only until the next call. */
  BsonCursor document(RowBatch batch, int row) {
    out.truncateToPosition(0);
    out.writeInt32(0);
    written.clear();
    if (rest >= 0) {
      writeInOriginalOrder(batch, row);
    }
    for (int column = written.nextClearBit(0);
        column < names.length;
        column = written.nextClearBit(column + 1)) {
      if (rest < 0 || !batch.isNull(row, column)) {
        write(batch, row, column);
      }
    }
    BsonCursor.endDocument(out, 0);
    return new BsonCursor(out.getInternalBuffer(), 0);
  }

  private void writeInOriginalOrder(RowBatch batch, int row) {
    written.set(rest);
    int start = batch.start(row, rest);
    BsonCursor other = new BsonCursor(batch.data(), start);
    int values = Integer.BYTES + other.documentLength();
    ByteBuffer layout =
        ByteBuffer.wrap(batch.data(), start + values, batch.length(row, rest) - values)
            .order(ByteOrder.LITTLE_ENDIAN);
    while (layout.hasRemaining()) {
      int index = layout.getInt();
      if (index != FieldSelection.OTHER) {
        written.set(index);
        write(batch, row, index);
      } else if (other.next() && !columnNames.contains(other.name())) {
        out.writeBytes(other.data, other.start, other.end - other.start);
      } else {
        throw StoreException.badRow("the document would have this field twice", other.name());
      }
    }
  }

  private void write(RowBatch batch, int row, int column) {
    if (batch.isNull(row, column)) {
      // In a JSON column, null is a value, so SQL NULL is written as a missing field.
      if (rest >= 0 || !json[column]) {
        BsonCursor.begin(out, BsonType.NULL, names[column]);
      }
      return;
    }
    try {
      writers[column].write(
          out, names[column], batch.data(), batch.start(row, column), batch.length(row, column));
    } catch (StoreException e) {
      throw StoreException.badRow(e.reason(), columns.get(column).name());
    }
  }
}
