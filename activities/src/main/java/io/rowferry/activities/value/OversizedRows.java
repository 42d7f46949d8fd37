package io.rowferry.activities.value;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.batch.ValueTooLargeError;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Names the row that is too large for the heap, while one chunk is copied. */
public final class OversizedRows {
  private static final int MAX_KEY_BYTES = 200;

  /** A smaller batch is unlikely to be what filled the heap. */
  private static final int LARGE_BATCH_BYTES = 4 << 20;

  private final RowMapping mapping;
  private @Nullable RowBatch current;

  public OversizedRows(RowMapping mapping) {
    this.mapping = mapping;
  }

  /** Runs the copy, and explains a lack of memory where one row is its cause. */
  public long explaining(RowStream rows, ToLongFunction<RowStream> copy) {
    try {
      return copy.applyAsLong(
          () -> {
            // While the next batch is read, the last one is not to blame.
            current = null;
            current = rows.next();
            return current;
          });
    } catch (ValueTooLargeError e) {
      throw refusal(e.batch(), e.batch().rows(), e.column(), e.bytes());
    } catch (OutOfMemoryError e) {
      RowBatch batch = current;
      if (batch == null || batch.sizeInBytes() < LARGE_BATCH_BYTES || batch.rows() == 0) {
        throw StoreException.permanent(
            "Out of memory: the rows in flight need a larger heap than "
                + heap()
                + " or fewer jobs.");
      }
      // A batch ends with the row that fills it.
      int row = batch.rows() - 1;
      throw refusal(
          batch,
          row,
          batch.columns(),
          IntStream.range(0, batch.columns())
              .mapToLong(column -> Math.max(0, batch.length(row, column)))
              .sum());
    }
  }

  /** Only the row's first {@code cells} cells have been read. */
  private StoreException refusal(RowBatch batch, int row, int cells, long bytes) {
    List<String> names = mapping.targetNames();
    StringJoiner key = new StringJoiner(", ", "row ", "").setEmptyValue("a row");
    for (String name : mapping.key().isEmpty() ? names.subList(0, 1) : mapping.key()) {
      int column = names.indexOf(name);
      // The cell may not have been masked yet.
      if (column < cells
          && mapping.keepsValues(column)
          && batch.length(row, column) <= MAX_KEY_BYTES) {
        key.add(
            name + "=" + TypedCells.text(batch, row, column, mapping.targets().get(column).type()));
      }
    }
    return StoreException.permanent(
        "Out of memory: %s%s has at least %d MB. A row is in memory several times, and so needs a larger heap than %s."
            .formatted(
                key,
                batch.origin(row).map(origin -> " (" + origin + ")").orElse(""),
                bytes >> 20,
                heap()));
  }

  private static String heap() {
    long megabytes = Runtime.getRuntime().maxMemory() >> 20;
    return "%d MB (JAVA_OPTS=-Xmx%dg)".formatted(megabytes, megabytes / 256 + 1);
  }
}
