package io.rowferry.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.servers.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Measures a chunk's fixed cost: a run with one row per chunk, minus the same run in one chunk. */
record ChunkCost(BenchmarkServers servers) implements Measurement {
  /** With more, these short chunks would share memo updates, unlike chunks of a real size. */
  static final int MAX_CHUNKS = 100;

  private record Cost(ResourceUsage server, long events, long bytes) {}

  @Override
  public void run(int repeats) {
    if (servers.rows() > MAX_CHUNKS) {
      throw new CommandFailure("chunk-cost takes at most " + MAX_CHUNKS + " rows.");
    }
    PostgresTable source = servers.sourceOrders();
    PostgresTable sink = servers.sinkOrders();
    WorkerProcesses workers = new WorkerProcesses(servers, 32);
    workers.growTo(1);
    workers.time(job(source, sink, 1, 32));
    Cost whole = cost(workers, job(source, sink, servers.rows(), 1), repeats);
    System.out.printf(
        "%nOne chunk of %d, through Temporal%n%9s %8s %16s %7s %14s%n",
        servers.rows(), "at once", "wall ms", "Temporal CPU ms", "events", "history bytes");
    for (int jobs : List.of(1, 32)) {
      Cost cut = cost(workers, job(source, sink, 1, jobs), repeats);
      ScenarioRunner.requireEqual("A run in single rows", sink.checksum(), source.checksum());
      double more = (double) Math.max(1, servers.rows() - 1);
      System.out.printf(
          Locale.ROOT,
          "%9d %8.1f %16.1f %7.1f %14.0f%n",
          jobs,
          1000 * (cut.server().wall() - whole.server().wall()) / more,
          1000 * (cut.server().cpu() - whole.server().cpu()) / more,
          (cut.events() - whole.events()) / more,
          (cut.bytes() - whole.bytes()) / more);
    }
  }

  private Cost cost(WorkerProcesses workers, Path job, int repeats) {
    List<ResourceUsage> runs = new ArrayList<>();
    String id = "chunk-cost-" + UUID.randomUUID();
    for (int round = 0; round < repeats; round++) {
      ProcessBuilder execution = servers.temporal().execution(job);
      execution.command().addAll(List.of("--workflow-id", id + round));
      runs.add(
          ProcessMeter.ofService(
              servers.temporal().temporal().process().pid(), () -> Programs.run(execution)));
    }
    JsonNode history = workers.describe(id + 0).path("workflowExecutionInfo");
    return new Cost(
        ResourceUsage.median(runs),
        history.path("historyLength").asLong(),
        history.path("historySizeBytes").asLong());
  }

  private Path job(ScenarioEndpoint source, ScenarioEndpoint sink, long chunkRows, int jobs) {
    return servers.ordersJob(
        source, sink, document -> document.put("jobs", jobs).put("chunkRows", chunkRows));
  }
}
