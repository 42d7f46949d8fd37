package io.rowferry.api.history;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** How many rows a run had copied at a time, given in seconds after its start. */
public record Sample(double seconds, long rows) {
  static final int MAX_SAMPLES = 120;

  /** Adds a sample to a series. The longer a run lasts, the further apart the samples are. */
  static List<Sample> extend(List<Sample> series, Sample next, boolean last) {
    List<Sample> all = new ArrayList<>(series.isEmpty() ? List.of(new Sample(0, 0)) : series);
    double gap = next.seconds - all.get(all.size() - 1).seconds;
    if (gap < Math.max(1, next.seconds / MAX_SAMPLES)) {
      if (!last) {
        return all;
      }
      if (all.size() > 1) {
        all.remove(all.size() - 1);
      }
    }
    List<Sample> kept =
        new ArrayList<>(
            IntStream.range(0, all.size())
                .filter(index -> all.size() < MAX_SAMPLES || index % 2 == 0)
                .mapToObj(all::get)
                .toList());
    kept.add(next);
    return kept;
  }
}
