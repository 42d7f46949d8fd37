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
 * Some changes of one table, reduced to what they come to. They are written as deletes, then
 * updates in shared in their order, then whole rows. At each point the table holds a part of some
 * state that the source had, so no unique index can object.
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

  /** The whole row that this key is to have, if it is to have one. */
  byte @Nullable [][] rowOf(RowKey key) {
    PendingWrite pending = latest.get(key);
    return pending == null ? null : pending.row().after();
  }

  /** Such a key can take no delete and no whole row until the window has been written. */
  boolean isPatched(RowKey key) {
    return patched.contains(key);
  }

  /** An insert of a whole row, or a delete. */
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
    Deque<PendingWrite> alike = copies.computeIfAbsent(key, absent -> new ArrayDeque<>(1));
    if (alike.isEmpty()
        || (alike.element().row().after() == null) == (pending.row().after() == null)) {
      alike.add(pending);
    } else {
      alike.remove();
    }
  }

  void patch(RowKey from, RowKey to, PendingWrite pending) {
    patches.add(pending);
    patched.add(from);
    patched.add(to);
  }

  /** Empties the window. */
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
