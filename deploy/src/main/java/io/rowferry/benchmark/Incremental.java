package io.rowferry.benchmark;

import io.rowferry.cli.copy.Figures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The same number of changes, in a table of a fiftieth of the rows and in one of all of them. */
record Incremental(Lab lab) implements Trial {
  private static final int CHANGES = 10_000;

  @Override
  public void run(int repeats) {
    System.out.printf(
        "%nAn incremental run after %s, by a watermark with an index%n%12s %8s%n",
        Figures.count(CHANGES, "update"), "rows", "wall s");
    for (long rows : List.of(Math.max(1, lab.rows() / 50), lab.rows())) {
      System.out.printf(Locale.ROOT, "%,12d %8.2f%n", rows, measure(rows, repeats).wall());
    }
  }

  private Usage measure(long rows, int repeats) {
    PostgresTable source = Orders.filled(lab.postgres("source"), rows);
    source.run("CREATE INDEX ON orders (updated_at)");
    PostgresTable sink = PostgresTable.create(lab.postgres("sink"), "orders", Orders.CREATE);
    lab.copy(lab.ordersJob(source, sink));
    // Only to have the watermark remembered.
    lab.copy(job(source, sink, source.run("SELECT max(updated_at) FROM orders")));
    sink.run("VACUUM ANALYZE orders");
    Contender contender = lab.commandLine(job(source, sink, null));
    List<Usage> runs = new ArrayList<>();
    for (int round = 0; round < repeats; round++) {
      source.run(
          "UPDATE orders SET amount = amount + 1, updated_at = (SELECT max(updated_at) FROM orders) + (1 + id / %1$d) * interval '1 second' WHERE id IN (SELECT generate_series(%2$d, %3$d, %1$d))"
              .formatted(Math.max(1, rows / CHANGES), 1 + round, rows));
      runs.add(contender.copy().get());
    }
    Race.requireEqual("An incremental run", sink.checksum(), source.checksum());
    return Usage.median(runs);
  }

  private Path job(Side source, Side sink, @Nullable String from) {
    return lab.jobFile(
        source,
        sink,
        document -> {
          document.put("mode", "incremental").withObject("/source").put("table", "orders");
          document
              .putObject("incremental")
              .put("watermarkColumn", "updated_at")
              .put("watermarkValue", from);
        });
  }
}
