package io.rowferry.worker;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code rowferry.worker}.
 *
 * @param chunkSlots chunks that this worker copies at once from each queue
 * @param grace how long running steps may continue after SIGTERM
 * @param host workers with the same value see the same files; by default the machine's name
 * @param hostPatience how long a run that needs this host's files waits for a worker here
 */
@ConfigurationProperties("rowferry.worker")
record WorkerSettings(
    int chunkSlots, Duration grace, @Nullable String host, Duration hostPatience) {
  WorkerSettings {
    if (chunkSlots < 1) {
      throw new IllegalArgumentException("rowferry.worker.chunk-slots must be at least 1");
    }
    if (hostPatience.toSeconds() < 1) {
      throw new IllegalArgumentException("rowferry.worker.host-patience must be at least 1s");
    }
  }

  String hostName() {
    return host == null || host.isBlank()
        ? ManagementFactory.getRuntimeMXBean().getName().replaceFirst("^\\d+@", "")
        : host;
  }
}
