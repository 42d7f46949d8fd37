package io.rowferry.benchmark;

import io.rowferry.cli.command.CommandFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures processes through Linux's /proc. */
final class ProcessMeter {
  private static final double TICKS_A_SECOND = 100;
  private static final long SAMPLE_MILLIS = 20;
  private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");

  /** Indexes of user time in /proc/PID/stat, counted after the name. System time follows each. */
  private static final int OWN_TIME = 11;

  private static final int ENDED_CHILDREN_TIME = 13;

  private ProcessMeter() {}

  /** Runs the pipelines side by side. The memory is the sum of their processes' peaks. */
  static ResourceUsage ofPipelines(List<List<ProcessBuilder>> pipelines) {
    try {
      Path errors = Files.createTempFile("rowferry-benchmark", ".log");
      try {
        return run(pipelines, errors);
      } finally {
        Files.delete(errors);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure("Interrupted.");
    }
  }

  /** Work that a running process does on request. The memory is its peak since it started. */
  static ResourceUsage ofService(long pid, Runnable request) {
    double cpu = cpuSeconds(pid, OWN_TIME);
    long start = System.nanoTime();
    request.run();
    return new ResourceUsage(
        secondsSince(start), cpuSeconds(pid, OWN_TIME) - cpu, peakMegabytes(pid));
  }

  private static ResourceUsage run(List<List<ProcessBuilder>> pipelines, Path errors)
      throws IOException, InterruptedException {
    long self = ProcessHandle.current().pid();
    double cpu = cpuSeconds(self, ENDED_CHILDREN_TIME);
    long start = System.nanoTime();
    List<Process> processes = new ArrayList<>();
    for (List<ProcessBuilder> pipeline : pipelines) {
      // startPipeline changes its builders' redirects, so reset them before reuse.
      pipeline.forEach(
          stage ->
              stage
                  .redirectInput(Redirect.PIPE)
                  .redirectOutput(Redirect.PIPE)
                  .redirectError(Redirect.appendTo(errors.toFile())));
      pipeline.get(pipeline.size() - 1).redirectOutput(Redirect.DISCARD);
      processes.addAll(ProcessBuilder.startPipeline(pipeline));
    }
    Map<Long, Double> peaks = new HashMap<>();
    int samples = 0;
    for (Process awaited : processes) {
      do {
        // Finding a program's children reads all of /proc, so it is done only now and then.
        boolean withChildren = ++samples % 50 == 0;
        processes.stream()
            .flatMap(
                each ->
                    Stream.concat(
                        Stream.of(each.toHandle()),
                        withChildren ? each.descendants() : Stream.empty()))
            .forEach(each -> peaks.merge(each.pid(), peakMegabytes(each.pid()), Math::max));
      } while (!awaited.waitFor(SAMPLE_MILLIS, TimeUnit.MILLISECONDS));
    }
    double wall = secondsSince(start);
    if (processes.stream().anyMatch(process -> process.exitValue() != 0)) {
      throw new CommandFailure("A contender failed: " + Files.readString(errors).strip());
    }
    return new ResourceUsage(
        wall,
        cpuSeconds(self, ENDED_CHILDREN_TIME) - cpu,
        peaks.values().stream().mapToDouble(Double::doubleValue).sum());
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private static double cpuSeconds(long pid, int place) {
    String stat = read(pid, "stat");
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return (Long.parseLong(fields[place]) + Long.parseLong(fields[place + 1])) / TICKS_A_SECOND;
  }

  private static double peakMegabytes(long pid) {
    Matcher peak = PEAK.matcher(read(pid, "status"));
    return peak.find() ? Long.parseLong(peak.group(1)) * 1024 / 1e6 : 0;
  }

  /** Empty once the process has ended. */
  private static String read(long pid, String file) {
    try {
      return Files.readString(Path.of("/proc", "" + pid, file));
    } catch (IOException ended) {
      return "";
    }
  }
}
