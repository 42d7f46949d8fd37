package io.rowferry.activities.stream.apply;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the changes of one table, and keeps only their net effect on each row. They are written
 * in this order: deletes, updates in place, whole rows. At each step the table holds a subset of a
 * state that the source had, so no unique index is violated.
 */
final class ChangeBuffer {
  private final boolean keyed;
  private final Map<RowKey, PendingWrite> latest = new LinkedHashMap<>();
  private final List<PendingWrite> patches = new ArrayList<>();
  private final Set<RowKey> patched = new HashSet<>();

  /** Without a key, equal rows are only counted: each list is of inserts alone, or of deletes. */
  private final Map<RowKey, Deque<PendingWrite>> copies = new LinkedHashMap<>();

  ChangeBuffer(boolean keyed) {
    this.keyed = keyed;
  }

  /** The whole row that is buffered for this key, or null. */
  byte @Nullable [][] rowOf(RowKey key) {
    PendingWrite pending = latest.get(key);
    return pending == null ? null : pending.row().after();
  }

  /**
   * Whether an update in place is buffered for the key. It must be written before a delete or a
   * whole row is added for that key.
   */
  boolean isPatched(RowKey key) {
    return patched.contains(key);
  }

  /** Adds an insert of a whole row, or a delete. */
  void set(RowKey key, PendingWrite pending) {
    if (keyed) {
      PendingWrite earlier = latest.put(key, pending);
      if (earlier != null && earlier.fresh() != pending.fresh()) {
        latest.put(
            key,
            new PendingWrite(
                pending.id(), pending.row(), earlier.fresh() && pending.row().after() != null));
      }
      return;
    }
    Deque<PendingWrite> equalRows = copies.computeIfAbsent(key, absent -> new ArrayDeque<>(1));
    if (equalRows.isEmpty()
        || (equalRows.element().row().after() == null) == (pending.row().after() == null)) {
      equalRows.add(pending);
    } else {
      equalRows.remove();
    }
  }

  void patch(RowKey from, RowKey to, PendingWrite pending) {
    patches.add(pending);
    patched.add(from);
    patched.add(to);
  }

  /** Empties the buffer. */
  List<PendingWrite> take() {
    List<PendingWrite> all = new ArrayList<>(latest.values());
    all.addAll(patches);
    copies.values().forEach(all::addAll);
    latest.clear();
    patches.clear();
    patched.clear();
    copies.clear();
    return all;
  }
}
