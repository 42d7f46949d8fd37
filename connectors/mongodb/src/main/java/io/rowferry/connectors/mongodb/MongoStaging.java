package io.rowferry.connectors.mongodb;

import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** Staging collections, and the ways to publish one whole. Each may be repeated. */
record MongoStaging(
    MongoClientSession link, Runnable guard, JournalState ledger, LedgerStorage records)
    implements Staging {
  private static final String APPENDING = "appending";
  private static final String EMPTY_TIMESTAMPS = "zeros";

  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    BsonDocument create = CommandDocuments.of("create", staging.name());
    BsonValue collation = CollectionInfo.require(link, like.name()).options().get("collation");
    if (collation != null) {
      create.put("collation", collation);
    }
    drop(staging);
    guard.run();
    link.write(create, MongoErrors.NAMESPACE_EXISTS);
  }

  /**
   * A note in the ledger says that the target's documents with a staged {@code _id} are this
   * append's. Until the step commits, a retry writes over them and dropping the staging deletes
   * them.
   */
  @Override
  public void insertAll(TableName target, TableName staging, List<String> columns) {
    CollectionInfo into = CollectionInfo.require(link, target.name());
    boolean again = note(APPENDING, staging).isPresent();
    if (!again) {
      long taken =
          new MongoMerging(link, guard).countStaged(target, staging, List.of(CommandDocuments.ID));
      if (taken > 0) {
        throw StoreException.permanent(
            "It already has the _id of "
                + taken
                + " of the documents to be added. Use incremental mode, or drop _id with a transform.");
      }
      guard.run();
      putNote(APPENDING, staging, target.name());
    }
    copy(new MongoQuery(link, staging).some(0, false), into, again);
    records.delete(key(APPENDING, staging));
  }

  @Override
  public void replace(TableName target, TableName staging, List<String> columns) {
    output(CollectionInfo.require(link, staging.name()), List.of(), target);
    if (note(EMPTY_TIMESTAMPS, staging).isPresent()) {
      // $out has set them to now, and cannot be told not to.
      BsonDocument values =
          CommandDocuments.of(
              "$map",
              CommandDocuments.of(
                  "input", CommandDocuments.of("$objectToArray", "$$ROOT"), "in", "$$this.v"));
      BsonDocument hasOne =
          CommandDocuments.of(
              "$expr", CommandDocuments.of("$in", List.of(new BsonTimestamp(0), values)));
      copy(link.find(staging.name(), hasOne), CollectionInfo.require(link, target.name()), true);
    }
  }

  @Override
  public void addValidation(TableName staging, TableName like) {
    BsonDocument options = CollectionInfo.require(link, like.name()).options();
    if (options.containsKey("validator")) {
      BsonDocument command = CommandDocuments.of("collMod", staging.name());
      Stream.of("validator", "validationLevel", "validationAction")
          .filter(options::containsKey)
          .forEach(name -> command.put(name, options.get(name)));
      guard.run();
      link.run(command);
    }
  }

  @Override
  public Optional<String> whyNotReplaceable(Table table) {
    return CollectionInfo.require(link, table.name().name()).statistics(link).sharded()
        ? Optional.of("MongoDB cannot replace a sharded collection at once")
        : Optional.empty();
  }

  void noteEmptyTimestamps(TableName table) {
    if (isStaging(table)) {
      putNote(EMPTY_TIMESTAMPS, table, "true");
    }
  }

  /**
   * At once, the target becomes a new collection with its own options and indexes, and the stages'
   * results.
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
    command.putAll(link.fence(from));
    command.putAll(link.writeOptions());
    guard.run();
    link.run(command);
  }

  void drop(TableName table) {
    undoAppend(table);
    note(EMPTY_TIMESTAMPS, table).ifPresent(noted -> deleteNote(EMPTY_TIMESTAMPS, table));
    CollectionInfo.find(link, table.name())
        .ifPresent(
            collection -> {
              BsonDocument command = CommandDocuments.of("drop", table.name());
              command.putAll(link.fence(collection));
              guard.run();
              link.write(command, MongoErrors.NAMESPACE_NOT_FOUND);
            });
  }

  void undoAppend(TableName staging) {
    Optional<String> target = note(APPENDING, staging);
    if (target.isPresent()) {
      if (CollectionInfo.find(link, target.get()).isPresent()) {
        new MongoMerging(link, guard)
            .deleteStaged(
                new TableName("", target.get()), staging, List.of(CommandDocuments.ID), null);
      }
      deleteNote(APPENDING, staging);
    }
  }

  private void copy(
      MongoIterable<RawBsonDocument> documents, CollectionInfo target, boolean overwrites) {
    try (DocumentLoader loader =
        new DocumentLoader(link, guard, target, GeneratedIds.random(), overwrites, null)) {
      link.forEach(documents, document -> loader.add(BsonCursor.of(document)));
      loader.finish();
    }
  }

  private Optional<String> note(String kind, TableName table) {
    return isStaging(table)
        ? ledger.records().get(key(kind, table), LedgerStorage.Lock.NONE)
        : Optional.empty();
  }

  /** In a transaction of its own, since it must outlast a failure of the session's. */
  private void putNote(String kind, TableName staging, String text) {
    JournalLedgerStorage aside = ledger.records();
    aside.put(key(kind, staging), text);
    aside.commit();
  }

  private void deleteNote(String kind, TableName staging) {
    guard.run();
    JournalLedgerStorage aside = ledger.records();
    aside.delete(key(kind, staging));
    aside.commit();
  }

  private static boolean isStaging(TableName table) {
    return table.name().startsWith("rowferry_stage_");
  }

  private static LedgerStorage.Key key(String kind, TableName staging) {
    return new LedgerStorage.Key("staging", kind, staging.name());
  }
}
