package io.rowferry.connectors.file.s3;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.DdlGenerator;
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

/** A chunk is recorded once all its objects are there. One that is tried again puts them again. */
final class RowObjectSink implements SinkSession, Catalog {
  private static final int MOST_AT_ONCE = 8;
  private static final int BYTES_AT_ONCE = 8 << 20;
  private static final Set<String> UNFIT = Set.of("", ".", "..", RowObjectStore.WORK_FOLDER);

  private final Bucket bucket;
  private final RowObjects shape;
  private final JournalLedgerStorage records;
  private volatile boolean stopped;

  RowObjectSink(Bucket bucket, RowObjects shape, JournalLedgerStorage records) {
    this.bucket = bucket;
    this.shape = shape;
    this.records = records;
  }

  @Override
  public Set<Ability> abilities() {
    return Set.of(Ability.IN_PLACE);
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
    return shape;
  }

  /** The ledger lies among the objects, and is deleted with their folder. */
  @Override
  public Optional<String> tableId(TableName table) {
    return Optional.of(shape.keyColumn() + " " + shape.contentColumn());
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return bucket.settings() + "/" + bucket.settings().path() + " " + shape;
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
    int keys = shape.key(columns);
    int contents = shape.content(columns);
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
              Math.max(1, Math.min(MOST_AT_ONCE, BYTES_AT_ONCE / (content.length + 1))),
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
      throw S3Errors.unanswered(e, bucket.settings());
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

  /** A server or a proxy may resolve such names, and so put the object outside the folder. */
  private String key(String value, Column column) {
    for (String name : value.split("/", -1)) {
      if (UNFIT.contains(name)) {
        throw StoreException.badRow(
            "'%s' is no key for an object, since a part of it is '%s'.".formatted(value, name),
            column.name());
      }
    }
    return S3Settings.below(bucket.settings().path(), value);
  }
}
