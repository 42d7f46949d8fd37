package io.rowferry.activities.snapshot;

import io.rowferry.connectors.source.SourceSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The snapshots that this process holds in its own connections, by id. */
public final class HeldSnapshots {
  private static final String SEPARATOR = "/";

  private final String process =
      "process-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final AtomicLong opened = new AtomicLong();
  private final Map<String, HeldSnapshot> byId = new ConcurrentHashMap<>();

  /** A name that is unique to this process, and changes when it restarts. */
  public String process() {
    return process;
  }

  /** The only process that can read the snapshot. Empty if any process can join it. */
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
