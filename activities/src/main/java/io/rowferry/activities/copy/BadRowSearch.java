package io.rowferry.activities.copy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import java.util.function.ObjIntConsumer;

/**
 * Finds the rows that a sink refuses, and writes all the others. A refused range of rows is undone
 * and split in half, until each bad row stands alone.
 *
 * @param badRows is given each refusal and the index of its row
 */
public record BadRowSearch(
    SinkSession sink, RangeWriter writer, ObjIntConsumer<StoreException> badRows) {

  /** Writes the rows from index {@code first} up to, but not including, {@code end}. */
  public interface RangeWriter {
    void write(int first, int end);
  }

  /** Returns how many rows of the range the sink took. */
  @CanIgnoreReturnValue
  public int write(int first, int end) {
    try {
      if (first < end) {
        Savepoints.ifSupported(sink, () -> writer.write(first, end));
      }
      return end - first;
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.BAD_ROW) {
        throw e;
      }
      if (end - first == 1) {
        badRows.accept(e, first);
        return 0;
      }
      int middle = (first + end) / 2;
      return write(first, middle) + write(middle, end);
    }
  }
}
