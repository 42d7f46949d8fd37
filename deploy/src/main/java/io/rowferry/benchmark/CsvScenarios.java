package io.rowferry.benchmark;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import io.rowferry.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Copies between a CSV file and PostgreSQL, compared with psql's {@code \copy}. */
final class CsvScenarios {
  private CsvScenarios() {}

  static Scenario load(BenchmarkServers servers) {
    PostgresTable orders = servers.sourceOrders();
    CsvFile file = CsvFile.in(servers, "load.csv");
    Programs.run(file.copy(orders, "TO"));
    PostgresTable sink = servers.sinkOrders();
    return scenario(
        servers,
        "CSV to PostgreSQL: %s into an existing table with its primary key, %d at once",
        file,
        sink,
        file.copy(sink, "FROM"));
  }

  static Scenario export(BenchmarkServers servers) {
    PostgresTable orders = servers.sourceOrders();
    CsvFile file = CsvFile.in(servers, "export.csv");
    return scenario(
        servers,
        "PostgreSQL to CSV: %s into one file, %d at once",
        orders,
        file,
        file.copy(orders, "TO"));
  }

  private static Scenario scenario(
      BenchmarkServers servers,
      String title,
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      ProcessBuilder psql) {
    Path job = servers.ordersJob(source, sink);
    return new Scenario(
        title.formatted(NumberFormats.count(servers.rows(), "row"), servers.jobs()),
        source,
        sink,
        List.of(
            Contender.piped("psql \\copy", List.of(List.of(psql))),
            servers.commandLine(job),
            servers.worker(job)));
  }

  /**
   * A file with a header.
   *
   * @param scratch where psql loads it for its checksum
   */
  private record CsvFile(Path path, PostgresTable scratch) implements ScenarioEndpoint {
    static CsvFile in(BenchmarkServers servers, String name) {
      return new CsvFile(servers.folder().resolve(name), servers.scratchOrders());
    }

    ProcessBuilder copy(PostgresTable table, String direction) {
      return table.psql(
          "\\copy %s %s '%s' (FORMAT csv, HEADER, ENCODING 'UTF8')"
              .formatted(table.name(), direction, path.toString().replace("'", "''")));
    }

    @Override
    public Database database() {
      return new Database("", "file:" + path, "", "");
    }

    @Override
    public String checksum() {
      Programs.run(copy(scratch, "FROM"));
      String checksum = scratch.checksum();
      scratch.reset();
      return checksum;
    }

    @Override
    public void reset() {
      try {
        Files.deleteIfExists(path);
      } catch (IOException e) {
        throw new CommandFailure(path + " cannot be deleted: " + e.getMessage());
      }
    }
  }
}
