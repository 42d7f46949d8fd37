package io.rowferry.benchmark;

import static java.util.Objects.requireNonNull;

import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import io.rowferry.servers.Folders;
import io.rowferry.servers.KafkaServer;
import io.rowferry.servers.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** PostgreSQL to Kafka, compared with psql's JSON piped to Kafka's console producer. */
final class KafkaScenario {
  private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

  /** CSV that never quotes or splits a line of JSON. */
  private static final String LINES = " (FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02')";

  private KafkaScenario() {}

  /**
   * For its checksum, the topic's messages are parsed into the PostgreSQL table {@code scratch}.
   */
  private record Topic(String address, PostgresTable scratch, Path file)
      implements ScenarioEndpoint {
    @Override
    public Database database() {
      return new Database("", "kafka://" + address, "", "");
    }

    @Override
    public String checksum() {
      try (KafkaConsumer<String, String> consumer =
              new KafkaConsumer<>(settings(), new StringDeserializer(), new StringDeserializer());
          Writer lines = Files.newBufferedWriter(file)) {
        consumer.assign(List.of(ORDERS));
        consumer.seekToBeginning(List.of(ORDERS));
        long end = requireNonNull(consumer.endOffsets(List.of(ORDERS)).get(ORDERS));
        while (consumer.position(ORDERS) < end) {
          for (var message : consumer.poll(Duration.ofSeconds(1))) {
            lines.append(message.value()).append('\n');
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      ProcessBuilder parse =
          scratch.psql(
              "CREATE TEMP TABLE messages(j json); COPY messages FROM STDIN"
                  + LINES
                  + "; INSERT INTO orders SELECT t.* FROM messages, json_populate_record(NULL::orders, j) t");
      scratch.reset();
      Programs.run(parse.redirectInput(file.toFile()));
      String checksum = scratch.checksum();
      scratch.reset();
      Folders.delete(file);
      return checksum;
    }

    @Override
    public void reset() {
      try (Admin admin = Admin.create(settings())) {
        if (admin.listTopics().names().get().contains(ORDERS.topic())) {
          admin.deleteTopics(List.of(ORDERS.topic())).all().get();
        }
        admin.createTopics(List.of(new NewTopic(ORDERS.topic(), 1, (short) 1))).all().get();
      } catch (ExecutionException | InterruptedException e) {
        throw new IllegalStateException("The topic cannot be reset: " + e.getMessage(), e);
      }
    }

    private Map<String, Object> settings() {
      return Map.of("bootstrap.servers", address);
    }
  }

  static Scenario of(BenchmarkServers servers) {
    PostgresTable source = servers.sourceOrders();
    KafkaServer broker = KafkaServer.start(servers.jars());
    servers.closeLater(broker::close);
    Topic sink =
        new Topic(
            broker.address(),
            PostgresTable.create(
                servers.postgres("source"),
                "orders",
                OrdersDataset.CREATE
                    .replace("TABLE", "UNLOGGED TABLE")
                    .replace(" PRIMARY KEY", "")),
            servers.folder().resolve("messages"));
    List<ProcessBuilder> pipe =
        List.of(
            source.psql("COPY (SELECT row_to_json(orders) FROM orders) TO STDOUT" + LINES),
            servers
                .jars()
                .java(
                    "-Xmx256m",
                    "org.apache.kafka.tools.ConsoleProducer",
                    "--bootstrap-server",
                    broker.address(),
                    "--topic",
                    ORDERS.topic(),
                    "--batch-size",
                    "262144"));
    return new Scenario(
        "PostgreSQL to Kafka: %s, %d at once"
            .formatted(NumberFormats.count(servers.rows(), "row"), servers.jobs()),
        source,
        sink,
        List.of(
            Contender.piped("psql and console producer", List.of(pipe)),
            servers.commandLine(servers.ordersJob(source, sink))));
  }
}
