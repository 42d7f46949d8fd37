package io.rowferry.benchmark.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import io.rowferry.servers.Jars;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Reads one backlog of inserts again and again, each time from a slot of its own. */
public record BridgeRate(long rows) {
  private static final int TRANSACTION_ROWS = 100;

  private static final Map<String, String> FORMATS =
      new TreeMap<>(
          Map.of(
              "bare engine, JSON",
              "io.debezium.engine.format.Json",
              "bare engine, not serialised",
              "io.debezium.embedded.Connect"));

  public void run(int repeats) {
    long changes = (rows + TRANSACTION_ROWS - 1) / TRANSACTION_ROWS * TRANSACTION_ROWS;
    try (StreamBenchmarkServers bench = new StreamBenchmarkServers("")) {
      Database source = bench.newSource();
      StreamBenchmarkServers.execute(source, "CREATE PUBLICATION bare FOR TABLE orders");
      for (int round = 0; round <= repeats; round++) {
        bench.create("bridge" + round, source, null);
        bench.command("bridge" + round, "stop");
        for (String format : FORMATS.values()) {
          StreamBenchmarkServers.execute(
              source,
              "SELECT pg_create_logical_replication_slot('"
                  + slot(format, round)
                  + "', 'pgoutput')");
        }
      }
      StreamBenchmarkServers.execute(
          source,
          "SET synchronous_commit = off",
          "DO 'BEGIN FOR t IN 1..%d BY %d LOOP INSERT INTO orders SELECT %s FROM generate_series(t, t + %2$d - 1) i; COMMIT; END LOOP; END'"
              .formatted(changes, TRANSACTION_ROWS, StreamBenchmarkServers.ROW.replace("'", "''")),
          "VACUUM ANALYZE",
          "CHECKPOINT");
      race(bench, source, changes, repeats)
          .print(
              "The bridge: %s in transactions of %d, from PostgreSQL's log"
                  .formatted(NumberFormats.count(changes, "insert"), TRANSACTION_ROWS));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Rates race(
      StreamBenchmarkServers bench, Database source, long changes, int repeats) throws IOException {
    Process bare = bareEngine(bench, source, changes);
    Rates rates = new Rates();
    try (BufferedReader answers = bare.inputReader(UTF_8);
        BufferedWriter requests = bare.outputWriter(UTF_8)) {
      for (int round = 0; round <= repeats; round++) {
        for (Map.Entry<String, String> format : FORMATS.entrySet()) {
          requests.write(slot(format.getValue(), round) + " " + format.getValue() + "\n");
          requests.flush();
          String answer =
              answers
                  .lines()
                  .filter(line -> line.startsWith("seconds "))
                  .findFirst()
                  .orElseThrow(() -> new CommandFailure("The bare engine failed."));
          rates.add(
              format.getKey(), changes, Double.parseDouble(answer.substring("seconds ".length())));
        }
        String name = "bridge" + round;
        bench.command(name, "start");
        long first = bench.awaitCount(name, "published", 1);
        long early = bench.count(name, "published");
        rates.add(
            "rowferry, JSON committed in Kafka",
            changes - early,
            (bench.awaitCount(name, "published", changes) - first) / 1e9);
        bench.command(name, "stop");
      }
    } finally {
      bare.destroy();
    }
    return rates;
  }

  /** With the same collector as the CDC app, which is the JVM's own choice. */
  private static Process bareEngine(StreamBenchmarkServers bench, Database source, long changes)
      throws IOException {
    Path home = Path.of(System.getProperty("rowferry.home"));
    ProcessBuilder command =
        new Jars(
                Jars.ofRole(home, "cdc").classPath()
                    + File.pathSeparator
                    + Jars.ofRole(home, "benchmark").classPath().split(File.pathSeparator, 2)[0])
            .java(
                "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                "-Dslf4j.internal.verbosity=ERROR",
                "io.rowferry.benchmark.stream.BareEngine",
                "" + bench.sources.port(),
                source.name(),
                source.user(),
                "" + changes);
    command.command().remove("-XX:+UseSerialGC");
    command.environment().put("PGPASSWORD", source.password());
    return command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static String slot(String format, int round) {
    return format.substring(format.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT) + round;
  }
}
