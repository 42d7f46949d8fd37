package io.rowferry.connectors.change;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Makes of a log's cells the rows that reading a selection from the source would give. */
public interface RowDecoder {
  RowStream decode(List<byte[][]> rows);

  /** A column that the row has and the selection lacks, where rows have no fixed shape. */
  default Optional<String> unknownColumn(byte[][] row) {
    return Optional.empty();
  }

  /** For a log with one cell to a column. A spelling is never given NULL. */
  static RowDecoder ofCells(
      TableLayout shape, Selection selection, Function<Column, UnaryOperator<byte[]>> spelling) {
    List<Column> columns = selection.columns();
    int[] places = columns.stream().mapToInt(column -> place(shape, column)).toArray();
    List<UnaryOperator<byte[]>> spellings = columns.stream().map(spelling).toList();
    return rows -> {
      RowBatch batch = new RowBatch(places.length, rows.size());
      batch.reserve(rows.size() * places.length * Long.BYTES);
      for (byte[][] row : rows) {
        for (int i = 0; i < places.length; i++) {
          byte[] cell = row[places[i]];
          batch.add(cell == null ? null : spellings.get(i).apply(cell));
        }
      }
      return RowStream.of(batch);
    };
  }

  private static int place(TableLayout shape, Column column) {
    int place = shape.columns().indexOf(column.name());
    if (place < 0) {
      throw StoreException.permanent(
          "The source's log leaves out column "
              + column.name()
              + " of "
              + shape.table()
              + ". Make it a generated column in the replica, too.");
    }
    return place;
  }
}
