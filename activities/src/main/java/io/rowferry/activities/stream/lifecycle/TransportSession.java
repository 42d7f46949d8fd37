package io.rowferry.activities.stream.lifecycle;

import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ChangeFeed;
import io.rowferry.connectors.change.LogSnapshot;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One instance's use of a {@link Transport}, for as long as the captured tables stay the same. */
public interface TransportSession extends ChangeFeed.Factory, AutoCloseable {

  /** The tables that were stored last, or null before the stream's first start. */
  @Nullable CapturedTables storedTables();

  /** See {@link CapturedTables#generation}. */
  String generation();

  /** The number of the entry at which a new replica begins. */
  long firstEntry();

  /**
   * Stores the tables, and has the source keep their changes.
   *
   * @return the snapshot at which the log begins, if this call has begun the log
   */
  Optional<LogSnapshot> establish(CapturedTables tables);

  /**
   * Reads the source's log until the attempt is cancelled. It waits for outages to end.
   *
   * @param positionStored is called, at least once, when a position to resume from has been stored
   */
  void run(StreamContext context, Runnable positionStored);

  @Override
  default void close() {}
}
