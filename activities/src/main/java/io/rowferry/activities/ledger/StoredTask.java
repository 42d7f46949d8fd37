package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.each;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.plan.Task;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Task} in the ledger. */
record StoredTask(String label, List<StoredBounds> chunks) {
  record StoredBounds(int number, int table, String bounds, @Nullable String signature) {}

  static StoredTask of(Task task) {
    return new StoredTask(
        task.label(),
        each(
            task.chunks(),
            chunk ->
                new StoredBounds(
                    chunk.number(), chunk.table(), chunk.bounds(), chunk.signature())));
  }

  Task restore() {
    return new Task(
        label,
        each(
            chunks,
            chunk ->
                new Task.Chunk(
                    chunk.number(),
                    chunk.table(),
                    chunk.bounds(),
                    requireNonNullElse(chunk.signature(), ""))));
  }
}
