package io.rowferry.activities.digest;

import com.google.common.collect.Iterators;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sorts any number of rows in bounded memory with an external merge sort. Small inputs stay in
 * memory.
 */
public final class HashedRowSorter implements AutoCloseable {
  private static final int WIDEST_MERGE = 32;

  private final long memory;
  private final Runnable stopIfCancelled;
  private final List<HashedRow> held = new ArrayList<>();

  /** In order of creation, so the smallest files are last. */
  private final List<SpillFile> files = new ArrayList<>();

  private long heldBytes;
  private long largest = 1;
  private long spills;

  public HashedRowSorter(long memory, Runnable stopIfCancelled) {
    this.memory = memory;
    this.stopIfCancelled = stopIfCancelled;
  }

  public synchronized void add(HashedRow candidate) {
    long size = candidate.size();
    held.add(candidate);
    heldBytes += size;
    largest = Math.max(largest, size);
    if (heldBytes >= memory) {
      spill(sortHeld());
      held.clear();
      heldBytes = 0;
      // Merge like the carry of a counter, so that few files are open and each row is merged
      // rarely.
      for (long carried = ++spills;
          carried % width() == 0 && files.size() >= width();
          carried /= width()) {
        mergeLast();
      }
    }
  }

  /** Call it once, after the last {@link #add}. */
  public synchronized Iterator<HashedRow> sorted() {
    while (files.size() > width()) {
      mergeLast();
    }
    return merge(
        Stream.concat(Stream.of(sortHeld()), files.stream().map(SpillFile::read)).toList());
  }

  @Override
  public synchronized void close() {
    files.forEach(SpillFile::close);
  }

  /** How many files to merge at once. A merge holds one row of each file in memory. */
  private int width() {
    return (int) Math.max(2, Math.min(WIDEST_MERGE, memory / largest));
  }

  private Iterator<HashedRow> sortHeld() {
    held.sort(HashedRow.ORDER);
    return held.iterator();
  }

  private void spill(Iterator<HashedRow> candidates) {
    SpillFile file = new SpillFile();
    files.add(file);
    file.write(candidates);
  }

  private void mergeLast() {
    List<SpillFile> merged = List.copyOf(files.subList(files.size() - width(), files.size()));
    spill(merge(merged.stream().map(SpillFile::read).toList()));
    files.removeAll(merged);
    merged.forEach(SpillFile::close);
  }

  private Iterator<HashedRow> merge(List<Iterator<HashedRow>> sorted) {
    return Iterators.transform(
        Iterators.mergeSorted(sorted, HashedRow.ORDER),
        candidate -> {
          stopIfCancelled.run();
          return candidate;
        });
  }
}
