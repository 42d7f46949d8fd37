package io.rowferry.benchmark;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What one copy cost the tool that made it, excluding the database servers. Times are in seconds.
 */
record ResourceUsage(double wall, double cpu, double peakMegabytes) {

  ResourceUsage then(ResourceUsage next) {
    return new ResourceUsage(
        wall + next.wall, cpu + next.cpu, Math.max(peakMegabytes, next.peakMegabytes));
  }

  static ResourceUsage median(List<ResourceUsage> runs) {
    return new ResourceUsage(
        median(runs, ResourceUsage::wall),
        median(runs, ResourceUsage::cpu),
        median(runs, ResourceUsage::peakMegabytes));
  }

  private static double median(List<ResourceUsage> runs, ToDoubleFunction<ResourceUsage> figure) {
    return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
  }
}
