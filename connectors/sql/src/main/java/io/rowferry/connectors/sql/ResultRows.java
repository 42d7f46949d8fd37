package io.rowferry.connectors.sql;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Streams a JDBC result into batches. */
public final class ResultRows implements RowStream {
  private final SqlConnection connection;
  private final ResultSet result;
  private final CellReader[] readers;
  private final RowBatch batch;
  private boolean ended;

  /** Adds one cell of the current row to the batch. A reader is chosen once for each column. */
  public interface CellReader {
    void read(ResultSet row, int column, RowBatch batch) throws SQLException;
  }

  public ResultRows(
      SqlConnection connection,
      String query,
      int fetchSize,
      List<CellReader> readers,
      int batchRows) {
    this.connection = connection;
    this.readers = readers.toArray(CellReader[]::new);
    this.batch = new RowBatch(readers.size(), batchRows);
    this.result =
        connection.call(
            jdbc -> {
              Statement statement = jdbc.createStatement();
              statement.setEscapeProcessing(false);
              statement.setFetchSize(fetchSize);
              return statement.executeQuery(query);
            });
    connection.setStreaming(true);
  }

  @Override
  public @Nullable RowBatch next() {
    batch.clear();
    try {
      while (!ended && !batch.isFull()) {
        if (result.next()) {
          for (int column = 0; column < readers.length; column++) {
            readers[column].read(result, column + 1, batch);
          }
        } else {
          ended = true;
          result.getStatement().close();
          connection.setStreaming(false);
        }
      }
    } catch (SQLException e) {
      throw connection.dialect().classify(e);
    }
    return batch.rows() == 0 ? null : batch;
  }
}
