package io.rowferry.connectors.iceberg;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Publishes staged files, and deletes the rows that they replace. As in SQL, a key with NULL
 * matches no row.
 */
record IcebergMerging(IcebergTransaction transaction) implements Staging, Merging {
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    IcebergTable target =
        StagingTable.isStaging(like)
            ? transaction.staging(like).target(transaction.warehouse())
            : transaction.warehouse().load(like);
    target.checkWritable();
    IcebergTypes.parquetSchema(target.fields(columns));
    transaction.staging(staging).clear();
    transaction.staging(staging).create(target, columns);
  }

  @Override
  public void append(TableName target, TableName staging, List<Column> columns) {
    transaction.edit(
        target,
        edit -> {
          stagedFor(edit, staging).files().forEach(edit::add);
          return true;
        });
  }

  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    if (transaction.files(staging).isEmpty()) {
      return;
    }
    transaction.edit(
        target,
        edit -> {
          TableFiles staged = stagedFor(edit, staging);
          List<NestedField> keyFields = edit.table().fields(key);
          if (columns.size() < edit.table().schema().columns().size()) {
            edit.mergeColumns(staged.files(), edit.table().fields(columns), keyFields);
          } else {
            staged.files().forEach(file -> edit.deleteKeysOf(file, keyFields));
            staged.files().forEach(edit::add);
          }
          return true;
        });
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    refuse(filter);
    TableFiles present = transaction.files(keys);
    TableFiles rows = transaction.files(target);
    List<NestedField> fields = rows.table().fields(key);
    long[] deleted = {0};
    try (KeyIndex index = new KeyIndex(fields)) {
      for (LiveFile file : rows.files()) {
        rows.forEachKeys(
            file,
            fields,
            new KeyHasher(fields),
            true,
            hashes -> {
              BitSet found = new BitSet();
              index.find(
                  present,
                  hashes,
                  any -> true,
                  (at, other, position) -> {
                    found.set(at);
                    return false;
                  });
              if (found.cardinality() < hashes.size()) {
                deleted[0] +=
                    transaction.edit(
                        target, edit -> deleteOthers(edit, file, fields, hashes, found));
              }
            });
      }
    }
    return deleted[0];
  }

  @Override
  public long deleteStaged(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    refuse(filter);
    return transaction.edit(
        target, edit -> deleteKeys(edit, transaction.files(keys), edit.table().fields(key)));
  }

  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    refuse(filter);
    return transaction.edit(
        target,
        edit -> {
          long rows = edit.files().count();
          edit.clear();
          return rows;
        });
  }

  @Override
  public long countStaged(TableName target, TableName staging, List<String> key) {
    TableFiles staged = transaction.files(staging);
    TableFiles rows = transaction.files(target);
    List<NestedField> fields = rows.table().fields(key);
    Map<String, RoaringBitmap> found = new HashMap<>();
    KeyHasher hasher = new KeyHasher(fields);
    for (LiveFile file : staged.files()) {
      staged.forEachKeys(
          file,
          fields,
          hasher,
          false,
          hashes ->
              transaction
                  .index(target, fields)
                  .find(
                      rows,
                      hashes,
                      data -> hasher.range().mayBeIn(data, fields.get(0)),
                      (index, match, position) -> {
                        found
                            .computeIfAbsent(match.location(), absent -> new RoaringBitmap())
                            .add(position);
                        return true;
                      }));
    }
    return found.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  @Override
  public Optional<String> repeatedKey(TableName staging, List<String> key) {
    TableFiles staged = transaction.files(staging);
    List<NestedField> fields = staged.table().fields(key);
    try (KeyIndex index = new KeyIndex(fields)) {
      for (LiveFile file : staged.files()) {
        RoaringBitmap repeated = new RoaringBitmap();
        staged.forEachKeys(
            file,
            fields,
            new KeyHasher(fields),
            false,
            hashes ->
                index.find(
                    staged,
                    hashes,
                    any -> true,
                    (at, other, position) -> {
                      boolean itself = other == file && position == hashes.number(at);
                      if (!itself) {
                        repeated.add((int) hashes.number(at));
                      }
                      return itself;
                    }));
        RowBatch first = repeated.isEmpty() ? null : staged.read(file, fields, repeated).next();
        if (first != null) {
          return Optional.of(
              IntStream.range(0, fields.size())
                  .mapToObj(column -> first.text(0, column))
                  .collect(joining(", ")));
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean takesFilters() {
    return false;
  }

  @Override
  public void checkFilter(TableName target, String filter) {
    refuse(filter);
  }

  private TableFiles stagedFor(TableEdit edit, TableName staging) {
    TableFiles staged = transaction.files(staging);
    List<String> columns =
        transaction.staging(staging).require(LedgerStorage.Lock.SHARED).columns();
    // A column that was dropped meanwhile would silently lose its values.
    edit.table().fields(columns);
    if (!staged.table().metadata().uuid().equals(edit.table().metadata().uuid())) {
      throw StoreException.retryable(edit.table().name() + " has just been made again.");
    }
    return staged;
  }

  private static long deleteKeys(TableEdit edit, TableFiles keys, List<NestedField> key) {
    long[] deleted = {0};
    KeyHasher hasher = new KeyHasher(key);
    for (LiveFile file : keys.files()) {
      keys.forEachKeys(
          file, key, hasher, false, hashes -> deleted[0] += edit.delete(key, hashes, hasher));
    }
    return deleted[0];
  }

  private static int deleteOthers(
      TableEdit edit, LiveFile file, List<NestedField> key, KeyHashes hashes, BitSet kept) {
    KeyHashes others = new KeyHashes();
    for (int index = kept.nextClearBit(0);
        index < hashes.size();
        index = kept.nextClearBit(index + 1)) {
      others.add(hashes.high(index), hashes.low(index), hashes.number(index));
    }
    edit.deleteFrom(file, key, others);
    return others.size();
  }

  private static void refuse(@Nullable String filter) {
    if (filter != null) {
      throw StoreException.permanent(
          "An Iceberg table cannot run SQL, so its rows cannot be chosen by a filter.");
    }
  }
}
