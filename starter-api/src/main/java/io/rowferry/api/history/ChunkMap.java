package io.rowferry.api.history;

import io.rowferry.workflows.replication.FinishedTasks;
import io.rowferry.workflows.run.TaskPage;
import java.util.Map;

/**
 * Draws a run's tasks as one character each: d for done, r for running, f for failed and being
 * retried, and a dot for waiting. Beyond {@link #MAX_CELLS} tasks, neighbours share a character.
 */
final class ChunkMap {
  static final int MAX_CELLS = 400;

  private ChunkMap() {}

  /** If it is not known which tasks are finished, they are drawn at the start. */
  static String of(
      FinishedTasks finished, ReplicationStatus.Chunks chunks, Map<Integer, Character> inFlight) {
    boolean placed = finished.tasks() > 0 && chunks.done() < chunks.total();
    long tasks = finished.tasks() > 0 ? finished.tasks() : chunks.total();
    int cells = (int) Math.min(tasks, MAX_CELLS);
    char[] map = new char[cells];
    for (int cell = 0; cell < cells; cell++) {
      long end = Math.floorDiv((cell + 1) * tasks + cells - 1, cells);
      map[cell] =
          (placed ? end <= finished.next() : end * chunks.total() <= chunks.done() * tasks)
              ? 'd'
              : '.';
    }
    if (placed) {
      finished.open().forEach(task -> map[(int) ((long) task * cells / tasks)] = '.');
    }
    inFlight.forEach(
        (task, letter) -> {
          if (task != TaskPage.RECHECK && task < tasks) {
            map[(int) ((long) task * cells / tasks)] = letter;
          }
        });
    // A running task's number is unknown until its first heartbeat, so assume the first waiting
    // ones.
    long unnamed =
        tasks > cells
            ? 0
            : chunks.running() - inFlight.values().stream().filter(letter -> letter == 'r').count();
    for (int cell = 0; cell < cells && unnamed > 0; cell++) {
      if (map[cell] == '.') {
        map[cell] = 'r';
        unnamed--;
      }
    }
    return new String(map);
  }
}
