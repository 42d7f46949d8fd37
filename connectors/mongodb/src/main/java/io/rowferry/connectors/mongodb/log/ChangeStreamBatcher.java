package io.rowferry.connectors.mongodb.log;

import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.OperationType;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Groups a change stream's events into batches, and says where the replica may commit.
 *
 * <p>An update's event lacks the document, so a batch's documents are read together, as they were
 * at its last event. A batch ends before a transaction that changes one of them again, so each
 * update gets the version that its own transaction left.
 */
final class ChangeStreamBatcher {
  private static final int MAX_EVENTS = 1000;
  private static final int MAX_BYTES = 8 << 20;

  private final LogContext context;
  private final WatchedDatabase database;
  private final List<TableName> tables;
  private final Consumer<LogEvent> consumer;
  private final Runnable caughtUp;
  private final ChangeEvents events;
  private final DocumentVersions versions;

  /** Whole transactions, and the documents that their updates lack. */
  private final List<ChangeStreamDocument<RawBsonDocument>> batch = new ArrayList<>();

  private final Set<DocumentVersions.Key> lacking = new HashSet<>();

  /** The events of the current transaction that have not been delivered yet. */
  private final List<ChangeStreamDocument<RawBsonDocument>> transaction = new ArrayList<>();

  private @Nullable ChangeStreamDocument<RawBsonDocument> last;
  private long bytes;
  private BsonTimestamp firstBoundary = new BsonTimestamp();

  ChangeStreamBatcher(
      LogContext context,
      WatchedDatabase database,
      List<TableName> tables,
      Consumer<LogEvent> consumer,
      Runnable caughtUp) {
    this.context = context;
    this.database = database;
    this.tables = tables;
    this.consumer = consumer;
    this.caughtUp = caughtUp;
    events = new ChangeEvents(context.logOptions(), database.name(), tables);
    versions = new DocumentVersions(database, this::skipped);
  }

  void read(@Nullable LogPosition stored, boolean partlyPublished) {
    LogPosition from = stored == null ? begin() : stored;
    if (partlyPublished) {
      // The earlier reader may have delivered document versions from any time up to now.
      firstBoundary = database.clusterTime();
    }
    // Dropping the database ends a cursor.
    while (!context.isCancelled()) {
      try (MongoChangeStreamCursor<ChangeStreamDocument<RawBsonDocument>> cursor =
          database.watch(tables, from, true)) {
        from = follow(cursor, from);
      }
    }
  }

  private LogPosition begin() {
    LogPosition now = ResumePositions.after(database.clusterTime());
    if (context.logOptions().snapshot()) {
      for (TableName table : tables) {
        try (MongoCursor<RawBsonDocument> documents = database.documents(table)) {
          documents.forEachRemaining(document -> consumer.accept(events.snapshot(table, document)));
        }
      }
    }
    consumer.accept(new LogEvent.Boundary(now, System.currentTimeMillis()));
    return now;
  }

  private LogPosition follow(
      MongoChangeStreamCursor<ChangeStreamDocument<RawBsonDocument>> cursor, LogPosition from) {
    boolean drained = false;
    while (!context.isCancelled()) {
      ChangeStreamDocument<RawBsonDocument> event = cursor.tryNext();
      if (event == null || event.getOperationType() == OperationType.INVALIDATE) {
        endTransaction();
        publishBatch();
        if (event != null) {
          return ResumePositions.after(event.getResumeToken());
        }
        BsonDocument token = cursor.getResumeToken();
        if (token != null) {
          boundary(token, System.currentTimeMillis());
        }
        caughtUp.run();
        continue;
      }
      if (last != null && !isSameTransaction(last, event)) {
        endTransaction();
        if (drained) {
          publishBatch();
          drained = false;
        }
      }
      if (batch.size() + transaction.size() >= MAX_EVENTS || bytes >= MAX_BYTES) {
        publishBatch();
        publish(transaction);
      }
      last = event;
      transaction.add(event);
      RawBsonDocument document = event.getFullDocument();
      bytes += document == null ? 0 : document.getByteBuffer().remaining();
      drained |= cursor.available() == 0;
    }
    return from;
  }

  /** Each shard gives its part of a transaction a time of its own. */
  private static boolean isSameTransaction(
      ChangeStreamDocument<?> earlier, ChangeStreamDocument<?> later) {
    return Objects.equals(earlier.getClusterTime(), later.getClusterTime())
        || (later.getTxnNumber() != null
            && later.getTxnNumber().equals(earlier.getTxnNumber())
            && Objects.equals(later.getLsid(), earlier.getLsid()));
  }

  private void endTransaction() {
    if (transaction.stream()
        .anyMatch(
            event ->
                event.getDocumentKey() == null
                    || (canReadAt(event) && lacking.contains(DocumentVersions.Key.of(event))))) {
      publishBatch();
    }
    transaction.stream()
        .filter(DocumentVersions::lacksDocument)
        .forEach(event -> lacking.add(DocumentVersions.Key.of(event)));
    batch.addAll(transaction);
    transaction.clear();
  }

  /** A reader that is too far behind gets later versions anyway, and is faster in large batches. */
  private boolean canReadAt(ChangeStreamDocument<?> event) {
    return versions.latest().compareTo(event.getClusterTime()) < 0;
  }

  private void publishBatch() {
    if (!batch.isEmpty()) {
      ChangeStreamDocument<RawBsonDocument> end = batch.get(batch.size() - 1);
      publish(batch);
      lacking.clear();
      boundary(end.getResumeToken(), ChangeEvents.millis(end));
    }
  }

  /** Empties the list. */
  private void publish(List<ChangeStreamDocument<RawBsonDocument>> changes) {
    versions.withDocuments(
        changes, (change, document) -> events.of(change, document).forEach(consumer));
    changes.clear();
    bytes = 0;
  }

  private void skipped(BsonTimestamp wanted, BsonTimestamp read) {
    if (context.logOptions().envelopes()) {
      consumer.accept(
          new LogEvent.Warning(
              "The source no longer had the old versions of some updated documents, so their envelopes have a later version, or none. Enable changeStreamPreAndPostImages on the collections to keep them."));
    }
    if (context.logOptions().hasReplica()) {
      stopIfReplaced(wanted, read);
    }
  }

  /** After a drop or a rename, a collection's name finds other documents or none. */
  private void stopIfReplaced(BsonTimestamp wanted, BsonTimestamp read) {
    try (MongoChangeStreamCursor<ChangeStreamDocument<RawBsonDocument>> ahead =
        database.watch(tables, ResumePositions.after(wanted), false)) {
      while (!context.isCancelled()) {
        ChangeStreamDocument<RawBsonDocument> event = ahead.tryNext();
        BsonDocument token = ahead.getResumeToken();
        if (event != null && event.getOperationType() != OperationType.INVALIDATE) {
          events.stopBefore(event, wanted).forEach(consumer);
        } else if (event != null
            || (token != null && ResumePositions.time(token).compareTo(read) >= 0)) {
          return;
        }
      }
    }
  }

  /** Until the stream has reached a document's version, the replica must not show that version. */
  private void boundary(BsonDocument token, long millis) {
    BsonTimestamp time = ResumePositions.time(token);
    if (time.compareTo(firstBoundary) >= 0
        && (!context.logOptions().hasReplica() || time.compareTo(versions.latest()) >= 0)) {
      consumer.accept(new LogEvent.Boundary(ResumePositions.after(token), millis));
    }
  }
}
