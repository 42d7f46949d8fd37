package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * Where a worker of a direct stream resumes in the source's log. Reading can resume only at a
 * boundary between transactions. Anything finer is therefore stored as a count of each table's
 * changes, which is the same each time that the log is read, even from another server.
 *
 * @param position the last boundary that the worker has passed
 * @param sequence the number of the first change after that boundary
 * @param history how many records of the schema's history come before that boundary
 * @param counted the changes between the stream's last start and that boundary. It is empty if the
 *     stream has one worker, since it serves only to compare workers
 * @param ahead the changes after that boundary that the worker has applied
 */
public record SourceCheckpoint(
    LogPosition position, long sequence, int history, List<Count> counted, List<Count> ahead) {

  /** A number of changes of one table. */
  public record Count(TableName table, long changes) {}
}
