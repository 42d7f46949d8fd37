package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonTimestamp;

/**
 * Implements snapshots as cluster times, so no session has to stay open. The server discards a
 * cluster time's data after {@code minSnapshotHistoryWindowInSeconds}.
 */
final class ClusterTimes implements Snapshots {
  /** SnapshotTooOld and SnapshotUnavailable. */
  private static final Set<Integer> SNAPSHOT_EXPIRED_CODES = Set.of(239, 246);

  /** The server validates a cluster time for any collection name, even one that does not exist. */
  private static final String ANY_COLLECTION = "rowferry_ledger";

  private final MongoClientSession session;
  private List<TableName> tables = List.of();
  private String exported = "";

  ClusterTimes(MongoClientSession session) {
    this.session = session;
  }

  @Override
  public String export(List<TableName> collections) {
    tables = collections;
    exported =
        Long.toString(
            session.run(CommandDocuments.of("hello", 1)).getTimestamp("operationTime").getValue());
    return exported;
  }

  @Override
  public boolean expires() {
    return true;
  }

  @Override
  public String expiryAdvice() {
    return "In MongoDB, raise minSnapshotHistoryWindowInSeconds to the length of the copy.";
  }

  /**
   * The first call also detects collections that cannot be read at a cluster time, such as capped
   * ones.
   */
  @Override
  public boolean hasExpired() {
    List<String> names =
        Stream.concat(Stream.of(ANY_COLLECTION), tables.stream().map(TableName::name)).toList();
    tables = List.of();
    return !names.stream().allMatch(name -> isReadable(name, exported));
  }

  @Override
  public void checkAlive() {}

  @Override
  public boolean join(String snapshot) {
    if (!snapshot.matches("\\d{1,19}") || !isReadable(ANY_COLLECTION, snapshot)) {
      return false;
    }
    session.readAt(time(snapshot));
    return true;
  }

  private boolean isReadable(String collection, String snapshot) {
    try {
      session.run(
          CommandDocuments.of(
              "find",
              collection,
              "limit",
              1,
              "singleBatch",
              true,
              "projection",
              CommandDocuments.of(CommandDocuments.ID, 1),
              "readConcern",
              CommandDocuments.of("level", "snapshot", "atClusterTime", time(snapshot))));
      return true;
    } catch (StoreException e) {
      if (SNAPSHOT_EXPIRED_CODES.stream().noneMatch(code -> MongoErrors.has(e, code))) {
        throw e;
      }
      return false;
    }
  }

  private static BsonTimestamp time(String snapshot) {
    return new BsonTimestamp(Long.parseUnsignedLong(snapshot));
  }
}
