package io.rowferry.workflows.inspect;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/** Finds a pooler in transaction mode, for libraries that keep state in their database session. */
public final class Poolers {
  private static final int ROUNDS = 4;

  private Poolers() {}

  /**
   * Whether two open connections lack a backend each of their own. Each supplier reads its
   * connection's {@code pg_backend_pid()} in a transaction that it ends.
   */
  public static boolean shareBackends(LongSupplier one, LongSupplier other) {
    Set<Long> ones = new HashSet<>();
    Set<Long> others = new HashSet<>();
    for (int round = 0; round < ROUNDS; round++) {
      // Twice in a row, since a pool that hands two backends out in turn would look like no pool.
      ones.add(one.getAsLong());
      ones.add(one.getAsLong());
      others.add(other.getAsLong());
    }
    return ones.size() > 1 || others.size() > 1 || ones.equals(others);
  }
}
