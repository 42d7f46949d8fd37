package io.rowferry.connectors.mongodb.log;

import com.mongodb.MongoException;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.mongodb.ChangedDocuments;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Reads a database's change stream through MongoDB's driver. Debezium's own reader leaves out drops
 * and renames, and converts documents to JSON, which cannot tell all values apart.
 */
final class ChangeStreamReader implements LogReader {
  /** InvalidResumeToken, ChangeStreamFatalError and ChangeStreamHistoryLost. */
  private static final Set<Integer> POSITION_LOST = Set.of(260, 280, 286);

  private final LogStart start;
  private final AtomicBoolean compared = new AtomicBoolean();
  private volatile boolean caughtUp;

  ChangeStreamReader(LogStart start) {
    this.start = start;
  }

  @Override
  public void read(LogContext context, Consumer<LogEvent> events) {
    try (WatchedDatabase database = new WatchedDatabase(context)) {
      ChangedDocuments.call(
          () -> {
            new ChangeStreamBatcher(
                    context, database, start.tables(), events, () -> caughtUp = true)
                .read(start.position(), start.partlyDelivered());
            return true;
          });
    } catch (StoreException e) {
      if (!(e.getCause() instanceof MongoException cause)) {
        throw e;
      }
      throw POSITION_LOST.contains(cause.getCode())
          ? LogPosition.lost("the source no longer has it")
          : StoreException.retryable("Reading the source's log failed: " + e.reason());
    }
  }

  /**
   * A server that was rebuilt from a dump has other collections, and no drop in its oplog. So once
   * the reader has given all that the oplog has, the replica is told to compare their identities.
   */
  @Override
  public void heartbeat(LogContext context, Consumer<LogEntry.Altered> noticed) {
    if (caughtUp && !compared.getAndSet(true)) {
      start
          .tables()
          .forEach(
              table -> noticed.accept(new LogEntry.Altered(ChangeEvents.layout(table), "", false)));
    }
  }
}
