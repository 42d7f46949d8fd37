package io.rowferry.benchmark;

import com.google.common.math.Quantiles;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.copy.NumberFormats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Many jobs at once on few slots: a small one among large ones, a worker that joins, and a cap on
 * connections.
 */
final class ConcurrentJobsScenario implements Measurement {
  private static final int JOBS = 20;
  private static final int SLOTS = 4;
  private static final int CAP = 8;
  private static final int CAPPED_JOBS = 6;
  private static final int CHUNK_ROWS = 20_000;
  private static final int KILOBYTES = 2000;

  private final BenchmarkServers servers;
  private final WorkerProcesses workers;
  private final PostgresTable large;

  ConcurrentJobsScenario(BenchmarkServers servers) {
    this.servers = servers;
    workers = new WorkerProcesses(servers, SLOTS);
    large = servers.sourceOrders();
  }

  @Override
  public void run(int repeats) {
    workers.growTo(2);
    capped();
    queued(repeats);
  }

  private void capped() {
    PostgresTable source =
        OrdersDataset.filled(servers.postgres("source"), servers.rows() / 10 + 1);
    PostgresTable sink = PostgresTable.create(servers.postgres("sink"), "");
    try (ConnectionCounter read = new ConnectionCounter(source.database());
        ConnectionCounter written = new ConnectionCounter(sink.database())) {
      IntStream.range(0, CAPPED_JOBS)
          .mapToObj(number -> workers.start(job(source, sink, "orders" + number, CAP)))
          .toList()
          .forEach(CompletableFuture::join);
      System.out.printf(
          "%n%d jobs of 16 chunks at once, under a cap of %d connections: at most %d at the source and %d at the sink%n",
          CAPPED_JOBS, CAP, read.maxOpen(), written.maxOpen());
      if (Math.max(read.maxOpen(), written.maxOpen()) > CAP) {
        throw new CommandFailure("The cap was exceeded.");
      }
    }
    IntStream.range(0, CAPPED_JOBS)
        .forEach(
            number ->
                ScenarioRunner.requireEqual(
                    "A capped job",
                    new PostgresTable(sink.server(), sink.database(), "orders" + number).checksum(),
                    source.checksum()));
  }

  /** Does not wait for the large jobs, which would take minutes. They end with the servers. */
  private void queued(int repeats) {
    PostgresTable small = OrdersDataset.filled(servers.postgres("source"), 1000);
    PostgresTable sink = PostgresTable.create(servers.postgres("sink"), "small");
    Path job = job(small, sink, "small", null);
    double alone = median(job, repeats);
    List<CompletableFuture<Double>> others =
        IntStream.range(1, JOBS)
            .mapToObj(number -> workers.start(job(large, sink, "large" + number, null)))
            .toList();
    while (Integer.parseInt(
                sink.run("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'large%'"))
            < others.size()
        && others.stream().noneMatch(CompletableFuture::isDone)) {
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
    sink.reset();
    double crowded = median(job, repeats);
    ScenarioRunner.requireEqual("The small job", sink.checksum(), small.checksum());
    long start = System.nanoTime();
    workers.growTo(3);
    long healthy = System.nanoTime();
    while (!workers.isNewestAtWork() && others.stream().noneMatch(CompletableFuture::isDone)) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    if (others.stream().anyMatch(CompletableFuture::isDone)) {
      throw new CommandFailure("A large job ended too soon. Raise --rows.");
    }
    System.out.printf(
        Locale.ROOT,
        "1,000 rows: %.1f s alone, %.1f s beside %d jobs of %s that may have %d chunks of about 2 s in flight, on %d slots%nA further worker was healthy %.1f s after its start, and was seen with a chunk %.1f s later%n",
        alone,
        crowded,
        others.size(),
        NumberFormats.count(servers.rows(), "row"),
        16 * others.size(),
        2 * SLOTS,
        (healthy - start) / 1e9,
        (System.nanoTime() - healthy) / 1e9);
  }

  private double median(Path job, int repeats) {
    return Quantiles.median()
        .compute(IntStream.range(0, repeats).mapToDouble(round -> workers.time(job)).toArray());
  }

  private Path job(
      ScenarioEndpoint source, ScenarioEndpoint sink, String table, @Nullable Integer cap) {
    return servers.jobFile(
        source,
        sink,
        document -> {
          document
              .put("jobs", 16)
              .put("bandwidthThrottling", KILOBYTES)
              .put("chunkRows", cap == null ? CHUNK_ROWS : CHUNK_ROWS / 4);
          document.withObject("/source").put("table", "orders").put("maxConnections", cap);
          document.withObject("/sink").put("table", table).put("maxConnections", cap);
        });
  }
}
