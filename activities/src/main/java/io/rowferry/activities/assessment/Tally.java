package io.rowferry.activities.assessment;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts rows, and keeps the key of the one that was read first. */
final class Tally {
  private long count;
  private long first = Long.MAX_VALUE;
  private @Nullable String example;

  /** Adds a row. Rows must come in the order in which they are read. */
  void add(Supplier<@Nullable String> key) {
    add(count, key);
  }

  /** Adds the row that was read at this position. */
  void add(long position, Supplier<@Nullable String> key) {
    count++;
    if (position < first) {
      first = position;
      example = key.get();
    }
  }

  void addAll(Tally other) {
    count += other.count;
    if (other.first < first) {
      first = other.first;
      example = other.example;
    }
  }

  long count() {
    return count;
  }

  @Nullable String example() {
    return example;
  }
}
