package io.rowferry.activities.stream.apply;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Notices a table of the replica that has lost changes, which the worker's position still counts.
 * It does nothing unless the replica has {@link VersionedTables}.
 */
final class LineageCheck {
  /** The checks of all tables take at most one part in this many of a worker's time. */
  private static final int TIME_SHARE = 20;

  private final ApplyContext shared;
  private final Collection<TableApplier> targets;
  private final Consumer<TableApplier> reload;
  private final Map<TableName, String> loaded = new HashMap<>();
  private long due = System.nanoTime();

  /** {@code reload} gets a table that the replica no longer has. */
  LineageCheck(
      ApplyContext shared, Collection<TableApplier> targets, Consumer<TableApplier> reload) {
    this.shared = shared;
    this.targets = targets;
    this.reload = reload;
    if (shared.sink().has(VersionedTables.class)) {
      for (TableApplier target : targets) {
        TableName name = target.replicated().name();
        shared.ledger().lineage(name).ifPresent(lineage -> loaded.put(name, lineage));
      }
    }
  }

  /** Checks every table now and then, because one that gets no changes must be right too. */
  void poll() {
    if (loaded.isEmpty() || System.nanoTime() - due < 0) {
      return;
    }
    long start = System.nanoTime();
    targets.forEach(this::check);
    long heartbeat = Duration.ofSeconds(shared.context().stream().heartbeatSeconds()).toNanos();
    due = start + Math.max(heartbeat, TIME_SHARE * (System.nanoTime() - start));
  }

  /** Stops the stream, because a load would overwrite the rows that someone has chosen to have. */
  void check(TableApplier target) {
    ReplicatedTable table = target.replicated();
    String expected = loaded.get(table.name());
    if (expected == null) {
      return;
    }
    Optional<String> found = shared.sink().get(VersionedTables.class).lineage(table.sink());
    if (found.isEmpty()) {
      reload.accept(target);
    } else if (!found.get().equals(expected)) {
      throw StoreException.permanent(
          "The replica's "
              + table.sink()
              + " was rolled back or replaced, so it may lack changes that the stream has applied."
              + " To go on, reload "
              + table.name()
              + " with POST /api/cdc/streams/{name}/reload.");
    }
  }
}
