package io.rowferry.benchmark.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.SerializationFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A Debezium engine that discards its events, as a program of its own. Each line of its input names
 * a slot and a format, and it answers with the seconds from the first event to the last.
 */
public final class BareEngine {
  private BareEngine() {}

  /** The arguments are the port, the database, the user and the number of events in each slot. */
  public static void main(String[] arguments)
      throws IOException, ClassNotFoundException, InterruptedException {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] request = line.split(" ", 2);
      Properties settings = new Properties();
      settings.putAll(
          Map.of(
              "database.hostname",
              "127.0.0.1",
              "database.port",
              arguments[0],
              "database.dbname",
              arguments[1],
              "database.user",
              arguments[2],
              "database.password",
              requireNonNull(System.getenv("PGPASSWORD"))));
      settings.putAll(
          Map.of(
              "name",
              request[0],
              "topic.prefix",
              request[0],
              "slot.name",
              request[0],
              "publication.name",
              "bare",
              "connector.class",
              "io.debezium.connector.postgresql.PostgresConnector",
              "plugin.name",
              "pgoutput",
              "snapshot.mode",
              "no_data",
              "offset.storage",
              "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
              "poll.interval.ms",
              "20"));
      System.out.println(
          "seconds " + time(settings, format(request[1]), Long.parseLong(arguments[3])));
    }
    System.exit(0);
  }

  @SuppressWarnings("unchecked")
  private static Class<SerializationFormat<Object>> format(String name)
      throws ClassNotFoundException {
    return (Class<SerializationFormat<Object>>) Class.forName(name);
  }

  private static double time(
      Properties settings, Class<SerializationFormat<Object>> format, long events)
      throws IOException, InterruptedException {
    AtomicLong first = new AtomicLong();
    AtomicLong seen = new AtomicLong();
    CompletableFuture<Long> last = new CompletableFuture<>();
    DebeziumEngine<?> engine =
        DebeziumEngine.create(format)
            .using(settings)
            .using(
                (succeeded, message, error) ->
                    last.completeExceptionally(new IllegalStateException(message, error)))
            .notifying(
                (records, committer) -> {
                  first.compareAndSet(0, System.nanoTime());
                  if (seen.addAndGet(records.size()) >= events) {
                    last.complete(System.nanoTime());
                  }
                })
            .build();
    Thread thread = new Thread(engine);
    thread.start();
    double seconds = (last.join() - first.get()) / 1e9;
    engine.close();
    thread.join();
    return seconds;
  }
}
