package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import io.rowferry.servers.H2Server;
import io.rowferry.servers.Jars;
import io.rowferry.servers.Programs;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL to H2 through generic JDBC, compared with psql's CSV loaded by H2's CSVREAD. */
final class H2Scenario {
  private H2Scenario() {}

  /**
   * For its checksum, H2's rows are exported and loaded into the PostgreSQL table {@code scratch}.
   */
  private record Table(
      BenchmarkServers servers, Database database, PostgresTable scratch, Path file)
      implements ScenarioEndpoint {
    @Override
    public String checksum() {
      Programs.run(shell("CALL CSVWRITE('" + file + "', 'SELECT * FROM orders', 'charset=UTF-8')"));
      scratch.reset();
      Programs.run(
          scratch.psql("COPY orders FROM STDIN (FORMAT csv, HEADER)").redirectInput(file.toFile()));
      return scratch.checksum();
    }

    @Override
    public void reset() {
      Programs.run(shell("TRUNCATE TABLE orders; CHECKPOINT SYNC"));
    }

    ProcessBuilder shell(String sql) {
      return Jars.ofThisJvm()
          .java(
              "org.h2.tools.Shell",
              "-url",
              database.url(),
              "-user",
              database.user(),
              "-password",
              database.password(),
              "-sql",
              sql);
    }
  }

  static Scenario of(BenchmarkServers servers) {
    PostgresTable source = servers.sourceOrders();
    installDriver(servers);
    H2Server server = new H2Server(Jars.ofThisJvm());
    servers.closeLater(server::close);
    Path file = servers.folder().resolve("h2.csv");
    Table sink =
        new Table(
            servers,
            server.database(),
            PostgresTable.create(servers.postgres("source"), "orders", OrdersDataset.CREATE),
            file);
    Programs.run(sink.shell(OrdersDataset.CREATE));
    ProcessBuilder export = source.psql("COPY orders TO STDOUT (FORMAT csv, HEADER)");
    export.command().add("--output=" + file);
    ProcessBuilder load =
        sink.shell(
            "INSERT INTO orders SELECT * FROM CSVREAD('" + file + "', NULL, 'charset=UTF-8')");
    return new Scenario(
        "PostgreSQL to H2: %s, %d at once"
            .formatted(NumberFormats.count(servers.rows(), "row"), servers.jobs()),
        source,
        sink,
        List.of(
            new Contender(
                "psql, then CSVREAD",
                false,
                () ->
                    ProcessMeter.ofPipelines(List.of(List.of(export)))
                        .then(ProcessMeter.ofPipelines(List.of(List.of(load))))),
            servers.commandLine(servers.ordersJob(source, sink))));
  }

  private static void installDriver(BenchmarkServers servers) {
    String jar =
        Stream.of(Jars.ofThisJvm().classPath().split(File.pathSeparator))
            .filter(path -> path.matches(".*/h2-[^/]*"))
            .findFirst()
            .orElseThrow();
    try {
      Files.copy(Path.of(jar), Files.createDirectories(servers.drivers()).resolve("h2.jar"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
