package io.rowferry.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Futures;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.cli.submit.ApiClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Measures the API's latency while 20 runs copy. Requests follow a fixed schedule and are timed
 * from when they were due, so that a stall counts against every request that it delays.
 */
final class ApiLatency implements Measurement {
  private static final int RUNS = 20;
  private static final int SECONDS_A_REPEAT = 60;
  private static final int SECONDS_TO_WARM_UP = 20;
  private static final String ROUTE = "/api/replications";

  private final long rows;
  private final ApiClient api;
  private final ObjectNode job;
  private final AtomicReferenceArray<String> ids = new AtomicReferenceArray<>(RUNS);
  private final AtomicInteger submitted = new AtomicInteger();
  private final List<Double> statuses = new CopyOnWriteArrayList<>();
  private final List<Double> submissions = new CopyOnWriteArrayList<>();

  /** {@code cap} limits each chunk's kilobytes a second; 0 means no limit. */
  ApiLatency(BenchmarkServers servers, int cap) {
    rows = servers.rows();
    job =
        servers.job(
            OrdersDataset.filled(servers.postgres("source"), rows),
            PostgresTable.create(servers.postgres("sink"), "orders"));
    job.put("chunkRows", 100_000)
        .put("bandwidthThrottling", cap)
        .withObject("/source")
        .put("table", "orders");
    api = servers.api();
  }

  @Override
  public void run(int repeats) {
    IntStream.range(0, RUNS).forEach(slot -> ids.set(slot, submit()));
    load(SECONDS_TO_WARM_UP);
    statuses.clear();
    submissions.clear();
    int ended = load(repeats * SECONDS_A_REPEAT);
    IntStream.range(0, RUNS).forEach(slot -> cancel(ids.get(slot)));
    if (ended > 0) {
      throw new CommandFailure(
          "Runs ended by themselves, so fewer than " + RUNS + " were in flight. Raise --rows.");
    }
    System.out.printf(
        "%nThe API with %d runs of %s in flight, for %d s on %d cores%n%-12s %9s %10s %8s %9s%n",
        RUNS,
        NumberFormats.count(rows, "row"),
        repeats * SECONDS_A_REPEAT,
        Runtime.getRuntime().availableProcessors(),
        "",
        "requests",
        "median ms",
        "p99 ms",
        "worst ms");
    print("status", statuses);
    print("submission", submissions);
  }

  /**
   * Each second asks for every run's status, and replaces the oldest run. Returns how many runs it
   * found ended.
   */
  private int load(int seconds) {
    ScheduledExecutorService clock = Executors.newScheduledThreadPool(2 * RUNS);
    AtomicInteger ended = new AtomicInteger();
    List<Future<?>> requests = new ArrayList<>();
    long start = System.nanoTime();
    for (int tick = 0; tick < seconds * RUNS; tick++) {
      long due = start + TimeUnit.SECONDS.toNanos(tick) / RUNS;
      int slot = tick % RUNS;
      int oldest = tick / RUNS % RUNS;
      requests.add(
          clock.schedule(
              () -> {
                String state =
                    timed(statuses, due, () -> api.get(ROUTE + "/" + ids.get(slot)))
                        .path("status")
                        .asText();
                ended.addAndGet(state.matches("COMPLETED|FAILED") ? 1 : 0);
              },
              due - System.nanoTime(),
              TimeUnit.NANOSECONDS));
      if (slot == 0) {
        requests.add(
            clock.schedule(
                () -> cancel(ids.getAndSet(oldest, timed(submissions, due, this::submit))),
                due - System.nanoTime(),
                TimeUnit.NANOSECONDS));
      }
    }
    try {
      requests.forEach(Futures::getUnchecked);
    } finally {
      clock.shutdownNow();
    }
    return ended.get();
  }

  private String submit() {
    ObjectNode own = job.deepCopy();
    own.withObject("/sink").put("table", "orders_" + submitted.incrementAndGet());
    return api.post(ROUTE, own.toString(), UUID.randomUUID().toString()).path("id").asText();
  }

  private void cancel(String id) {
    if (!api.get(ROUTE + "/" + id).has("endedAt")) {
      api.post(ROUTE + "/" + id + "/cancel", "", id);
    }
  }

  private static <T> T timed(List<Double> millis, long due, Supplier<T> request) {
    T reply = request.get();
    millis.add((System.nanoTime() - due) / 1e6);
    return reply;
  }

  private static void print(String name, List<Double> millis) {
    Map<Integer, Double> at = Quantiles.percentiles().indexes(50, 99, 100).compute(millis);
    System.out.printf(
        Locale.ROOT,
        "%-12s %9d %10.0f %8.0f %9.0f%n",
        name,
        millis.size(),
        at.get(50),
        at.get(99),
        at.get(100));
  }
}
