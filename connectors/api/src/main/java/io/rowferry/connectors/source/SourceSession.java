package io.rowferry.connectors.source;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A session that only reads. Closing it also ends any unfinished row stream. The other interfaces
 * of this package, apart from {@link Splitter}, are {@link #capabilities}.
 */
public interface SourceSession extends Session {
  /**
   * Describes all the columns that a selection yields, ignoring its {@code columns}. Checks its
   * SQL.
   */
  Table shape(Selection selection);

  /**
   * Returns the {@link #shape} of each selection that the store can describe faster together with
   * the others. It leaves out the rest, and any that {@link #shape} would refuse.
   */
  default Map<Selection, Table> shapes(List<Selection> selections) {
    return Map.of();
  }

  /**
   * Like {@link #shape}, for a store that has no declared types and takes them from the job's other
   * end. Any other store returns empty without calling {@code expected}.
   *
   * @param expected the other end's columns, as far as known; unnamed ones are matched by position
   */
  default Optional<Table> shapeLike(Selection selection, Supplier<List<Column>> expected) {
    return Optional.empty();
  }

  /**
   * Describes the selections' columns as this session sees them now. Empty in a store whose values
   * cannot outgrow their planned types unnoticed.
   */
  default Map<Selection, List<Column>> currentColumns(List<Selection> selections) {
    return Map.of();
  }

  Splitter splitter();

  /** The rows of one chunk. {@link ChunkPlan#EVERYTHING} reads the whole selection. */
  RowStream read(Selection selection, String chunk, int batchRows);

  /** Finds the column's highest value that is not above {@code ceiling}, in the batch format. */
  Optional<String> highest(Selection selection, Column column, @Nullable String ceiling);

  /**
   * Describes data that the store would silently hide from the selection, and how to fix that. The
   * text starts in lower case and has no full stop.
   */
  default Optional<String> hiddenData(Selection selection) {
    return Optional.empty();
  }

  /** Whether the selection may read this table of the same database; true when in doubt. */
  boolean mayRead(Selection selection, TableName table);

  /** Whether one {@link #read} sees its rows as of one instant. */
  default boolean readsAtOneInstant() {
    return true;
  }

  /**
   * Called after a read without a snapshot. Fails with a retryable error if the table was rewritten
   * while the read waited for it, because the read may then have missed rows.
   */
  default void checkReadWhole() {}

  /** Labels the session, so that a sink on the same server can tell its snapshot from a user's. */
  default void markAsReaderOf(String runId) {}
}
