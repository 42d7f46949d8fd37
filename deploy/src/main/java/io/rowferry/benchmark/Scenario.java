package io.rowferry.benchmark;

import java.util.List;

/** One copy, and those who take turns at it. Ratios are to the first contender. */
record Scenario(String title, Side source, Side sink, List<Contender> contenders) implements Trial {
  @Override
  public void run(int repeats) {
    Race.run(this, repeats);
  }
}
