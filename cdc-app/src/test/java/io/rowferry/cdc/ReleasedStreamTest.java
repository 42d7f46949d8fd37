package io.rowferry.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.apply.WorkerPosition;
import io.rowferry.cdc.bridge.LayoutRecords;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.PageReader;
import io.rowferry.connectors.table.TableName;
import io.rowferry.servers.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** What a stream of a release left in its topics and in its replica's ledger. */
class ReleasedStreamTest {
  private static final Path STORED = Path.of("src/test/resources/released/0.1");
  private static final TableName ORDERS = new TableName("public", "orders");
  private static final TableName NOTES = new TableName("public", "notes");

  @Test
  void itsStateOpens() throws Exception {
    Map<String, String> kafka = Map.of("bootstrap.servers", TestServers.kafka().address());
    StreamTopics topics = new StreamTopics(new KafkaCluster(kafka), "released");
    topics.ensureOwn();
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(Map.copyOf(kafka), new StringSerializer(), new StringSerializer())) {
      for (String line : Files.readAllLines(STORED.resolve("state.txt"))) {
        String[] record = line.split(" ", 2);
        producer.send(new ProducerRecord<>(topics.state(), record[0], record[1])).get();
      }
    }

    StoredState state = StoredState.read(topics);

    assertThat(state.tables().names()).containsExactly(NOTES, ORDERS);
    assertThat(state.position().order()).isEqualTo("00000000000000000218b968");
    assertThat(state.shapes()).containsOnlyKeys("shape/public.notes", "shape/public.orders");
    // An unchanged table must not be published as a schema change again.
    assertThat(
            Files.readAllLines(STORED.resolve("ordered.base64")).stream()
                .flatMap(page -> PageReader.read(Base64.getDecoder().decode(page)).stream())
                .filter(LogEntry.Row.class::isInstance)
                .map(row -> LayoutRecords.digest(((LogEntry.Row) row).layout())))
        .containsAll(state.shapes().values());
  }

  @Test
  void itsOrderedTopicOpens() throws Exception {
    assertThat(
            Files.readAllLines(STORED.resolve("ordered.base64")).stream()
                .flatMap(page -> PageReader.read(Base64.getDecoder().decode(page)).stream())
                .filter(
                    entry -> entry instanceof LogEntry.Row || entry instanceof LogEntry.Truncate)
                .map(
                    entry ->
                        entry instanceof LogEntry.Row row
                            ? row.layout().columns()
                                + " "
                                + cells(row.before())
                                + " "
                                + cells(row.after())
                            : "truncate"))
        .containsExactly(
            "[id, city] - 7,NULL",
            "[id, city] - 100,refused",
            "[id, city] 1,NULL 8,🚢",
            "[id, city] 2,NULL -",
            "truncate",
            "[id, body] - 1,a");
  }

  @Test
  void itsReplicasLedgerOpens() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.context()
          .writing(
              sink -> {
                sink.records().create();
                return true;
              });
      rig.replica.execute(Files.readAllLines(STORED.resolve("ledger.sql")).toArray(String[]::new));

      rig.context()
          .writing(
              sink -> {
                ReplicaLedger ledger = new ReplicaLedger(sink, "shop");
                ledger.claim("43iTJ9w0QRKhgKx37VoLKg", "successor", 1, 0);
                assertThat(ledger.positions())
                    .containsExactly(
                        new WorkerPosition(
                            "successor", 13631488, "00000000000000000218b968", 5, null));
                assertThat(ledger.tables())
                    .map(ReplicatedTable::sink)
                    .containsExactlyInAnyOrder(NOTES, ORDERS);
                assertThat(ledger.deadLetters())
                    .map(ReplicaLedger.DeadLetter::row)
                    .containsExactly("id=100");
                return true;
              });
    }
  }

  private static String cells(byte[][] cells) {
    return cells == null
        ? "-"
        : Stream.of(cells)
            .map(cell -> cell == null ? "NULL" : new String(cell, UTF_8))
            .collect(joining(","));
  }
}
