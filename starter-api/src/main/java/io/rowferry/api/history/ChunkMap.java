package io.rowferry.api.history;

import io.rowferry.workflows.replication.FinishedTasks;
import io.rowferry.workflows.run.TaskPage;
import java.util.Map;

/**
 * A run's tasks as one letter each: d for done, r for running, f for one that failed and is being
 * tried again, and a dot for the rest. Beyond {@link #MOST_CELLS} tasks, neighbours share a letter.
 */
final class ChunkMap {
  static final int MOST_CELLS = 400;

  private ChunkMap() {}

  /** Where there is no frontier, the finished chunks are drawn first. */
  static String of(
      FinishedTasks frontier, ReplicationStatus.Chunks chunks, Map<Integer, Character> inFlight) {
    boolean placed = frontier.tasks() > 0 && chunks.done() < chunks.total();
    long tasks = frontier.tasks() > 0 ? frontier.tasks() : chunks.total();
    int cells = (int) Math.min(tasks, MOST_CELLS);
    char[] map = new char[cells];
    for (int cell = 0; cell < cells; cell++) {
      long end = Math.floorDiv((cell + 1) * tasks + cells - 1, cells);
      map[cell] =
          (placed ? end <= frontier.next() : end * chunks.total() <= chunks.done() * tasks)
              ? 'd'
              : '.';
    }
    if (placed) {
      frontier.open().forEach(task -> map[(int) ((long) task * cells / tasks)] = '.');
    }
    inFlight.forEach(
        (task, letter) -> {
          if (task != TaskPage.RECHECK && task < tasks) {
            map[(int) ((long) task * cells / tasks)] = letter;
          }
        });
    // A task says which it is at its first heartbeat. Until then it is one of the first that wait.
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
