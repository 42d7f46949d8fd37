package io.rowferry.benchmark;

import com.google.common.math.Quantiles;
import io.rowferry.cli.copy.NumberFormats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Measures scale-out. Two cores cannot stand in for a fleet's CPUs, so each chunk's bandwidth is
 * limited, and the figures show the cost of orchestration.
 */
record ScaleOut(BenchmarkServers servers) {
  private static final int SLOTS = 8;
  private static final int CHUNKS_A_SLOT = 4;
  private static final int SLOW_KILOBYTES = 150;
  private static final int FAST_KILOBYTES = 5000;

  /** Each worker adds {@code rows} to the table. */
  void workers(int repeats) {
    WorkerProcesses workers = new WorkerProcesses(servers, SLOTS);
    StringBuilder table = new StringBuilder();
    double alone = 0;
    for (int count : List.of(1, 2, 4, 8)) {
      workers.growTo(count);
      PostgresTable source =
          OrdersDataset.filled(servers.postgres("source"), count * servers.rows());
      PostgresTable sink = servers.sinkOrders();
      long chunkRows = Math.max(1, servers.rows() / SLOTS / CHUNKS_A_SLOT);
      // Untimed, so that the new workers have loaded their classes.
      workers.time(job(source, sink, count * SLOTS, 4 * SLOW_KILOBYTES, chunkRows));
      try (ConnectionCounter sessions = new ConnectionCounter(sink.database())) {
        double seconds =
            median(
                workers,
                job(source, sink, count * SLOTS, SLOW_KILOBYTES, chunkRows),
                source,
                sink,
                repeats);
        alone = count == 1 ? seconds : alone;
        table.append(
            String.format(
                Locale.ROOT,
                "%7d %10d %8.1f %,10.0f %10.0f%%%n",
                count,
                sessions.maxCopying(),
                seconds,
                count * servers.rows() / seconds,
                100 * alone / seconds));
      }
    }
    System.out.printf(
        "%nScale-out: %s for each worker of %d slots, at %d KB/s a chunk%n%7s %10s %8s %10s %11s%n%s",
        NumberFormats.count(servers.rows(), "row"),
        SLOTS,
        SLOW_KILOBYTES,
        "workers",
        "in flight",
        "wall s",
        "rows/s",
        "efficiency",
        table);
  }

  /** One worker with four slots, and then four of them. */
  void oneTable(int repeats) {
    WorkerProcesses workers = new WorkerProcesses(servers, 4);
    PostgresTable source = servers.sourceOrders();
    PostgresTable sink = servers.sinkOrders();
    Path job = job(source, sink, 16, FAST_KILOBYTES, null);
    workers.growTo(1);
    double alone = median(workers, job, source, sink, repeats);
    workers.growTo(4);
    double fleet = median(workers, job, source, sink, repeats);
    System.out.printf(
        Locale.ROOT,
        "%n%s at %d KB/s a chunk: %.1f s on one worker of 4 slots, %.1f s on four: %.1f times as fast%n",
        NumberFormats.count(servers.rows(), "row"),
        FAST_KILOBYTES,
        alone,
        fleet,
        alone / fleet);
  }

  private Path job(
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      int jobs,
      int kilobytes,
      @Nullable Long chunkRows) {
    return servers.ordersJob(
        source,
        sink,
        document ->
            document
                .put("jobs", jobs)
                .put("bandwidthThrottling", kilobytes)
                .put("chunkRows", chunkRows));
  }

  private static double median(
      WorkerProcesses workers,
      Path job,
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      int repeats) {
    String expected = source.checksum();
    List<Double> times = new ArrayList<>();
    for (int round = 1; round <= repeats; round++) {
      sink.reset();
      times.add(workers.time(job));
      ScenarioRunner.requireEqual("The fleet", sink.checksum(), expected);
      System.err.printf(Locale.ROOT, "round %d: %.2f s%n", round, times.get(round - 1));
    }
    return Quantiles.median().compute(times);
  }
}
