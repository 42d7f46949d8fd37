package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.activities.plan.Task;
import java.util.List;

/** A {@link Task} in the ledger. */
record StoredTask(String label, List<StoredBounds> chunks) {
  record StoredBounds(int number, int table, String bounds) {}

  static StoredTask of(Task task) {
    return new StoredTask(
        task.label(),
        each(
            task.chunks(),
            chunk -> new StoredBounds(chunk.number(), chunk.table(), chunk.bounds())));
  }

  Task restore() {
    return new Task(
        label,
        each(chunks, chunk -> new Task.Chunk(chunk.number(), chunk.table(), chunk.bounds())));
  }
}
