package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.batch.RowBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the file and the position of each key, through sorted runs of hashes on the local disk.
 *
 * <p>A data file never changes, so its keys are read only once, when a search first needs them. The
 * index says where a key was written. The table's current files and deletes say whether that row is
 * still there, so neither a rollback nor another writer's commit makes the index wrong.
 */
final class KeyIndex implements AutoCloseable {
  private static final int MAX_RUNS = 64;

  private final List<NestedField> key;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final RoaringBitmap indexed = new RoaringBitmap();
  private final List<HashRun> runs = new ArrayList<>();
  private int nextNumber;

  /** Receives the rows that a search finds. */
  interface Matches {
    /**
     * Returns whether to look for more rows with this key. {@code index} is the key's in the
     * search.
     */
    boolean accept(int index, LiveFile file, int position);
  }

  KeyIndex(List<NestedField> key) {
    this.key = key;
  }

  List<NestedField> key() {
    return key;
  }

  /**
   * Finds the live rows that have these keys. {@code mayHold} may rule out files that have none.
   */
  void find(TableFiles table, KeyHashes keys, Predicate<DataFile> mayHold, Matches matches) {
    if (keys.size() == 0) {
      return;
    }
    cover(table, mayHold);
    Map<Integer, LiveFile> files = new HashMap<>();
    numbers.forEach((location, number) -> files.put(number, table.file(location).orElseThrow()));
    // In this order, each block of a run is read at most once.
    for (int index : keys.sorted()) {
      LongPredicate receiver =
          place -> {
            LiveFile file = files.get((int) (place >>> Integer.SIZE));
            return file == null
                || file.isDeleted((int) place)
                || matches.accept(index, file, (int) place);
          };
      int run = runs.size() - 1;
      while (run >= 0 && runs.get(run).find(keys.high(index), keys.low(index), receiver)) {
        run--;
      }
    }
  }

  @Override
  public void close() {
    runs.forEach(HashRun::close);
    runs.clear();
    numbers.clear();
    indexed.clear();
  }

  private void cover(TableFiles table, Predicate<DataFile> mayHold) {
    numbers.keySet().removeIf(location -> table.file(location).isEmpty());
    indexed.clear();
    numbers.values().forEach(indexed::add);
    List<LiveFile> missing =
        table.files().stream()
            .filter(file -> !numbers.containsKey(file.location()) && mayHold.test(file.data()))
            .toList();
    try {
      add(table, missing);
    } catch (RuntimeException e) {
      // Some file now has only a part of its keys here.
      close();
      throw e;
    }
  }

  private void add(TableFiles table, List<LiveFile> files) {
    KeyHasher hasher = new KeyHasher(key);
    KeyHashes entries = new KeyHashes();
    for (LiveFile file : files) {
      int number = nextNumber++;
      numbers.put(file.location(), number);
      indexed.add(number);
      // Deleted rows are indexed too, because a rollback brings them back.
      DataFileRows rows = table.readAll(file, key);
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          hasher.add(batch, row, entries, ((long) number << Integer.SIZE) | rows.position(row));
          if (entries.isFull()) {
            addRun(entries);
          }
        }
      }
    }
    if (entries.size() > 0) {
      addRun(entries);
    }
    mergeNewest();
  }

  private void addRun(KeyHashes entries) {
    HashRun run = new HashRun(entries.size());
    runs.add(run);
    for (int index : entries.sorted()) {
      run.add(entries.high(index), entries.low(index), entries.number(index));
    }
    entries.clear();
    if (runs.size() >= MAX_RUNS) {
      mergeNewest();
    }
  }

  /** Leaves each run more than twice as large as the next, so that there are few to search. */
  private void mergeNewest() {
    int first = runs.size();
    long total = 0;
    for (long sum = 0, at = runs.size() - 1L; at >= 0; at--) {
      long size = runs.get((int) at).size();
      if (sum == 0 || size <= 2 * sum) {
        first = (int) at;
        total = sum + size;
      }
      sum += size;
    }
    if (runs.size() - first < 2) {
      return;
    }
    List<HashRun> old = runs.subList(first, runs.size());
    PriorityQueue<RunCursor> queue =
        new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.high));
    old.stream().map(RunCursor::new).filter(RunCursor::advance).forEach(queue::add);
    HashRun merged = new HashRun(total);
    for (RunCursor cursor = queue.poll(); cursor != null; cursor = queue.poll()) {
      long place = cursor.run.number(cursor.index);
      if (indexed.contains((int) (place >>> Integer.SIZE))) {
        merged.add(cursor.run.high(cursor.index), cursor.run.low(cursor.index), place);
      }
      if (cursor.advance()) {
        queue.add(cursor);
      }
    }
    old.forEach(HashRun::close);
    old.clear();
    runs.add(merged);
  }

  private static final class RunCursor {
    private final HashRun run;
    private long index = -1;
    private long high;

    RunCursor(HashRun run) {
      this.run = run;
    }

    boolean advance() {
      if (++index < run.size()) {
        high = KeyHashes.sortKey(run.high(index));
      }
      return index < run.size();
    }
  }
}
