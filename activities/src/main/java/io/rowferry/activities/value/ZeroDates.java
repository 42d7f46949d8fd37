package io.rowferry.activities.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;

/** Gives a migration's old database a zero date for each NULL that may have been made from one. */
public final class ZeroDates {
  private ZeroDates() {}

  /** Whether the column takes zero dates, and no NULL. */
  public static boolean areRestoredIn(Column column) {
    return !column.nullable() && column.type().has(Trait.ZERO_DATES);
  }

  /** Replaces the NULLs in one column of the batch. */
  public static void restore(RowBatch batch, int index, Column column) {
    String zero = column.type().kind() == Kind.DATE ? "0000-00-00" : "0000-00-00 00:00:00";
    for (int row = 0; row < batch.rows(); row++) {
      if (batch.isNull(row, index)) {
        batch.set(row, index, zero.getBytes(US_ASCII));
      }
    }
  }
}
