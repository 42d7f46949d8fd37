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

  static Scenario load(BenchmarkServers lab) {
    PostgresTable orders = orders(lab);
    CsvFile file = CsvFile.in(lab, "load.csv");
    Programs.run(file.copy(orders, "TO"));
    PostgresTable sink = PostgresTable.create(lab.postgres("sink"), "orders", OrdersDataset.CREATE);
    return scenario(
        lab,
        "CSV to PostgreSQL: %s into an existing table with its primary key, %d at once",
        file,
        sink,
        file.copy(sink, "FROM"));
  }

  static Scenario export(BenchmarkServers lab) {
    PostgresTable orders = orders(lab);
    CsvFile file = CsvFile.in(lab, "export.csv");
    return scenario(
        lab,
        "PostgreSQL to CSV: %s into one file, %d at once",
        orders,
        file,
        file.copy(orders, "TO"));
  }

  private static PostgresTable orders(BenchmarkServers lab) {

    return OrdersDataset.filled(lab.postgres("source"), lab.rows());
  }

  private static Scenario scenario(
      BenchmarkServers lab,
      String title,
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      ProcessBuilder psql) {
    Path job = lab.ordersJob(source, sink);
    return new Scenario(
        title.formatted(NumberFormats.count(lab.rows(), "row"), lab.jobs()),
        source,
        sink,
        List.of(
            new Contender(
                "psql \\copy", false, () -> ProcessMeter.ofPipelines(List.of(List.of(psql)))),
            lab.commandLine(job),
            lab.worker(job)));
  }

  /**
   * A file with a header.
   *
   * @param scratch where psql loads it for its checksum
   */
  private record CsvFile(Path path, PostgresTable scratch) implements ScenarioEndpoint {
    static CsvFile in(BenchmarkServers lab, String name) {
      return new CsvFile(
          lab.folder().resolve(name),
          PostgresTable.create(
              lab.postgres("sink"),
              "orders",
              OrdersDataset.CREATE.replace("TABLE", "UNLOGGED TABLE").replace(" PRIMARY KEY", "")));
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
