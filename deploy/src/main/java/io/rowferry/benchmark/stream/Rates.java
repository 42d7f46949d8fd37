package io.rowferry.benchmark.stream;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Changes a second of several contenders. Each one's first round warms it up, and is left out. */
final class Rates {
  private final Map<String, List<Double>> rounds = new LinkedHashMap<>();

  void add(String contender, long changes, double seconds) {
    System.err.printf(Locale.ROOT, "%s: %,.0f a second%n", contender, changes / seconds);
    rounds.computeIfAbsent(contender, absent -> new ArrayList<>()).add(changes / seconds);
  }

  /** Ratios are to the first contender. */
  void print(String title) {
    System.out.printf("%n%s%n%-44s %12s %7s%n", title, "", "changes/s", "ratio");
    double base = median(rounds.values().iterator().next());
    rounds.forEach(
        (contender, rates) ->
            System.out.printf(
                Locale.ROOT,
                "%-44s %,12.0f %7.2f%n",
                contender,
                median(rates),
                median(rates) / base));
  }

  private static double median(List<Double> rates) {
    return Quantiles.median().compute(rates.subList(1, rates.size()));
  }
}
