package io.rowferry.connectors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalTableLoader;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.direct.DirectTransport;
import io.rowferry.activities.stream.lifecycle.StreamCommands;
import io.rowferry.activities.stream.lifecycle.StreamRunner;
import io.rowferry.connectors.StoreException;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.stream.StreamProgress;
import io.rowferry.workflows.stream.StreamSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A direct stream into Iceberg. It runs on a thread, or in a process that a test can kill. */
final class TestStream implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("rowferry.patience", 120));

  private final String document;
  private final ReplicationEngine engine = Copy.engine();
  private final StorePools stores =
      new StorePools(new Secrets(Map.of("ROWFERRY_DATA_DIR", Copy.DATA_DIRECTORY.toString())));
  private final Attempt attempt = new Attempt();
  private volatile StreamMonitor monitor = new StreamMonitor(true);
  private CompletableFuture<?> running = CompletableFuture.completedFuture(true);

  TestStream(Db source, TestWarehouse lake) {
    this(
        IcebergJson.write(
            Map.of(
                "name",
                "s" + IcebergJson.newId(),
                "transport",
                "direct",
                "heartbeatSeconds",
                1,
                "schemaChanges",
                Map.of("apply", true, "policy", "none"),
                "source",
                Map.of(
                    "connect",
                    source.database().url(),
                    "user",
                    source.database().user(),
                    "password",
                    source.database().password(),
                    "tables",
                    "*"),
                "replica",
                Map.of("connect", lake.url(), "parameters", lake.parameters(), "retries", 0))));
  }

  private TestStream(String document) {
    this.document = document;
  }

  public static void main(String[] arguments) {
    new TestStream(arguments[0]).follow();
  }

  TestStream start() {
    monitor = new StreamMonitor(true);
    running = CompletableFuture.runAsync(this::follow, task -> new Thread(task).start());
    return this;
  }

  Process startProcess() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-cp",
            System.getProperty("java.class.path"),
            TestStream.class.getName(),
            document)
        .redirectErrorStream(true)
        .redirectOutput(
            ProcessBuilder.Redirect.appendTo(Path.of("target", "killed-stream.log").toFile()))
        .start();
  }

  /** Waits until the check passes. Fails at once if the stream does. */
  void until(Runnable check) {
    await()
        .pollInSameThread()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              running.getNow(null);
              try {
                check.run();
              } catch (StoreException | AssertionError e) {
                throw new AssertionError(e.getMessage() + " with " + monitor.progress(), e);
              }
            });
  }

  /** Waits until the stream stops by itself, and returns the cause. */
  String failure() {
    await().pollInSameThread().atMost(PATIENCE).until(running::isDone);
    return running.handle((result, cause) -> String.valueOf(cause)).join();
  }

  /** Starts a stream that has stopped, and has it load the table again. */
  void reload(String table) {
    new StreamCommands(context(attempt), new DirectTransport()).forgetTables(List.of(table));
    start();
  }

  long deadLetters() {
    return monitor.progress().deadLetters();
  }

  void untilStreaming() {
    until(() -> assertThat(monitor.progress().phase()).isEqualTo(StreamProgress.Phase.STREAMING));
  }

  @Override
  public void close() {
    attempt.cancel();
    running.handle((result, cancelled) -> true).join();
    try (engine;
        stores) {
      context(new Attempt()).log().drop();
    }
  }

  private void follow() {
    new StreamRunner(new DirectTransport(), new LocalTableLoader(engine), monitor, "run")
        .follow(context(attempt));
  }

  private StreamContext context(Attempt own) {
    return new StreamContext(StreamSpec.parse(IcebergJson.tree(document)), stores, own);
  }
}
