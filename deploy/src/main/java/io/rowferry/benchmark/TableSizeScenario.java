package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Times the same copy at full size and at a tenth of it, alternately. */
record TableSizeScenario(BenchmarkServers servers) implements Measurement {
  private record Size(Scenario scenario, String checksum, List<ResourceUsage> runs) {}

  @Override
  public void run(int repeats) {
    List<Size> sizes = List.of(size(Math.max(1, servers.rows() / 10)), size(servers.rows()));
    for (int round = 1; round <= repeats; round++) {
      for (Size size : sizes) {
        Scenario scenario = size.scenario();
        size.runs()
            .add(
                ScenarioRunner.time(
                    scenario, scenario.contenders().get(0), size.checksum(), "round " + round));
      }
    }
    List<ResourceUsage> medians =
        sizes.stream().map(size -> ResourceUsage.median(size.runs())).toList();
    ResourceUsage small = medians.get(0);
    ResourceUsage large = medians.get(1);
    System.out.printf(
        Locale.ROOT,
        "%nPostgreSQL to PostgreSQL: %s in %.1f s and %.0f MB, and %s in %.1f s and %.0f MB: %.1f times the time and %.2f times the memory%n",
        sizes.get(0).scenario().title(),
        small.wall(),
        small.peakMegabytes(),
        sizes.get(1).scenario().title(),
        large.wall(),
        large.peakMegabytes(),
        large.wall() / small.wall(),
        large.peakMegabytes() / small.peakMegabytes());
  }

  private Size size(long rows) {
    PostgresTable source = OrdersDataset.filled(servers.postgres("source"), rows);
    PostgresTable sink = servers.sinkOrders();
    return new Size(
        new Scenario(
            NumberFormats.count(rows, "row"),
            source,
            sink,
            List.of(servers.commandLine(servers.ordersJob(source, sink)))),
        source.checksum(),
        new ArrayList<>());
  }
}
