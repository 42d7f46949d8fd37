package io.rowferry.benchmark;

/** Something that is ready to be measured. */
interface Trial {
  /** Measures, and prints the figures. */
  void run(int repeats);
}
