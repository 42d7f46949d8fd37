package io.rowferry.connectors.mongodb.log;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.mongodb.MongoServerException;
import com.mongodb.client.model.changestream.ChangeStreamDocument;
import com.mongodb.client.model.changestream.OperationType;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Reads updated documents as they were at a cluster time. The server keeps old versions for five
 * minutes by default. A reader that is further behind gets the versions of a later time, and keeps
 * using that time until the stream has reached it.
 */
final class DocumentVersions {
  /**
   * InvalidOptions (before MongoDB 5.0), SnapshotTooOld and SnapshotUnavailable (a capped
   * collection, or one that was changed since).
   */
  private static final Set<Integer> NO_SNAPSHOT = Set.of(72, 239, 246);

  private static final int MAX_BYTES = 16 << 20;

  private final WatchedDatabase database;
  private final BiConsumer<BsonTimestamp, BsonTimestamp> skipped;
  private BsonTimestamp latest = new BsonTimestamp();
  private int largestDocument = 1 << 20;

  /** A document, by the bytes of its {@code _id}. */
  record Key(String collection, ByteBuffer id) {
    static Key of(ChangeStreamDocument<?> change) {
      return of(collectionOf(change), requireNonNull(change.getDocumentKey()));
    }

    static Key of(String collection, BsonDocument document) {
      return new Key(collection, ByteBuffer.wrap(ChangeEvents.key(document)));
    }
  }

  /** {@code skipped} is given the time that could not be read, and the one that is read instead. */
  DocumentVersions(WatchedDatabase database, BiConsumer<BsonTimestamp, BsonTimestamp> skipped) {
    this.database = database;
    this.skipped = skipped;
  }

  /** An update has its document only in a collection that keeps post-images. */
  static boolean lacksDocument(ChangeStreamDocument<?> change) {
    return change.getOperationType() == OperationType.UPDATE && change.getFullDocument() == null;
  }

  /** The time of the newest version that has been read. */
  BsonTimestamp latest() {
    return latest;
  }

  /** Gives each change, in order, with its document. That is null if it has been deleted. */
  void withDocuments(
      List<ChangeStreamDocument<RawBsonDocument>> changes,
      BiConsumer<ChangeStreamDocument<RawBsonDocument>, @Nullable RawBsonDocument> each) {
    for (int from = 0; from < changes.size(); ) {
      int to = Math.min(changes.size(), from + Math.max(1, MAX_BYTES / largestDocument));
      List<ChangeStreamDocument<RawBsonDocument>> part = changes.subList(from, to);
      Map<Key, RawBsonDocument> found = lookUp(part);
      part.forEach(
          change ->
              each.accept(
                  change,
                  lacksDocument(change) ? found.get(Key.of(change)) : change.getFullDocument()));
      from = to;
    }
  }

  private Map<Key, RawBsonDocument> lookUp(List<ChangeStreamDocument<RawBsonDocument>> changes) {
    List<ChangeStreamDocument<RawBsonDocument>> updates =
        changes.stream().filter(DocumentVersions::lacksDocument).toList();
    Map<Key, RawBsonDocument> found = new HashMap<>();
    if (updates.isEmpty()) {
      return found;
    }
    latest = later(latest, requireNonNull(updates.get(updates.size() - 1).getClusterTime()));
    updates.stream()
        .collect(
            groupingBy(
                DocumentVersions::collectionOf,
                mapping(update -> requireNonNull(update.getDocumentKey()).get("_id"), toList())))
        .forEach(
            (collection, ids) ->
                find(collection, ids)
                    .forEach(document -> found.put(Key.of(collection, document), document)));
    largestDocument =
        found.values().stream()
            .mapToInt(document -> document.getByteBuffer().remaining())
            .reduce(Math.max(1, largestDocument / 2), Math::max);
    return found;
  }

  private List<RawBsonDocument> find(String collection, List<BsonValue> ids) {
    try {
      return database.find(collection, ids, latest);
    } catch (MongoServerException e) {
      if (!NO_SNAPSHOT.contains(e.getCode())) {
        throw e;
      }
      BsonTimestamp wanted = latest;
      List<RawBsonDocument> present = database.findPresent(collection, ids, wanted);
      latest = later(wanted, database.clusterTime());
      skipped.accept(wanted, latest);
      return present;
    }
  }

  private static BsonTimestamp later(BsonTimestamp one, BsonTimestamp other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  private static String collectionOf(ChangeStreamDocument<?> change) {
    return requireNonNull(change.getNamespace()).getCollectionName();
  }
}
