package io.rowferry.benchmark;

import io.rowferry.servers.Baselines;
import io.rowferry.servers.Programs;
import io.rowferry.servers.S3Server;
import java.util.List;
import java.util.Map;

/** CSV in S3, compared with MinIO's client. */
final class S3Files {
  private static final String BUCKET = "benchmark";
  private static final String OBJECT = BUCKET + "/orders.csv";
  private static final String ALIAS = "lab";

  private S3Files() {}

  static PipedFile csv(BenchmarkServers servers) {
    S3Server server = S3Server.start();
    servers.closeLater(server::close);
    String object = ALIAS + "/" + OBJECT;
    Runnable empty =
        () -> Programs.run(client(servers, server, "rm", "-r", "--force", ALIAS + "/" + BUCKET));
    Programs.run(
        client(servers, server, "mb", "-p", "--region", S3Server.REGION, ALIAS + "/" + BUCKET));
    return new PipedFile(
        "CSV in S3",
        "s3://" + server.address() + "/" + OBJECT,
        server.parameters(),
        "mc",
        client(servers, server, "pipe", "--part-size", "16MiB", object),
        client(servers, server, "cat", object),
        empty);
  }

  private static ProcessBuilder client(
      BenchmarkServers servers, S3Server server, String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            Baselines.s3Client().toString(),
            "--quiet",
            "--config-dir",
            servers.folder().resolve("mc").toString());
    command.command().addAll(List.of(arguments));
    command
        .environment()
        .putAll(
            Map.of(
                "MC_HOST_" + ALIAS,
                "http://%s:%s@%s"
                    .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY, server.address()),
                "MC_REGION",
                S3Server.REGION));
    return command;
  }
}
