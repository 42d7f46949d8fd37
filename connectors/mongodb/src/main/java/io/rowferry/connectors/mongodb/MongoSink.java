package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.DirectWrites;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.RowDeletion;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.WireWriter;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to collections. It uses no transactions, so it works on a standalone server. Instead,
 * it checks in the ledger before each write that this session still owns the step.
 */
final class MongoSink
    implements SinkSession, DirectWrites, Savepoints, DdlExecutor, WireWriter, ChunkOverwrite {
  private final MongoClientSession session;
  private final MongoSettings settings;
  private final JournalLedgerStorage records;
  private final MongoStaging staging;
  private GeneratedIds ids = GeneratedIds.random();
  private boolean isRetry;
  private List<TableName> attemptTables = List.of();

  /** The {@code _id}s written to each collection. Null unless {@link #undoOnFailure} is running. */
  private @Nullable Map<CollectionInfo, List<BsonValue>> undo;

  MongoSink(MongoClientSession session, MongoSettings settings, JournalState ledger) {
    this.session = session;
    this.settings = settings;
    this.records = ledger.records();
    this.staging = new MongoStaging(session, this::guard, ledger, records);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE
        .with(DirectWrites.class, () -> this)
        .with(Savepoints.class, () -> this)
        .with(DdlExecutor.class, () -> this)
        .with(SinkTables.class, () -> new MongoTables(session, this::guard, staging))
        .with(RowDeletion.class, () -> new MongoTables(session, this::guard, staging))
        .with(Staging.class, () -> staging)
        .with(AtomicReplace.class, () -> staging)
        .with(Constraints.class, () -> new MongoConstraints(session, this::guard))
        .with(Merging.class, () -> new MongoMerging(session, this::guard))
        .with(WireWriter.class, () -> this)
        .with(ChunkOverwrite.class, () -> this)
        .with(RowEditor.class, () -> new MongoRowEditor(session, this::guard));
  }

  @Override
  public Catalog catalog() {
    return new MongoCatalog(session, settings, true);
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
  public void begin(ChunkAttempt turn, List<TableName> tables) {
    ids = GeneratedIds.of(turn);
    isRetry = turn.repeat();
    attemptTables = tables;
    if (turn.number() > 1) {
      deleteGenerated(ids.ofEarlierAttempts());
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
    session.write(BsonDocument.parse(statement), MongoErrors.NAMESPACE_EXISTS);
  }

  /** Only loads need undoing. Any other write is a single command, which fails as a whole. */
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
                    session,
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
    session.abort();
  }

  @Override
  public void close() {
    records.rollback();
    session.close();
  }

  private void guard() {
    records.validate();
  }

  private long load(TableName table, Consumer<DocumentLoader> work) {
    CollectionInfo target = CollectionInfo.require(session, table.name());
    try (DocumentLoader loader =
        new DocumentLoader(
            session,
            this::guard,
            target,
            ids,
            isRetry,
            undo == null ? null : undo.computeIfAbsent(target, absent -> new ArrayList<>()))) {
      work.accept(loader);
      long rows = loader.finish();
      guard();
      if (loader.sawEmptyTimestamps()) {
        staging.markEmptyTimestamps(table);
      }
      return rows;
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        discardAttempt(e);
      }
      throw e;
    }
  }

  /**
   * Deletes this attempt's documents. It will never commit, and a later attempt may have cleaned up
   * before its last batch arrived.
   */
  private void discardAttempt(StoreException failure) {
    try {
      deleteGenerated(ids.ofThisAttempt());
    } catch (StoreException unreachable) {
      failure.addSuppressed(unreachable);
    }
  }

  /** Needs no guard, because it deletes only documents of attempts that can no longer commit. */
  private void deleteGenerated(BsonDocument idRange) {
    for (TableName table : attemptTables) {
      CollectionInfo.find(session, table.name())
          .ifPresent(collection -> BulkWriter.delete(session, () -> {}, collection, idRange));
    }
  }
}
