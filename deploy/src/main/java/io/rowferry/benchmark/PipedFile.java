package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The orders in a file that another program can convert to and from CSV. That program, piped to
 * psql, is the baseline, and also checks what Rowferry writes.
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

  Scenario asSink(BenchmarkServers servers) {
    return asSink(servers, servers.sourceOrders());
  }

  Scenario asSink(BenchmarkServers servers, PostgresTable source) {
    ScenarioEndpoint file = new FileSide(this, servers.scratchOrders());
    return scenario(servers, "PostgreSQL to " + format, source, file, "/sink", export(source));
  }

  Scenario asSource(BenchmarkServers servers) {
    ProcessMeter.ofPipelines(List.of(export(servers.sourceOrders())));
    PostgresTable sink = servers.sinkOrders();
    ScenarioEndpoint file = new FileSide(this, sink);
    return scenario(servers, format + " to PostgreSQL", file, sink, "/source", load(sink));
  }

  private Scenario scenario(
      BenchmarkServers servers,
      String title,
      ScenarioEndpoint source,
      ScenarioEndpoint sink,
      String end,
      List<ProcessBuilder> baseline) {
    Path job =
        servers.ordersJob(
            source,
            sink,
            document -> parameters.forEach(document.withObject(end + "/parameters")::put));
    return new Scenario(
        "%s: %s, %d at once"
            .formatted(title, NumberFormats.count(servers.rows(), "row"), servers.jobs()),
        source,
        sink,
        List.of(Contender.piped("psql and " + tool, List.of(baseline)), servers.commandLine(job)));
  }

  private List<ProcessBuilder> export(PostgresTable table) {
    return List.of(table.psql("COPY orders TO STDOUT (FORMAT csv, HEADER)"), writer);
  }

  private List<ProcessBuilder> load(PostgresTable table) {
    return List.of(reader, table.psql("COPY orders FROM STDIN (FORMAT csv, HEADER)"));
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
