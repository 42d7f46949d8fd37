package io.rowferry.activities.snapshot;

import io.rowferry.connectors.source.SourceSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The snapshots that live in this process's own connections, by their ids. */
public final class HeldSnapshots {
  private static final String SEPARATOR = "/";

  private final String process =
      "process-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final AtomicLong opened = new AtomicLong();
  private final Map<String, HeldSnapshot> byId = new ConcurrentHashMap<>();

  /** Tells this process from every other, and from itself after a restart. */
  public String process() {
    return process;
  }

  /** The process that alone can read a snapshot. Empty for one that any process can join. */
  public static Optional<String> holderOf(String id) {
    return id.contains(SEPARATOR)
        ? Optional.of(id.substring(0, id.indexOf(SEPARATOR)))
        : Optional.empty();
  }

  HeldSnapshot add(List<SourceSession> readers) {
    String id = process + SEPARATOR + opened.incrementAndGet();
    HeldSnapshot snapshot = new HeldSnapshot(id, readers, () -> byId.remove(id));
    byId.put(id, snapshot);
    return snapshot;
  }

  Optional<HeldSnapshot> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }
}
