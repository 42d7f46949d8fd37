package io.rowferry.cli.stack;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.servers.Ports;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TemporalServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/**
 * A service of the packaged product (API, worker or CDC app), as a child process on loopback.
 *
 * @param label its name in messages, and that of its log
 */
public record RoleProcess(String command, String label, int port, Map<String, String> settings) {
  public RoleProcess(String command, String label, int port) {
    this(command, label, port, Map.of());
  }

  /** The launcher of the product that this JVM runs from. */
  public static Path launcher() {
    return home().resolve("bin").resolve("rowferry");
  }

  static Path home() {
    String home = System.getProperty("rowferry.home");
    if (home == null) {
      throw new CommandFailure("Start this command through bin/rowferry.");
    }
    return Path.of(home);
  }

  public String url() {
    return "http://" + Ports.HOST + ":" + port;
  }

  public ServerProcess start(Path folder, TemporalServer temporal) {
    ProcessBuilder process = new ProcessBuilder(launcher().toString(), command);
    Map<String, String> environment = process.environment();
    // Inherited settings describe another Temporal server: its key, certificates and namespace.
    environment.keySet().removeIf(name -> name.startsWith("TEMPORAL_"));
    environment.put("TEMPORAL_ADDRESS", temporal.address());
    environment.put("ROWFERRY_TEMPORAL_UI", temporal.webUi());
    environment.put("ROWFERRY_DATA_DIR", folder.toString());
    environment.put("SERVER_ADDRESS", Ports.HOST);
    environment.put("SERVER_PORT", "" + port);
    // Serve health on this port. Processes on one host cannot share a management port.
    environment.put("MANAGEMENT_SERVER_PORT", "" + port);
    environment.remove("MANAGEMENT_SERVER_ADDRESS");
    environment.putAll(settings);
    // Standard error is for the user. The API prints its generated password there.
    process.redirectError(ProcessBuilder.Redirect.INHERIT);
    return new ServerProcess(label, process, folder.resolve(label + ".log"), "TERM", null);
  }

  public boolean isHealthy() {
    try {
      HttpURLConnection request =
          (HttpURLConnection)
              URI.create(url() + "/actuator/health").toURL().openConnection(Proxy.NO_PROXY);
      request.setConnectTimeout(1000);
      request.setReadTimeout(5000);
      try {
        return request.getResponseCode() == HttpURLConnection.HTTP_OK;
      } finally {
        request.disconnect();
      }
    } catch (IOException notYet) {
      return false;
    }
  }
}
