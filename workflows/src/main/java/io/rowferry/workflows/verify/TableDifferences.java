package io.rowferry.workflows.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that differs.
 *
 * @param problem why its rows could not be compared
 * @param key the columns by which rows were matched; empty if they were matched whole
 * @param listed some of the rows that are counted; none without a key
 */
public record TableDifferences(
    String source,
    String sink,
    @Nullable String problem,
    List<String> key,
    long sourceRows,
    long sinkRows,
    Counts counts,
    List<Difference> listed) {
  public static final int MAX_LISTED = 100;

  TableDifferences withListed(List<Difference> rows) {
    return new TableDifferences(source, sink, problem, key, sourceRows, sinkRows, counts, rows);
  }
}
