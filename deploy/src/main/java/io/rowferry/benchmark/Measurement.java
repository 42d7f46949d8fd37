package io.rowferry.benchmark;

/** Something that is ready to be measured. */
interface Measurement {
  /** Measures, and prints the figures. */
  void run(int repeats);
}
