package io.rowferry.benchmark.stream;

import io.rowferry.servers.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Applies a backlog of updates that are spread over a whole Iceberg table. Each round starts the
 * stream anew, so its time includes building the key index, and the wait for the last commit.
 */
public record IcebergUpdateRate(long rows, Path folder) {
  private static final String NAME = "lake";

  private static final int ROWS_IN_TRANSACTION = 100;

  /** A prime, so that stepping by it visits rows far apart, and no row twice. */
  private static final long STEP = 1_000_003;

  public void run(int repeats) {
    long transactions = Math.max(1, rows / 5 / ROWS_IN_TRANSACTION);
    long updates = transactions * ROWS_IN_TRANSACTION;
    Rates rates = new Rates();
    try (StreamBenchmarkServers bench = new StreamBenchmarkServers("")) {
      Database source = bench.newSource();
      StreamBenchmarkServers.execute(
          source,
          "INSERT INTO orders SELECT %s FROM generate_series(0, %d) i"
              .formatted(StreamBenchmarkServers.ROW, Math.max(rows, updates) - 1));
      bench.createWith(
          NAME,
          source,
          stream ->
              stream
                  .put("transport", "direct")
                  .putObject("replica")
                  .put("connect", "iceberg:" + folder.resolve(NAME))
                  .put("verifyLoad", false)
                  .putObject("parameters")
                  .put("commitSeconds", "10"));
      for (int round = 0; round <= repeats; round++) {
        bench.command(NAME, "stop");
        bench.awaitNoCount(NAME, "applied");
        StreamBenchmarkServers.execute(
            source,
            "SET synchronous_commit = off",
            """
            DO $$BEGIN FOR n IN %d..%d LOOP
              UPDATE orders SET total = total + 1 WHERE id = ANY (ARRAY(
                SELECT (n::bigint * %d + k) * %d %% %d FROM generate_series(1, %3$d) k));
              COMMIT;
            END LOOP; END$$"""
                .formatted(
                    round * transactions,
                    (round + 1) * transactions - 1,
                    ROWS_IN_TRANSACTION,
                    STEP,
                    Math.max(rows, updates)));
        long start = System.nanoTime();
        bench.command(NAME, "start");
        rates.add(
            "rowferry, direct transport",
            updates,
            (double) (bench.awaitCount(NAME, "applied", updates) - start) / 1e9);
      }
      String peak = peakMemory(bench.app().pid());
      bench.requireEqual(NAME);
      rates.print("A stream: %,d updates to an Iceberg table of %,d rows".formatted(updates, rows));
      System.out.println("The CDC app's peak memory: " + peak);
    }
  }

  private static String peakMemory(long pid) {
    try (Stream<String> lines = Files.lines(Path.of("/proc", String.valueOf(pid), "status"))) {
      return lines
          .filter(line -> line.startsWith("VmHWM:"))
          .findAny()
          .orElseThrow()
          .replaceFirst("\\S+\\s+", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
