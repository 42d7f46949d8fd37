package io.rowferry.benchmark;

import java.util.List;

/** One copy, and the contenders that make it in turn. Ratios are to the first contender. */
record Scenario(
    String title, ScenarioEndpoint source, ScenarioEndpoint sink, List<Contender> contenders)
    implements Measurement {
  @Override
  public void run(int repeats) {
    ScenarioRunner.run(this, repeats);
  }
}
