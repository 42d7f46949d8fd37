package io.rowferry.benchmark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The orders in a file that another program can convert to and from CSV. That program, piped to psql, is the baseline, and also checks what Rowferry writes.
 *
 * @param writer takes CSV with a header on its standard input
 * @param reader prints the file as CSV
 */
record PipedFile(
    String format,
    String url,
    Map<String, String> parameters,
    String tool,
    ProcessBuilder writer,
    ProcessBuilder reader,
    Runnable remove) {

  Scenario asSink(BenchmarkServers lab) {
    PostgresTable source = OrdersDataset.filled(lab.postgres("source"), lab.rows());
    ScenarioEndpoint file = new FileSide(this, emptyTable(lab));
    return scenario(lab, "PostgreSQL to " + format, source, file, "/sink", export(source));
  }

  Scenario asSource(BenchmarkServers lab) {
    ProcessMeter.ofPipelines(
        List.of(export(OrdersDataset.filled(lab.postgres("source"), lab.rows()))));
    PostgresTable sink = emptyTable(lab);
    ScenarioEndpoint file = new FileSide(this, sink);
    return scenario(lab, format + " to PostgreSQL", file, sink, "/source", load(sink));
  }

  private Scenario scenario(
      BenchmarkServers lab,
      String title,
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      String end,
      List<ProcessBuilder> baseline) {
    Path job =
        lab.jobFile(
            source,
            sink,
            document -> {
              document.withObject("/source").put("table", "orders");
              ObjectNode given = document.withObject(end + "/parameters");
              parameters.forEach(given::put);
            });
    return new Scenario(
        "%s: %s, %d at once".formatted(title, NumberFormats.count(lab.rows(), "row"), lab.jobs()),
        source,
        sink,
        List.of(
            new Contender(
                "psql and " + tool, false, () -> ProcessMeter.ofPipelines(List.of(baseline))),
            lab.commandLine(job)));
  }

  private List<ProcessBuilder> export(PostgresTable table) {
    return List.of(table.psql("COPY orders TO STDOUT (FORMAT csv, HEADER)"), writer);
  }

  private List<ProcessBuilder> load(PostgresTable table) {
    return List.of(reader, table.psql("COPY orders FROM STDIN (FORMAT csv, HEADER)"));
  }

  private static PostgresTable emptyTable(BenchmarkServers lab) {
    return PostgresTable.create(lab.postgres("sink"), "orders", OrdersDataset.CREATE);
  }

  private record FileSide(PipedFile file, PostgresTable scratch) implements ScenarioEndpoint {
    @Override
    public Database database() {
      return new Database("", file.url(), "", "");
    }

    @Override
    public String checksum() {
      scratch.reset();
      ProcessMeter.ofPipelines(List.of(file.load(scratch)));
      String checksum = scratch.checksum();
      scratch.reset();
      return checksum;
    }

    @Override
    public void reset() {
      file.remove().run();
    }
  }
}
