package io.rowferry.connectors.mongodb;

import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/**
 * Creates staging collections, and publishes them to their targets. Every operation can be retried.
 */
record MongoStaging(
    MongoClientSession session, Runnable guard, JournalState ledger, LedgerStorage records)
    implements Staging, AtomicReplace {
  private static final String APPENDING = "appending";
  private static final String EMPTY_TIMESTAMPS = "zeros";

  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    BsonDocument create = CommandDocuments.of("create", staging.name());
    BsonValue collation = CollectionInfo.require(session, like.name()).options().get("collation");
    if (collation != null) {
      create.put("collation", collation);
    }
    drop(staging);
    guard.run();
    session.write(create, MongoErrors.NAMESPACE_EXISTS);
  }

  /**
   * First records a marker in the ledger, which says that the target's documents with a staged
   * {@code _id} come from this append. Until the step commits, a retry overwrites those documents,
   * and dropping the staging collection deletes them.
   */
  @Override
  public void append(TableName target, TableName staging, List<Column> columns) {
    CollectionInfo into = CollectionInfo.require(session, target.name());
    boolean isRetry = marker(APPENDING, staging).isPresent();
    if (!isRetry) {
      long conflicts =
          new MongoMerging(session, guard)
              .countStaged(target, staging, List.of(CommandDocuments.ID));
      if (conflicts > 0) {
        throw StoreException.permanent(
            "The collection already has the _id of "
                + conflicts
                + " of the documents to be added. Use incremental mode, or drop _id with a transform.");
      }
      guard.run();
      putMarker(APPENDING, staging, target.name());
    }
    copy(new MongoQuery(session, staging).take(0, false), into, isRetry);
    records.delete(key(APPENDING, staging));
  }

  @Override
  public void replace(TableName target, TableName staging, List<Column> columns) {
    output(CollectionInfo.require(session, staging.name()), List.of(), target);
    if (marker(EMPTY_TIMESTAMPS, staging).isPresent()) {
      // $out has replaced timestamps of 0 with the current time. It has no option to keep them, so
      // copy those documents again.
      BsonDocument values =
          CommandDocuments.of(
              "$map",
              CommandDocuments.of(
                  "input", CommandDocuments.of("$objectToArray", "$$ROOT"), "in", "$$this.v"));
      BsonDocument hasOne =
          CommandDocuments.of(
              "$expr", CommandDocuments.of("$in", List.of(new BsonTimestamp(0), values)));
      copy(
          session.find(staging.name(), hasOne),
          CollectionInfo.require(session, target.name()),
          true);
    }
  }

  @Override
  public void addValidation(TableName staging, TableName like) {
    BsonDocument options = CollectionInfo.require(session, like.name()).options();
    if (options.containsKey("validator")) {
      BsonDocument command = CommandDocuments.of("collMod", staging.name());
      Stream.of("validator", "validationLevel", "validationAction")
          .filter(options::containsKey)
          .forEach(name -> command.put(name, options.get(name)));
      guard.run();
      session.run(command);
    }
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    return CollectionInfo.require(session, table.name().name()).statistics(session).sharded()
        ? Optional.of("MongoDB cannot replace a sharded collection atomically")
        : Optional.empty();
  }

  void markEmptyTimestamps(TableName table) {
    if (isStaging(table)) {
      putMarker(EMPTY_TIMESTAMPS, table, "true");
    }
  }

  /**
   * Atomically replaces the target's documents with the results of the stages. The target becomes a
   * new collection, but keeps its options and indexes.
   */
  void output(CollectionInfo from, List<BsonDocument> stages, TableName target) {
    BsonDocument command =
        CommandDocuments.of(
            "aggregate",
            from.name(),
            "pipeline",
            Stream.concat(stages.stream(), Stream.of(CommandDocuments.of("$out", target.name())))
                .toList(),
            "cursor",
            CommandDocuments.of());
    command.putAll(session.fence(from));
    command.putAll(session.writeOptions());
    guard.run();
    session.run(command);
  }

  void drop(TableName table) {
    undoAppend(table);
    marker(EMPTY_TIMESTAMPS, table).ifPresent(value -> deleteMarker(EMPTY_TIMESTAMPS, table));
    CollectionInfo.find(session, table.name())
        .ifPresent(
            collection -> {
              BsonDocument command = CommandDocuments.of("drop", table.name());
              command.putAll(session.fence(collection));
              guard.run();
              session.write(command, MongoErrors.NAMESPACE_NOT_FOUND);
            });
  }

  void undoAppend(TableName staging) {
    Optional<String> target = marker(APPENDING, staging);
    if (target.isPresent()) {
      if (CollectionInfo.find(session, target.get()).isPresent()) {
        new MongoMerging(session, guard)
            .deleteStaged(
                new TableName("", target.get()), staging, List.of(CommandDocuments.ID), null);
      }
      deleteMarker(APPENDING, staging);
    }
  }

  private void copy(
      MongoIterable<RawBsonDocument> documents, CollectionInfo target, boolean overwrites) {
    try (DocumentLoader loader =
        new DocumentLoader(session, guard, target, GeneratedIds.random(), overwrites, null)) {
      session.forEach(documents, document -> loader.add(BsonCursor.of(document)));
      loader.finish();
    }
  }

  private Optional<String> marker(String kind, TableName table) {
    return isStaging(table)
        ? ledger.records().get(key(kind, table), LedgerStorage.Lock.NONE)
        : Optional.empty();
  }

  /**
   * Uses a separate ledger transaction, because the marker must survive a rollback of the session.
   */
  private void putMarker(String kind, TableName staging, String text) {
    JournalLedgerStorage separate = ledger.records();
    separate.put(key(kind, staging), text);
    separate.commit();
  }

  private void deleteMarker(String kind, TableName staging) {
    guard.run();
    JournalLedgerStorage separate = ledger.records();
    separate.delete(key(kind, staging));
    separate.commit();
  }

  private static boolean isStaging(TableName table) {
    return table.name().startsWith("rowferry_stage_");
  }

  private static LedgerStorage.Key key(String kind, TableName staging) {
    return new LedgerStorage.Key("staging", kind, staging.name());
  }
}
