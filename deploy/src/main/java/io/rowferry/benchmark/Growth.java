package io.rowferry.benchmark;

import io.rowferry.cli.copy.Figures;
import java.util.List;
import java.util.Locale;

/** The same copy at a tenth of the rows, and at all of them. */
record Growth(Lab lab) implements Trial {
  @Override
  public void run(int repeats) {
    Usage small = copy(Math.max(1, lab.rows() / 10), repeats);
    Usage large = copy(lab.rows(), repeats);
    System.out.printf(
        Locale.ROOT,
        "%nTen times the rows took %.1f times the time and %.2f times the memory.%n",
        large.wall() / small.wall(),
        large.peakMegabytes() / small.peakMegabytes());
  }

  private Usage copy(long rows, int repeats) {
    PostgresTable source = Orders.filled(lab.postgres("source"), rows);
    PostgresTable sink = PostgresTable.create(lab.postgres("sink"), "orders", Orders.CREATE);
    return Race.run(
        new Scenario(
            "PostgreSQL to PostgreSQL: " + Figures.count(rows, "row"),
            source,
            sink,
            List.of(lab.commandLine(lab.ordersJob(source, sink)))),
        repeats);
  }
}
