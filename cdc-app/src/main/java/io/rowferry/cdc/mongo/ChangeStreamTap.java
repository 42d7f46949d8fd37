package io.rowferry.cdc.mongo;

import com.mongodb.MongoException;
import io.rowferry.cdc.log.DirectTap;
import io.rowferry.cdc.log.Event;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.mongodb.ChangedDocuments;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a database's change stream. Debezium only formats the envelopes, because its own reader
 * leaves out drops and renames, and passes documents as JSON, which cannot tell all of them apart.
 */
final class ChangeStreamTap implements DirectTap {
  /** InvalidResumeToken, ChangeStreamFatalError and ChangeStreamHistoryLost. */
  private static final Set<Integer> POSITION_LOST = Set.of(260, 280, 286);

  private final StreamContext site;
  private final List<TableName> tables;
  private final @Nullable LogPosition stored;
  private final AtomicBoolean compared = new AtomicBoolean();
  private volatile boolean caughtUp;

  ChangeStreamTap(StreamContext site, List<TableName> tables, @Nullable LogPosition stored) {
    this.site = site;
    this.tables = tables;
    this.stored = stored;
  }

  @Override
  public Map<String, String> settings() {
    return DebeziumRecords.settings(site.stream());
  }

  @Override
  public void read(StreamContext own, boolean partlyPublished, Consumer<List<Event>> batches) {
    try (WatchedDatabase database = new WatchedDatabase(own)) {
      ChangedDocuments.call(
          () -> {
            new ChangeStreamReader(own, database, tables, batches, () -> caughtUp = true)
                .read(stored, partlyPublished);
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
  public void beat(Consumer<LogEntry.Altered> noticed) {
    if (caughtUp && !compared.getAndSet(true)) {
      tables.forEach(
          table -> noticed.accept(new LogEntry.Altered(ChangeEvents.shape(table), "", false)));
    }
  }
}
