package io.rowferry.benchmark;

import io.rowferry.benchmark.stream.ApplierRate;
import io.rowferry.benchmark.stream.BridgeRate;
import io.rowferry.benchmark.stream.Lag;
import io.rowferry.benchmark.stream.LargeTransaction;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.copy.Figures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What can be measured. A new route or baseline is added here. Iterates over the names. */
final class Scenarios implements Iterable<String> {
  private static final Map<String, Function<Lab, Trial>> ALL =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("postgres", lab -> postgresOrders(lab, lab.rows())),
              Map.entry("one-row", lab -> postgresOrders(lab, 1)),
              Map.entry("csv-load", CsvScenarios::load),
              Map.entry("csv-export", CsvScenarios::export),
              Map.entry("mariadb", MariadbScenario::of),
              Map.entry("mongodb", MongoScenario::of),
              Map.entry("to-parquet", lab -> ColumnarFiles.parquet(lab).asSink(lab)),
              Map.entry("from-parquet", lab -> ColumnarFiles.parquet(lab).asSource(lab)),
              Map.entry("to-orc", lab -> ColumnarFiles.orc(lab).asSink(lab)),
              Map.entry("from-orc", lab -> ColumnarFiles.orc(lab).asSource(lab)),
              Map.entry("to-s3", lab -> S3Files.csv(lab).asSink(lab)),
              Map.entry("from-s3", lab -> S3Files.csv(lab).asSource(lab)),
              Map.entry("api", lab -> new ApiLatency(lab, 2000)),
              Map.entry("api-saturated", lab -> new ApiLatency(lab, 0)),
              Map.entry("kafka", KafkaScenario::of),
              Map.entry("cdc-bridge", lab -> new BridgeRate(lab.rows())::run),
              Map.entry("cdc-applier", lab -> new ApplierRate(lab.rows())::run),
              Map.entry("cdc-lag", lab -> Lag::run),
              Map.entry("cdc-memory", lab -> repeats -> new LargeTransaction(lab.rows()).run()),
              Map.entry("h2", H2Scenario::of)));

  static Function<Lab, Trial> named(String name) {
    Function<Lab, Trial> scenario = ALL.get(name);
    if (scenario == null) {
      throw new CommandFailure("--scenario '" + name + "' is not one of " + ALL.keySet() + ".");
    }
    return scenario;
  }

  @Override
  public Iterator<String> iterator() {
    return ALL.keySet().iterator();
  }

  private static Scenario postgresOrders(Lab lab, long rows) {
    System.err.println("Generating " + Figures.count(rows, "row") + "...");
    PostgresTable source = Orders.filled(lab.postgres("source"), rows);
    PostgresTable sink = PostgresTable.create(lab.postgres("sink"), "orders", Orders.CREATE);
    Path job = lab.ordersJob(source, sink);
    return new Scenario(
        "PostgreSQL to PostgreSQL: %s into an existing table with its primary key, %d at once"
            .formatted(Figures.count(rows, "row"), lab.jobs()),
        source,
        sink,
        List.of(
            binaryPipes(source, sink, rows, lab.jobs()), lab.commandLine(job), lab.worker(job)));
  }

  /** Each pipe takes an equal range of the ids, which run from 1. */
  private static Contender binaryPipes(
      PostgresTable source, PostgresTable sink, long rows, int count) {
    List<List<ProcessBuilder>> pipes = new ArrayList<>();
    for (int pipe = 0; pipe < count; pipe++) {
      String select =
          "SELECT * FROM %s WHERE id > %d AND id <= %d"
              .formatted(source.name(), rows * pipe / count, rows * (pipe + 1) / count);
      pipes.add(
          List.of(
              source.psql("COPY (" + select + ") TO STDOUT (FORMAT binary)"),
              sink.psql("COPY " + sink.name() + " FROM STDIN (FORMAT binary)")));
    }
    return new Contender("psql binary COPY pipes", false, () -> Meter.ofPipelines(pipes));
  }
}
