package io.rowferry.benchmark;

import java.util.List;
import java.util.function.Supplier;

/**
 * One tool or method that is timed in a scenario.
 *
 * @param warm whether it stays running between copies, and so gets one untimed copy first
 * @param writes false if it only reads the copy that the previous contender left
 */
record Contender(String name, boolean warm, boolean writes, Supplier<ResourceUsage> copy) {
  Contender(String name, boolean warm, Supplier<ResourceUsage> copy) {
    this(name, warm, true, copy);
  }

  /** Pipelines that run side by side. */
  static Contender piped(String name, List<List<ProcessBuilder>> pipelines) {
    return new Contender(name, false, () -> ProcessMeter.ofPipelines(pipelines));
  }
}
