package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Uses no transactions, so that a standalone server will do. Before each write, the ledger is asked
 * whether the step is still this session's.
 */
final class MongoSink implements SinkSession, SinkSession.WireWriter, ChunkOverwrite {
  private final MongoClientSession link;
  private final MongoSettings settings;
  private final JournalLedgerStorage records;
  private final MongoStaging staging;
  private GeneratedIds ids = GeneratedIds.random();
  private boolean repeats;
  private List<TableName> ofAttempt = List.of();

  /**
   * While {@link #undoOnFailure} runs, the {@code _id}s that have been written to each collection.
   */
  private @Nullable Map<CollectionInfo, List<BsonValue>> undo;

  MongoSink(MongoClientSession link, MongoSettings settings, JournalState ledger) {
    this.link = link;
    this.settings = settings;
    this.records = ledger.records();
    this.staging = new MongoStaging(link, this::guard, ledger, records);
  }

  @Override
  public Set<Ability> abilities() {
    return EnumSet.of(
        Ability.TABLES, Ability.IN_PLACE, Ability.STAGING, Ability.MERGING, Ability.REJECTS);
  }

  @Override
  public Catalog catalog() {
    return new MongoCatalog(link, settings, true);
  }

  @Override
  public LedgerStorage records() {
    return records;
  }

  @Override
  public StepLocks locks() {
    return records;
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new MongoDdlGenerator(settings);
  }

  @Override
  public SinkTables tables() {
    return new MongoTables(link, this::guard, staging);
  }

  @Override
  public Constraints constraints() {
    return new MongoConstraints(link, this::guard);
  }

  @Override
  public Staging staging() {
    return staging;
  }

  @Override
  public Merging merging() {
    return new MongoMerging(link, this::guard);
  }

  @Override
  public Optional<WireWriter> wire() {
    return Optional.of(this);
  }

  @Override
  public Optional<ChunkOverwrite> rewriting() {
    return Optional.of(this);
  }

  @Override
  public void begin(ChunkAttempt turn, List<TableName> tables) {
    ids = GeneratedIds.of(turn);
    repeats = turn.repeat();
    ofAttempt = tables;
    if (turn.number() > 1) {
      sweep(ids.ofEarlierAttempts());
    }
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    RowDocuments documents = new RowDocuments(columns);
    return load(
        table,
        loader -> {
          for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
            for (int row = 0; row < batch.rows(); row++) {
              loader.add(documents.document(batch, row));
            }
          }
        });
  }

  @Override
  public long load(TableName table, List<Column> columns, WireStream rows) {
    return load(table, loader -> WireDocuments.forEach(rows, loader::add));
  }

  @Override
  public void execute(String statement) {
    guard();
    link.write(BsonDocument.parse(statement), MongoErrors.NAMESPACE_EXISTS);
  }

  /** Undoes loads. Every other write is one command, which fails whole. */
  @Override
  public void undoOnFailure(Runnable work) {
    Map<CollectionInfo, List<BsonValue>> written = new HashMap<>();
    undo = written;
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.BAD_ROW) {
        written.forEach(
            (collection, some) ->
                BulkWriter.delete(
                    link,
                    this::guard,
                    collection,
                    CommandDocuments.of(CommandDocuments.ID, CommandDocuments.of("$in", some))));
      }
      throw e;
    } finally {
      undo = null;
    }
  }

  @Override
  public void commit() {
    records.commit();
  }

  @Override
  public void rollback() {
    records.rollback();
  }

  @Override
  public void abort() {
    link.abort();
  }

  @Override
  public void close() {
    records.rollback();
    link.close();
  }

  private void guard() {
    records.validate();
  }

  private long load(TableName table, Consumer<DocumentLoader> work) {
    CollectionInfo target = CollectionInfo.require(link, table.name());
    try (DocumentLoader loader =
        new DocumentLoader(
            link,
            this::guard,
            target,
            ids,
            repeats,
            undo == null ? null : undo.computeIfAbsent(target, absent -> new ArrayList<>()))) {
      work.accept(loader);
      long rows = loader.finish();
      guard();
      if (loader.sawEmptyTimestamps()) {
        staging.noteEmptyTimestamps(table);
      }
      return rows;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        takeBack(e);
      }
      throw e;
    }
  }

  /**
   * This attempt will never commit, and a later one may have swept before its last batch arrived.
   */
  private void takeBack(StoreException failure) {
    try {
      sweep(ids.ofThisAttempt());
    } catch (StoreException unreachable) {
      failure.addSuppressed(unreachable);
    }
  }

  /** Needs no guard: it only deletes what attempts wrote that cannot commit. */
  private void sweep(BsonDocument made) {
    for (TableName table : ofAttempt) {
      CollectionInfo.find(link, table.name())
          .ifPresent(collection -> BulkWriter.delete(link, () -> {}, collection, made));
    }
  }

  @Override
  public Optional<RowEditor> edits() {
    return Optional.of(new MongoRowEditor(link, this::guard));
  }
}
