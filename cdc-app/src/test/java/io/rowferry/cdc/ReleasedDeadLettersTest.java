package io.rowferry.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.mongodb.client.MongoChangeStreamCursor;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.servers.Database;
import io.rowferry.workflows.stream.DeadLetters;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.Test;

/**
 * Streams that release 0.1 left stopped, with two dead letters and a change that was published and
 * not yet applied. Only what named the recording's own servers is replaced: the position in the
 * log, the ordered topic's id and the collection's.
 */
class ReleasedDeadLettersTest {
  private static final Path STORED = Path.of("src/test/resources/released/0.1");
  private static final String DATABASE = "released_shop";

  @Test
  void aMySqlStreamGoesOnAndRepairsTheLabelsThatItGarbled() throws Exception {
    Database server = SourceServer.MYSQL.newDatabase();
    server.execute("CREATE DATABASE " + DATABASE);
    try (StreamFixture rig =
        new StreamFixture(named(server), SourceServer.POSTGRES.newDatabase())) {
      rig.source.execute(
          "CREATE TABLE orders(id int PRIMARY KEY, city varchar(20), state enum('new','paid'), total decimal(8,2))",
          "INSERT INTO orders VALUES (1,'Oslo','paid',1.50), (2,NULL,'paid',2.25), (100,'Zürich 🚢','paid',100.10), (101,'Bern','new',0)",
          "CREATE TABLE votes(id int PRIMARY KEY, vote enum('ok👍','no👎'))",
          "INSERT INTO votes VALUES (1, 1)");
      rig.replica.execute(
          "CREATE TABLE orders(id int PRIMARY KEY CONSTRAINT small CHECK (id < 100), city text, state text, total numeric(8,2))",
          "CREATE TABLE votes(id int PRIMARY KEY, vote text)");
      // This table has the position and the GTIDs of one instant, while other tests write.
      String[] log =
          StreamFixture.rows(
                  rig.source,
                  "SELECT server_uuid, `local`->>'$.binary_log_file', `local`->>'$.binary_log_position', `local`->>'$.gtid_executed' FROM performance_schema.log_status")
              .get(0)
              .split("\\|", -1);
      restore(
          rig,
          "mysql",
          UnaryOperator.identity(),
          position -> {
            position.put("order", "%08x%016x".formatted(1, Long.parseLong(log[2])));
            position
                .withObjectProperty("offset")
                .put("rowferry_server", log[0])
                .put("file", log[1])
                .put("pos", Long.parseLong(log[2]))
                .put("gtids", log[3]);
          });
      rig.source.execute("INSERT INTO orders VALUES (3, 'Rome', 'new', 3)");

      continueAndReplay(rig, "id");
      assertThat(rig.replicated("SELECT * FROM orders ORDER BY 1"))
          .containsExactly(
              "1|Oslo|paid|1.50",
              "2|NULL|paid|2.25",
              "3|Rome|new|3.00",
              "100|Zürich 🚢|paid|100.10",
              "101|Bern|new|0.00");
      assertThat(rig.replicated("SELECT * FROM votes")).containsExactly("1|ok👍");
      assertThat(rig.loads)
          .flatMap(job -> job.path("tables").findValuesAsText("source"))
          .containsExactly("votes");
    }
  }

  @Test
  void aMongoDbStreamGoesOn() throws Exception {
    try (StreamFixture rig =
            new StreamFixture(
                named(SourceServer.MONGO.newDatabase()), SourceServer.POSTGRES.newDatabase());
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoDatabase source = client.getDatabase(DATABASE);
      List.of(
              "{_id: 1, city: 'Bergen', total: 1.5}",
              "{_id: 2, total: 2.25}",
              "{_id: 100, city: 'Zürich 🚢', total: 100.1}",
              "{_id: 101, city: 'Bern', total: 0.5}")
          .forEach(document -> source.getCollection("orders").insertOne(Document.parse(document)));
      rig.replica.execute(
          "CREATE TABLE orders(_id int PRIMARY KEY CONSTRAINT small CHECK (_id < 100), city text, total float8)");
      UUID collection =
          source
              .listCollections(BsonDocument.class)
              .first()
              .getDocument("info")
              .getBinary("uuid")
              .asUuid();
      ByteBuffer token;
      try (MongoChangeStreamCursor<?> cursor = source.watch().cursor()) {
        cursor.tryNext();
        token =
            new RawBsonDocument(cursor.getResumeToken(), new BsonDocumentCodec())
                .getByteBuffer()
                .asNIO();
      }
      restore(
          rig,
          "mongo",
          row -> row.replace("d5a4c7fb-8015-4d42-96cc-315e0be36e7e", collection.toString()),
          position -> {
            position.put("order", rig.context().log().present());
            position
                .withObjectProperty("offset")
                .put("resume_token", Base64.getEncoder().encodeToString(Utils.toArray(token)));
          });
      source.getCollection("orders").insertOne(Document.parse("{_id: 3, city: 'Rome'}"));

      continueAndReplay(rig, "_id");
      assertThat(rig.replicated("SELECT * FROM orders ORDER BY 1"))
          .containsExactly(
              "1|Bergen|1.5", "2|NULL|2.25", "3|Rome|NULL", "100|Zürich 🚢|100.1", "101|Bern|0.5");
      assertThat(rig.loads).isEmpty();
    }
  }

  private static void continueAndReplay(StreamFixture rig, String key) throws Exception {
    rig.start();
    // A recorded order may be later than this server's, so the rows tell when it has caught up.
    rig.await(() -> rig.replicated("SELECT count(*) FROM orders").equals(List.of("3")));
    assertThat(rig.commands().deadLetters(true).letters())
        .map(DeadLetters.Entry::row)
        .containsExactly(key + "=100", key + "=101");
    rig.replica.execute("ALTER TABLE orders DROP CONSTRAINT small");
    assertThat(rig.commands().deadLetters(true).count()).isZero();
    rig.assertEqual();
  }

  private static Database named(Database other) {
    return new Database(
        DATABASE,
        other.url().replace("/" + other.name(), "/" + DATABASE),
        other.user(),
        other.password());
  }

  private static void restore(
      StreamFixture rig, String engine, UnaryOperator<String> ledger, Consumer<ObjectNode> position)
      throws Exception {
    Path stored = STORED.resolve(engine);
    rig.document.put("name", "released-" + engine);
    StreamTopics topics = rig.topics();
    String life = "\"life\":\"" + topics.ensureOwn() + "\"";
    UnaryOperator<String> relived = line -> line.replaceFirst("\"life\":\"[^\"]*\"", life);
    Producer<byte[], byte[]> producer = topics.cluster().producer(null);
    try {
      List<String> state = Files.readAllLines(stored.resolve("state.txt"));
      for (String line : state) {
        send(producer, topics.state(), relived.apply(line));
      }
      ObjectNode checkpoint =
          (ObjectNode) StreamFixture.JSON.readTree(state.get(state.size() - 1).split(" ", 2)[1]);
      position.accept(checkpoint.withObjectProperty("position"));
      send(producer, topics.state(), "checkpoint " + checkpoint);
      for (String line : Files.readAllLines(stored.resolve("dead-letters.txt"))) {
        send(producer, topics.deadLetters(), line);
      }
      long next = 0;
      for (String line : Files.readAllLines(stored.resolve("ordered.txt"))) {
        String[] page = line.split(" ", 2);
        // An empty page takes the offset of each of Kafka's transaction markers.
        for (long offset = Long.parseLong(page[0]); next <= offset; next++) {
          byte[] value = next < offset ? new byte[] {1} : Base64.getDecoder().decode(page[1]);
          producer.send(new ProducerRecord<>(topics.ordered(), value)).get();
        }
      }
    } finally {
      producer.close(Duration.ZERO);
    }
    rig.context()
        .writing(
            sink -> {
              sink.records().create();
              return true;
            });
    rig.replica.execute(
        Files.readAllLines(stored.resolve("replica.sql")).stream()
            .map(relived)
            .map(ledger)
            .toArray(String[]::new));
  }

  private static void send(Producer<byte[], byte[]> producer, String topic, String line)
      throws Exception {
    String[] record = line.split(" ", 2);
    producer
        .send(new ProducerRecord<>(topic, record[0].getBytes(UTF_8), record[1].getBytes(UTF_8)))
        .get();
  }
}
