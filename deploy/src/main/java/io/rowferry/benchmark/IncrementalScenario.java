package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Times the same number of changes in a full-size table and in one a fiftieth of its size. */
record IncrementalScenario(BenchmarkServers servers) implements Measurement {
  private static final int CHANGES = 10_000;

  private record Size(
      long rows,
      PostgresTable source,
      PostgresTable sink,
      Contender contender,
      List<ResourceUsage> runs) {}

  @Override
  public void run(int repeats) {
    List<Size> sizes = List.of(size(Math.max(1, servers.rows() / 50)), size(servers.rows()));
    for (int round = 1; round <= repeats; round++) {
      for (Size size : sizes) {
        size.source()
            .run(
                "UPDATE orders SET amount = amount + 1, updated_at = (SELECT max(updated_at) FROM orders) + (1 + id / %1$d) * interval '1 second' WHERE id IN (SELECT generate_series(%2$d, %3$d, %1$d))"
                    .formatted(Math.max(1, size.rows() / CHANGES), round, size.rows()));
        size.runs().add(size.contender().copy().get());
        ScenarioRunner.requireEqual(
            "An incremental run", size.sink().checksum(), size.source().checksum());
      }
    }
    System.out.printf(
        "%nAn incremental run after %s, by a watermark with an index%n%12s %8s%n",
        NumberFormats.count(CHANGES, "update"), "rows", "wall s");
    for (Size size : sizes) {
      System.out.printf(
          Locale.ROOT, "%,12d %8.2f%n", size.rows(), ResourceUsage.median(size.runs()).wall());
    }
  }

  private Size size(long rows) {
    PostgresTable source = OrdersDataset.filled(servers.postgres("source"), rows);
    source.run("CREATE INDEX ON orders (updated_at)");
    PostgresTable sink = servers.sinkOrders();
    servers.copy(servers.ordersJob(source, sink));
    // This run only saves the watermark.
    servers.copy(job(source, sink, source.run("SELECT max(updated_at) FROM orders")));
    sink.run("VACUUM ANALYZE orders");
    return new Size(
        rows, source, sink, servers.commandLine(job(source, sink, null)), new ArrayList<>());
  }

  private Path job(ScenarioEndpoint source, ScenarioEndpoint sink, @Nullable String from) {
    return servers.ordersJob(
        source,
        sink,
        document -> {
          document.put("mode", "incremental");
          document
              .putObject("incremental")
              .put("watermarkColumn", "updated_at")
              .put("watermarkValue", from);
        });
  }
}
