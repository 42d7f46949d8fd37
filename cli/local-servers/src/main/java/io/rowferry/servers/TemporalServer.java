package io.rowferry.servers;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Temporal's single-process server, with its Web UI and its state in one SQLite file. */
public final class TemporalServer implements AutoCloseable {
  private static final Software SOFTWARE =
      new Software(
          "temporal",
          "temporal",
          List.of("temporalio-cli"),
          "Get the Temporal command line from https://docs.temporal.io/cli and put it on the PATH.");

  /** At the default of 20 polls a second, every activity waits tens of milliseconds. */
  private static final List<String> SPEED_UPS =
      List.of("history.transferProcessorMaxPollRPS=1000", "history.timerProcessorMaxPollRPS=1000");

  private final Path program;
  private final Path folder;
  private final boolean temporary;
  private final int port;
  private final int uiPort;
  private final List<String> settings = new ArrayList<>(SPEED_UPS);
  private ServerProcess process;

  private TemporalServer(
      Path program, Path folder, boolean temporary, int port, int uiPort, String... settings) {
    this.settings.addAll(List.of(settings));
    this.program = program;
    this.folder = folder;
    this.temporary = temporary;
    this.port = port;
    this.uiPort = uiPort;
    process = launch();
  }

  /**
   * Starts a server on free ports. Its state is deleted when it is closed. Each setting is {@code
   * name=value} of the dynamic configuration.
   */
  public static TemporalServer start(String... settings) {
    return new TemporalServer(
        program(), Folders.temporary("temporal"), true, Ports.free(), Ports.free(), settings);
  }

  /** Starts a server that keeps its state and log in this existing folder. */
  public static TemporalServer start(Path folder, int port, int uiPort) {
    return new TemporalServer(program(), folder, false, port, uiPort);
  }

  /** The {@code temporal} command, which is installed first if need be. */
  public static Path program() {
    return SOFTWARE.find("temporal");
  }

  /** Host and port, as TEMPORAL_ADDRESS takes them. */
  public String address() {
    return Ports.HOST + ":" + port;
  }

  public String webUi() {
    return "http://" + Ports.HOST + ":" + uiPort;
  }

  public synchronized ServerProcess process() {
    return process;
  }

  /** The {@code temporal} command with these arguments, pointed at this server. */
  public ProcessBuilder client(String... arguments) {
    ProcessBuilder client = command(List.of(arguments));
    client.environment().put("TEMPORAL_ADDRESS", address());
    return client;
  }

  /** Kills the server, and returns when it is back on the same ports and file. */
  public synchronized void crashAndRestart() {
    process.kill();
    process = launch();
  }

  @Override
  public synchronized void close() {
    if (temporary) {
      process.kill();
      Folders.delete(folder);
    } else {
      process.stop(Duration.ofSeconds(10));
    }
  }

  private ServerProcess launch() {
    List<String> arguments = new ArrayList<>(List.of("server", "start-dev", "--ip", Ports.HOST));
    arguments.addAll(List.of("--port", "" + port, "--ui-port", "" + uiPort));
    arguments.addAll(List.of("--db-filename", folder.resolve("temporal.db").toString()));
    // The server has one connection to its SQLite file. Without WAL, each commit holds that
    // connection for several syncs.
    arguments.addAll(List.of("--sqlite-pragma", "journal_mode=WAL"));
    settings.forEach(value -> arguments.addAll(List.of("--dynamic-config-value", value)));
    ServerProcess started =
        new ServerProcess(
            "Temporal",
            command(arguments),
            folder.resolve("temporal.log"),
            temporary ? "KILL" : "TERM",
            temporary ? folder : null);
    started.awaitReady(this::isReady);
    return started;
  }

  private boolean isReady() {
    if (!Ports.answers(port) || !Ports.answers(uiPort)) {
      return false;
    }
    try {
      Programs.run(client("workflow", "count"));
      return true;
    } catch (ServerException stillStarting) {
      return false;
    }
  }

  private ProcessBuilder command(List<String> arguments) {
    ProcessBuilder command = new ProcessBuilder(program.toString());
    command.command().addAll(arguments);
    // These variables would point the command at another server.
    command.environment().keySet().removeIf(name -> name.startsWith("TEMPORAL_"));
    return command;
  }
}
