package io.rowferry.connectors.file.s3;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.DirectWrites;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A sink that writes each row as one S3 object. A chunk is recorded in the ledger after all its
 * objects have been written. A retried chunk writes them again.
 */
final class RowObjectSink implements SinkSession, DirectWrites, Catalog {
  private static final int MAX_CONCURRENT_REQUESTS = 8;
  private static final int MAX_BYTES_IN_FLIGHT = 8 << 20;
  private static final Set<String> INVALID_SEGMENTS =
      Set.of("", ".", "..", RowObjectStore.WORK_FOLDER);

  private final Bucket bucket;
  private final RowObjects mapping;
  private final JournalLedgerStorage records;
  private volatile boolean stopped;

  RowObjectSink(Bucket bucket, RowObjects mapping, JournalLedgerStorage records) {
    this.bucket = bucket;
    this.mapping = mapping;
    this.records = records;
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(DirectWrites.class, () -> this);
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
    return mapping;
  }

  /**
   * The id can be constant, because the ledger is stored in the objects' folder and is deleted with
   * it.
   */
  @Override
  public Optional<String> tableId(TableName table) {
    return Optional.of(mapping.keyColumn() + " " + mapping.contentColumn());
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return bucket.settings() + "/" + bucket.settings().path() + " " + mapping;
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    return List.of();
  }

  @Override
  public Table describe(TableName name) {
    throw StoreException.permanent("An object has no columns.");
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    int keys = mapping.key(columns);
    int contents = mapping.content(columns);
    boolean unique = columns.get(keys).nativeType().equals(RowObjects.UNIQUE);
    DistinctKeys distinct = new DistinctKeys(bucket, records.step());
    long count = 0;
    try (ConcurrentRequests requests = new ConcurrentRequests(bucket)) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          if (stopped) {
            throw StoreException.retryable("Stopped.");
          }
          String key = key(requireNonNull(batch.text(row, keys)), columns.get(keys));
          byte[] content = requireNonNull(batch.cell(row, contents));
          long number = count + row;
          requests.start(
              Math.max(
                  1, Math.min(MAX_CONCURRENT_REQUESTS, MAX_BYTES_IN_FLIGHT / (content.length + 1))),
              () -> {
                if (unique) {
                  Upload.put(bucket, key, content, content.length);
                } else {
                  distinct.put(key, content, number);
                }
                return key;
              });
        }
        count += batch.rows();
      }
      requests.awaitAllBut(0);
    } catch (IOException e) {
      throw S3Errors.classifyConnectionFailure(e, bucket.settings());
    }
    return count;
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
    stopped = true;
  }

  @Override
  public void close() {
    records.rollback();
  }

  /**
   * Rejects path segments such as {@code ..}. A server or proxy may resolve them, and so write the
   * object outside the folder.
   */
  private String key(String value, Column column) {
    for (String name : value.split("/", -1)) {
      if (INVALID_SEGMENTS.contains(name)) {
        throw StoreException.badRow(
            "'%s' is not a valid object key, because it has the path segment '%s'."
                .formatted(value, name),
            column.name());
      }
    }
    return S3Settings.join(bucket.settings().path(), value);
  }
}
