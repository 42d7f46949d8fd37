package io.rowferry.activities.step;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.security.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/**
 * A sink whose ledger is in a file on this host, because its account may not create the ledger
 * table. The rows commit first, so the ledger never lists rows that the sink lacks.
 */
final class LocalLedgerSession implements SinkSession, LedgerStorage {
  private final SinkSession sink;
  private final SinkSession file;
  private boolean writing;

  LocalLedgerSession(SinkSession sink, SinkSession file) {
    this.sink = sink;
    this.file = file;
  }

  /** Leaves out the capabilities that rely on a ledger in the sink itself. */
  @Override
  public Capabilities capabilities() {
    return sink.capabilities()
        .without(ShadowTables.class)
        .without(RowEditor.class)
        .without(ChunkOverwrite.class);
  }

  @Override
  public LedgerStorage records() {
    return this;
  }

  @Override
  public Optional<String> tableId(TableName table) {
    return sink.tableId(table);
  }

  @Override
  public void createImplicitly(TableName table) {
    sink.createImplicitly(table);
  }

  @Override
  public String bulkStatement() {
    return sink.bulkStatement();
  }

  @Override
  public boolean commitWithRows() {
    return false;
  }

  @Override
  public boolean exist() {
    return read(LedgerStorage::exist);
  }

  @Override
  public void create() {
    file.records().create();
  }

  /**
   * Skips shared locks. The file has only one lock, and holding it would block every other step.
   */
  @Override
  public Optional<String> get(Key key, Lock lock) {
    return lock == Lock.EXCLUSIVE
        ? write().get(key, lock)
        : read(records -> records.get(key, lock));
  }

  @Override
  public Map<String, String> range(String scope, String kind, String first, String end) {
    return read(records -> records.range(scope, kind, first, end));
  }

  @Override
  public void insert(Map<Key, String> texts) {
    write().insert(texts);
  }

  @Override
  public void put(Key key, String text) {
    write().put(key, text);
  }

  @Override
  public void delete(Key key) {
    write().delete(key);
  }

  @Override
  public void deleteScope(String scope) {
    write().deleteScope(scope);
  }

  @Override
  public void commit() {
    sink.commit();
    file.commit();
    writing = false;
  }

  @Override
  public void rollback() {
    sink.rollback();
    file.rollback();
    writing = false;
  }

  @Override
  public void abort() {
    sink.abort();
    file.abort();
  }

  @Override
  public void close() {
    sink.close();
    file.close();
  }

  @Override
  public boolean knowsExactTypes() {
    return sink.knowsExactTypes();
  }

  @Override
  public Catalog catalog() {
    return sink.catalog();
  }

  @Override
  public int maxWriters() {
    return sink.maxWriters();
  }

  @Override
  public int maxLoaders() {
    return sink.maxLoaders();
  }

  @Override
  public StepLocks locks() {
    return sink.locks();
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return sink.ddlGenerator();
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    return sink.load(table, columns, rows);
  }

  /** Releases the file straight after the read, because a reader keeps a writer from committing. */
  private <T> T read(Function<LedgerStorage, T> reading) {
    T result = reading.apply(file.records());
    if (!writing) {
      file.rollback();
    }
    return result;
  }

  private LedgerStorage write() {
    if (!writing) {
      file.locks().enter("", "");
      writing = true;
    }
    return file.records();
  }
}
