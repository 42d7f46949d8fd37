package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonTimestamp;

/**
 * A snapshot is a cluster time, which no session has to keep open. The server forgets it after
 * {@code minSnapshotHistoryWindowInSeconds}.
 */
final class ClusterTimes implements Snapshots {
  /** SnapshotTooOld and SnapshotUnavailable. */
  private static final Set<Integer> GONE = Set.of(239, 246);

  /** The server judges a cluster time for any name, whether or not there is such a collection. */
  private static final String ANY_COLLECTION = "rowferry_ledger";

  private final MongoClientSession link;
  private List<TableName> tables = List.of();
  private String exported = "";

  ClusterTimes(MongoClientSession link) {
    this.link = link;
  }

  @Override
  public String export(List<TableName> collections) {
    tables = collections;
    exported =
        Long.toString(
            link.run(CommandDocuments.of("hello", 1)).getTimestamp("operationTime").getValue());
    return exported;
  }

  @Override
  public boolean expires() {
    return true;
  }

  /**
   * The first call also finds a collection that cannot be read at a cluster time, as a capped one.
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
    link.readAt(time(snapshot));
    return true;
  }

  private boolean isReadable(String collection, String snapshot) {
    try {
      link.run(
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
      if (GONE.stream().noneMatch(code -> MongoErrors.has(e, code))) {
        throw e;
      }
      return false;
    }
  }

  private static BsonTimestamp time(String snapshot) {
    return new BsonTimestamp(Long.parseUnsignedLong(snapshot));
  }
}
