package io.rowferry.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.servers.NotInstalledException;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The service that the guides tell their reader to start in a second terminal, on free ports. */
final class Service {
  private static final String PASSWORD = "the-guides-password";

  private final int port = Ports.free();
  private final Process process;

  Service(Path folder) throws IOException {
    requireTools();
    String command =
        Page.read("docs/guides/setup.md").section("Start the service").steps().get(0).commands();
    Path log = folder.resolve("up.log");
    process =
        new Shell(folder)
            .export("ROWFERRY_ADMIN_PASSWORD", PASSWORD)
            .start(
                "exec %s --port %d --temporal-port %d --ui-port %d"
                    .formatted(command.strip(), port, Ports.free(), Ports.free()),
                log);
    try {
      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> !process.isAlive() || Files.readString(log).contains("is up"));
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    } catch (RuntimeException | AssertionError failure) {
      process.destroy();
      throw failure;
    }
  }

  /** Skips the test unless the programs that the service's guides use are installed. */
  static void requireTools() {
    TestServers.orSkip(TemporalServer::program);
    for (String program : List.of("curl", "jq")) {
      TestServers.orSkip(
          () ->
              Programs.onPath(program)
                  .orElseThrow(() -> new NotInstalledException(program + " is not on the PATH.")));
    }
  }

  Shell reachedFrom(Shell shell) {
    return shell
        .export("ROWFERRY_API_URL", "http://" + Ports.HOST + ":" + port)
        .export("ROWFERRY_API_PASSWORD", PASSWORD);
  }

  void stop() throws InterruptedException {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroy();
    process.waitFor(1, TimeUnit.MINUTES);
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
