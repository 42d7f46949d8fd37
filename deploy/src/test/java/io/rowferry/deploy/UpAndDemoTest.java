package io.rowferry.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.deploy.Product.Outcome;
import io.rowferry.servers.Jars;
import io.rowferry.servers.KafkaServer;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import io.rowferry.servers.ServerException;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that start servers for the user. */
class UpAndDemoTest {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @TempDir Path folder;

  @Test
  @Tag("long")
  void theDemoCopiesThroughTemporalAndUpShowsItsRunUntilSigterm() throws Exception {
    TestServers.orSkip(TemporalServer::program);
    Path data = folder.resolve("my data");
    Outcome demo = Product.run(Product.command(data, "demo"));
    assertThat(demo.out()).as(demo.err()).contains("200,000 rows", "through Temporal", "is equal");
    assertThat(demo.err()).contains("rowferry up --data-dir '" + data.resolve("demo") + "'");
    assertThat(demo.exitCode()).isZero();

    int api = Ports.free();
    int ui = Ports.free();
    Path log = folder.resolve("up.log");
    ProcessBuilder command =
        Product.command(
            data,
            "up",
            "--data-dir=" + data.resolve("demo"),
            "--port=" + api,
            "--temporal-port=" + Ports.free(),
            "--ui-port=" + ui);
    command.environment().put("MANAGEMENT_SERVER_PORT", "" + Ports.free());
    Process up = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      await()
          .atMost(PATIENCE)
          .until(() -> !up.isAlive() || Files.readString(log).contains("is up"));
      Matcher password = Pattern.compile("admin is (\\w+)").matcher(Files.readString(log));
      assertThat(password.find()).as(Files.readString(log)).isTrue();
      assertThat(signIn(api, password.group(1))).contains("token");
      assertThat(Files.readString(data.resolve("demo/api.log"))).doesNotContain(password.group(1));
      assertThat(send(request(ui, "/api/v1/namespaces/default/workflows/demo")))
          .contains("WORKFLOW_EXECUTION_STATUS_COMPLETED");
      assertThat(Product.run(Product.command(data, "demo")).err()).contains("Stop it first");
      // The second worker ends before it is healthy.
      ProcessHandle first = awaitWorker(up, null);
      first.destroyForcibly();
      ProcessHandle second = awaitWorker(up, first);
      second.destroyForcibly();
      awaitWorker(up, second);
      assertThat(signIn(api, password.group(1))).contains("token");
      List<ProcessHandle> children = up.children().toList();

      up.destroy();

      assertThat(up.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(up.exitValue()).isZero();
      assertThat(children).hasSizeGreaterThanOrEqualTo(3);
      await().until(() -> children.stream().noneMatch(ProcessHandle::isAlive));
    } finally {
      up.destroyForcibly();
    }
  }

  @Test
  @Tag("long")
  void theCdcDemoShowsChangesArrivingAndUpRunsKafkaAndTheCdcApp() throws Exception {
    Outcome demo = Product.run(Product.command(folder, "demo", "--cdc"));
    assertThat(demo.err())
        .contains("UPDATE orders SET status = 'paid' WHERE id = 0", "in the replica after");
    assertThat(demo.out()).as(demo.err()).contains("after each the replica was equal");

    int kafka = Ports.free();
    Path log = folder.resolve("up.log");
    Process up =
        Product.command(
                folder,
                "up",
                "--cdc",
                "--workers=0",
                "--kafka-port=" + kafka,
                "--port=" + Ports.free(),
                "--temporal-port=" + Ports.free(),
                "--ui-port=" + Ports.free())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(PATIENCE)
          .until(() -> !up.isAlive() || Files.readString(log).contains("is up"));
      assertThat(Files.readString(log)).contains(Ports.HOST + ":" + kafka);
      assertThat(Files.readString(folder.resolve("cdc.log"))).contains("The CDC app polls");
      assertThat(Ports.answers(kafka)).isTrue();
      up.destroy();
      assertThat(up.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(Ports.answers(kafka)).isFalse();
    } finally {
      up.destroyForcibly();
    }
  }

  @Test
  void withoutTemporalTheDemoRunsInProcessAndUpSaysHowToGetIt() throws Exception {
    Outcome demo = Product.run(withoutTemporal("demo"));
    assertThat(demo.out()).as(demo.err()).contains("200,000 rows", "in this process", "is equal");
    assertThat(demo.err()).contains("temporal is not on the PATH");

    Outcome up =
        Product.run(
            withoutTemporal(
                "up",
                "--port=" + Ports.free(),
                "--temporal-port=" + Ports.free(),
                "--ui-port=" + Ports.free()));
    assertThat(up.exitCode()).isEqualTo(1);
    assertThat(up.err()).contains("Get the Temporal command line");
  }

  @Test
  void upRefusesAPortThatIsTaken() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Outcome up = Product.run(Product.command(folder, "up", "--port=" + taken.getLocalPort()));

      assertThat(up.exitCode()).isEqualTo(1);
      assertThat(up.err())
          .contains(taken.getLocalPort() + " is not free", "--port")
          .hasLineCount(1);
    }
  }

  @Test
  @Tag("long")
  void kafkaIsNotReadyBecauseAnotherProgramAnswersOnItsPort() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1000, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(
              () ->
                  KafkaServer.start(
                          Jars.ofProduct(Product.HOME.toAbsolutePath()),
                          folder,
                          taken.getLocalPort())
                      .close())
          .hasMessageContaining("Kafka did not start");
    }
  }

  @Test
  void theCdcAppHasABoundedHeapUnlessItIsGivenAnother() throws Exception {
    assertThat(heapOfCdcApp("")).isEqualTo(768L << 20);
    assertThat(heapOfCdcApp("-XX:+UseG1GC")).isEqualTo(768L << 20);
    assertThat(heapOfCdcApp("-Xmx300m")).isEqualTo(300L << 20);
    assertThat(heapOfCdcApp("-XX:MaxRAM=1g -XX:MaxRAMPercentage=50")).isEqualTo(512L << 20);
  }

  private long heapOfCdcApp(String options) throws Exception {
    ProcessBuilder command = Product.command(folder, "cdc");
    command.environment().put("JAVA_OPTS", options + " -XX:+PrintFlagsFinal -version");
    return Long.parseLong(
        Product.run(command).out().replaceFirst("(?s).* MaxHeapSize += (\\d+).*", "$1"));
  }

  private static ProcessHandle awaitWorker(Process up, ProcessHandle other) {
    return await()
        .atMost(PATIENCE)
        .until(
            () ->
                up.children().filter(child -> !child.equals(other) && isWorker(child)).findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** The class path is too long for the JVM's view of a command line. */
  private static boolean isWorker(ProcessHandle process) {
    try {
      return Programs.run(new ProcessBuilder("ps", "-ww", "-o", "args=", "-p", "" + process.pid()))
          .contains("WorkerApplication");
    } catch (ServerException ended) {
      return false;
    }
  }

  /** An empty cache, and a PATH with only what the launcher needs. */
  private ProcessBuilder withoutTemporal(String... arguments) throws IOException {
    Path bin = Files.createTempDirectory(folder, "bin");
    Files.createSymbolicLink(bin.resolve("dirname"), Programs.onPath("dirname").orElseThrow());
    ProcessBuilder command = Product.command(folder, arguments);
    command.environment().put("PATH", bin.toString());
    command.environment().put("ROWFERRY_CACHE_DIR", folder.resolve("cache").toString());
    return command;
  }

  private static String signIn(int port, String password) throws Exception {
    String body = "{\"username\": \"admin\", \"password\": \"" + password + "\"}";
    return send(
        request(port, "/auth/signin")
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private static HttpRequest.Builder request(int port, String path) {
    return HttpRequest.newBuilder(URI.create("http://" + Ports.HOST + ":" + port + path));
  }

  private static String send(HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body();
  }
}
