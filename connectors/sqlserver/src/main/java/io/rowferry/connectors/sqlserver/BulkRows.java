package io.rowferry.connectors.sqlserver;

import static java.util.stream.Collectors.toSet;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Supplies rows to bulk copy. On a failure the rows just end, so that the protocol stays intact,
 * and {@link #sent} reports the failure afterwards.
 */
@SuppressWarnings("serial") // The driver requires Serializable, but never serializes.
final class BulkRows implements ISQLServerBulkData {
  private final List<BulkField> fields;
  private final RowStream rows;
  private final @Nullable Object[] values;
  private @Nullable RowBatch batch;
  private int row;
  private long sent;
  private @Nullable RuntimeException failure;

  BulkRows(List<BulkField> fields, RowStream rows) {
    this.fields = fields;
    this.rows = rows;
    this.values = new Object[fields.size()];
  }

  /** Returns the number of rows sent, or throws the failure that ended them early. */
  long sent() {
    if (failure != null) {
      throw failure;
    }
    return sent;
  }

  @Override
  public boolean next() {
    try {
      while (batch == null || row == batch.rows()) {
        batch = rows.next();
        row = 0;
        if (batch == null) {
          return false;
        }
      }
      for (int column = 0; column < values.length; column++) {
        values[column] =
            batch.isNull(row, column) ? null : fields.get(column).value().of(batch, row, column);
      }
      row++;
      sent++;
      return true;
    } catch (RuntimeException e) {
      failure = e;
      return false;
    }
  }

  @Override
  public @Nullable Object[] getRowData() {
    return values;
  }

  @Override
  public Set<Integer> getColumnOrdinals() {
    return IntStream.rangeClosed(1, fields.size()).boxed().collect(toSet());
  }

  @Override
  public String getColumnName(int column) {
    return fields.get(column - 1).name();
  }

  @Override
  public int getColumnType(int column) {
    return fields.get(column - 1).jdbcType();
  }

  @Override
  public int getPrecision(int column) {
    return fields.get(column - 1).precision();
  }

  @Override
  public int getScale(int column) {
    return fields.get(column - 1).scale();
  }
}
