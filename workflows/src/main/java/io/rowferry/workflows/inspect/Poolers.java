package io.rowferry.workflows.inspect;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/** Detects a pooler in transaction mode, which breaks libraries that keep session state. */
public final class Poolers {
  private static final int ROUNDS = 4;

  private Poolers() {}

  /**
   * Returns true unless each of two open connections keeps a PostgreSQL backend to itself. Each
   * supplier reads its connection's {@code pg_backend_pid()} in a transaction of its own.
   */
  public static boolean shareBackends(LongSupplier one, LongSupplier other) {
    Set<Long> firstPids = new HashSet<>();
    Set<Long> secondPids = new HashSet<>();
    for (int round = 0; round < ROUNDS; round++) {
      // Ask twice in a row, or a pool that alternates between two backends would go unnoticed.
      firstPids.add(one.getAsLong());
      firstPids.add(one.getAsLong());
      secondPids.add(other.getAsLong());
    }
    return firstPids.size() > 1 || secondPids.size() > 1 || firstPids.equals(secondPids);
  }
}
