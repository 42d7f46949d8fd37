package io.rowferry.servers;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** MinIO, which speaks S3, over plain HTTP and with no console, update check or call home. */
public final class S3Server implements AutoCloseable {
  public static final String ACCESS_KEY = "rowferry-access";
  public static final String SECRET_KEY = "rowferry/secret+key";
  public static final String REGION = "eu-west-1";

  private static final Software SOFTWARE =
      new Software(
          "minio", "minio", List.of("minio-server"), "Install MinIO and put minio on the PATH.");

  private final Path program = SOFTWARE.find("minio");
  private final Path folder = Folders.temporary("s3");
  private final int port = Ports.free();
  private ServerProcess process;

  private S3Server() {
    process = launch();
  }

  public static S3Server start() {
    return new S3Server();
  }

  /** Host and port. */
  public String address() {
    return Ports.HOST + ":" + port;
  }

  /** The parameters with which a job reaches it. */
  public Map<String, String> parameters() {
    return Map.of(
        "accessKey", ACCESS_KEY,
        "secretKey", SECRET_KEY,
        "region", REGION,
        "secure-connection", "false");
  }

  /** Kills the server, and returns when it answers again on the same port and data. */
  public synchronized void crashAndRestart() {
    process.kill();
    process = launch();
  }

  @Override
  public synchronized void close() {
    process.kill();
    Folders.delete(folder);
  }

  private ServerProcess launch() {
    ProcessBuilder command =
        new ProcessBuilder(
            program.toString(),
            "server",
            "--quiet",
            "--address=" + address(),
            "--certs-dir=certs",
            "data");
    command.environment().keySet().removeIf(name -> name.startsWith("MINIO_"));
    command
        .environment()
        .putAll(
            Map.of(
                "HOME",
                folder.toString(),
                "MINIO_ROOT_USER",
                ACCESS_KEY,
                "MINIO_ROOT_PASSWORD",
                SECRET_KEY,
                "MINIO_SITE_REGION",
                REGION,
                "MINIO_BROWSER",
                "off",
                "MINIO_UPDATE",
                "off",
                "MINIO_CALLHOME_ENABLE",
                "off"));
    ServerProcess started =
        new ServerProcess(
            "MinIO", command.directory(folder.toFile()), folder.resolve("log"), "KILL", folder);
    started.awaitReady(this::isReady);
    return started;
  }

  private boolean isReady() {
    URI health = URI.create("http://" + address() + "/minio/health/cluster");
    try {
      HttpURLConnection connection =
          (HttpURLConnection) health.toURL().openConnection(Proxy.NO_PROXY);
      connection.setReadTimeout(5000);
      return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
    } catch (IOException e) {
      return false;
    }
  }
}
