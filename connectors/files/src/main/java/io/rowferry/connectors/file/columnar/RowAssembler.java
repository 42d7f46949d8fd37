package io.rowferry.connectors.file.columnar;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds rows from a file's columns. A column that is selected twice is decoded only once. */
public final class RowAssembler {
  private final List<String> names;
  private final Cells[] columns;

  /** Supplies a column's values in order. */
  public interface Cells {
    /** Adds one cell. Each format decides what the row number is relative to. */
    void add(RowBatch batch, int row) throws IOException;
  }

  /** {@code decoders} gives null for a column that the file lacks. */
  public RowAssembler(List<String> names, Function<String, @Nullable Cells> decoders) {
    this.names = names;
    columns = new Cells[names.size()];
    for (int column = 0; column < columns.length; column++) {
      int first = names.indexOf(names.get(column));
      Cells cells = first < column ? copyOf(first) : decoders.apply(names.get(column));
      columns[column] = cells == null ? (batch, row) -> batch.addNull() : cells;
    }
  }

  public void add(RowBatch batch, int row) throws IOException {
    int column = 0;
    try {
      for (; column < columns.length; column++) {
        columns[column].add(batch, row);
      }
    } catch (StoreException e) {
      throw e.at("column " + names.get(column));
    }
  }

  private static Cells copyOf(int column) {
    return (batch, row) -> batch.add(batch.cell(batch.rows(), column));
  }
}
