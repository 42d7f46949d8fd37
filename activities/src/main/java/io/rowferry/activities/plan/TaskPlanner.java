package io.rowferry.activities.plan;

import java.util.ArrayList;
import java.util.List;

/**
 * Numbers the chunks and groups them into tasks, so that several small tables share one activity.
 */
final class TaskPlanner {
  private static final int MAX_TABLES = 50;
  private static final long MAX_WORK = 100_000;

  private final int tablesEach;
  private final List<Task> tasks = new ArrayList<>();
  private final List<Task.Chunk> gathered = new ArrayList<>();
  private String gatheredLabel = "";
  private long gatheredWork;
  private int nextChunk;

  TaskPlanner(int tables, int window) {
    tablesEach = Math.min(MAX_TABLES, Math.max(1, tables / window));
  }

  int nextChunk() {
    return nextChunk;
  }

  /** Add the largest tables first. */
  void add(int table, String name, long work, List<String> bounds) {
    if (bounds.size() > 1 || gathered.size() == tablesEach || gatheredWork + work > MAX_WORK) {
      flush();
    }
    if (bounds.size() == 1) {
      gatheredLabel = gathered.isEmpty() ? name : gatheredLabel;
      gathered.add(new Task.Chunk(nextChunk++, table, bounds.get(0)));
      gatheredWork += work;
      return;
    }
    for (int i = 0; i < bounds.size(); i++) {
      tasks.add(
          new Task(
              name + " " + (i + 1) + "/" + bounds.size(),
              List.of(new Task.Chunk(nextChunk++, table, bounds.get(i)))));
    }
  }

  List<Task> finish() {
    flush();
    return tasks;
  }

  private void flush() {
    if (!gathered.isEmpty()) {
      tasks.add(
          new Task(
              gatheredLabel
                  + (gathered.size() > 1 ? " and " + (gathered.size() - 1) + " more" : ""),
              List.copyOf(gathered)));
    }
    gathered.clear();
    gatheredWork = 0;
  }
}
