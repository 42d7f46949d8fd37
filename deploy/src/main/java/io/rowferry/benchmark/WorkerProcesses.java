package io.rowferry.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cli.stack.RoleProcess;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import io.rowferry.workflows.job.JsonDocuments;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Worker processes on one Temporal server, and runs on them. */
final class WorkerProcesses {
  private final BenchmarkServers servers;
  private final Map<String, String> settings;
  private final List<RoleProcess> roles = new ArrayList<>();

  /** Turns the optimising compiler off: with many JVMs on two cores it costs more than it saves. */
  WorkerProcesses(BenchmarkServers servers, int slots) {
    this.servers = servers;
    settings =
        Map.of(
            "ROWFERRY_WORKER_CHUNKSLOTS",
            "" + slots,
            "JAVA_OPTS",
            "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1");
  }

  /** Returns when they are all healthy. */
  void growTo(int count) {
    while (roles.size() < count) {
      roles.add(new RoleProcess("worker", "worker-" + roles.size(), Ports.free(), settings));
      servers.temporal().start(List.of(newest()), () -> false);
    }
  }

  /** Whether the newest worker has started to copy a chunk. */
  boolean isNewestAtWork() {
    return Programs.run(
            servers
                .temporal()
                .temporal()
                .client(
                    "workflow",
                    "list",
                    "--query",
                    "ExecutionStatus = 'Running'",
                    "--output",
                    "jsonl"))
        .lines()
        .map(line -> JsonDocuments.tree(line).at("/execution/workflowId").asText())
        .flatMap(id -> describe(id).path("pendingActivities").valueStream())
        .anyMatch(
            step ->
                step.at("/activityType/name").asText().equals("CopyChunk")
                    && step.path("lastWorkerIdentity")
                        .asText()
                        .startsWith(servers.temporal().process(newest()).pid() + "@"));
  }

  JsonNode describe(String workflow) {
    return JsonDocuments.tree(
        Programs.run(
            servers
                .temporal()
                .temporal()
                .client("workflow", "describe", "--workflow-id", workflow, "--output", "json")));
  }

  /** The seconds from the {@code temporal} command's start to the run's end. */
  double time(Path job) {
    long start = System.nanoTime();
    Programs.run(servers.temporal().execution(job));
    return (System.nanoTime() - start) / 1e9;
  }

  CompletableFuture<Double> start(Path job) {
    return CompletableFuture.supplyAsync(() -> time(job), work -> new Thread(work).start());
  }

  private RoleProcess newest() {
    return roles.get(roles.size() - 1);
  }
}
