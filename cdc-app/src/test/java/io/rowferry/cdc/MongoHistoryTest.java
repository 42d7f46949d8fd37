package io.rowferry.cdc;

import static com.mongodb.client.model.Filters.eq;
import static com.mongodb.client.model.Updates.inc;
import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoNamespace;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A MongoDB stream shows what the source had, in the order in which it had it. */
@OnTransports(DIRECT)
class MongoHistoryTest {
  @Test
  @OnTransports(KAFKA)
  void readersSeeOnlyBalancesThatTheSourceHad() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.POSTGRES);
        MongoClient client = MongoClients.create(rig.source.url())) {
      transferWhileStopped(rig, client);

      assertOnlyRealBalancesAreSeen(rig);
      if (rig.usesKafka()) {
        assertThat(rig.topic(rig.source.name() + ".accounts"))
            .map(value -> Document.parse(value.at("/payload/after").asText()).get("balance"))
            .containsExactly(90, 110, 100, 110);
      }
    }
  }

  @Test
  @Tag("long")
  @OnTransports({KAFKA, DIRECT})
  void readersSeeOnlyRealBalancesWhenTheServerNoLongerHasTheOldVersions() throws Exception {
    try (MongoServer server = TestServers.orSkip(MongoServer::startReplicaSet);
        StreamFixture rig =
            new StreamFixture(server.createDatabase(), SourceServer.POSTGRES.newDatabase());
        MongoClient client = MongoClients.create(rig.source.url())) {
      transferWhileStopped(rig, client);
      forgetOldVersions(client);

      assertOnlyRealBalancesAreSeen(rig);
      if (rig.usesKafka()) {
        assertThat(rig.progress().warnings())
            .anyMatch(warning -> warning.contains("a later version"));
      }
    }
  }

  @Test
  @OnTransports(KAFKA)
  void aCollectionThatWasChangedUnderAnotherNameIsLoadedAgain() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.POSTGRES);
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoDatabase source = client.getDatabase(rig.source.name());
      source.getCollection("t").insertMany(List.of(document(1, "a"), document(2, "b")));
      rig.part("source").put("tables", "t");
      rig.start();
      rig.catchUp();
      rig.stop();
      source.getCollection("t").renameCollection(new MongoNamespace(source.getName(), "u"));
      source.getCollection("u").deleteOne(eq("_id", 1));
      source.getCollection("u").renameCollection(new MongoNamespace(source.getName(), "t"));
      source.getCollection("t").insertOne(document(3, "c"));

      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("2|b", "3|c");
      if (rig.usesKafka()) {
        assertThat(rig.topic("schema-changes"))
            .map(value -> value.at("/payload/ddl").asText().replace(source.getName() + ".", ""))
            .containsExactly("renameCollection t to u", "renameCollection u to t");
      }
    }
  }

  @Test
  void aCollectionThatWasDroppedAndMadeAgainStopsTheStreamAtTheDrop() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.POSTGRES);
        MongoClient client = MongoClients.create(rig.source.url())) {
      dropAndFillAgainWhileStopped(rig, client);

      rig.launch();
      assertThat(rig.failure()).contains("DROP TABLE t");
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("1|old", "2|old");
    }
  }

  @Test
  @Tag("long")
  void aStreamThatIsFarBehindTakesNoDocumentFromACollectionsSuccessor() throws Exception {
    try (MongoServer server = TestServers.orSkip(MongoServer::startReplicaSet);
        StreamFixture rig =
            new StreamFixture(server.createDatabase(), SourceServer.POSTGRES.newDatabase());
        MongoClient client = MongoClients.create(rig.source.url())) {
      dropAndFillAgainWhileStopped(rig, client);
      forgetOldVersions(client);

      rig.launch();
      assertThat(rig.failure()).contains("no longer has", "reload");
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("1|first");
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aStreamWithoutAReplicaPublishesItsSnapshotAndStopsWhenDocumentsAreRenamedIn() {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, null);
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoDatabase source = client.getDatabase(rig.source.name());
      source.getCollection("t").insertOne(document(1, "a"));
      rig.part("source").put("tables", "t");
      rig.part("kafka").put("snapshot", true);
      rig.start();
      source.drop();
      source.getCollection("t").insertOne(document(2, "b"));
      source.getCollection("t").drop();
      source.getCollection("u").insertOne(document(3, "c"));
      source.getCollection("u").renameCollection(new MongoNamespace(source.getName(), "t"));

      assertThat(rig.failure()).contains("t was dropped and created again", "DROP TABLE t");
      assertThat(rig.topic(source.getName() + ".t")).hasSize(1);

      rig.part("schemaChanges").put("policy", "whitelist").put("statements", "DROP TABLE t");
      rig.launch();
      assertThat(rig.failure()).contains("t took the documents of " + source.getName() + ".u");
      assertThat(rig.topic(source.getName() + ".t"))
          .map(
              value ->
                  value.at("/payload/op").asText()
                      + value.at("/payload/source/snapshot").asText("false")
                      + value.at("/payload/after").asText())
          .containsExactly("rtrue{\"_id\": 1,\"v\": \"a\"}", "cfalse{\"_id\": 2,\"v\": \"b\"}");
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aStreamWithoutAReplicaStopsIfItsTopicsWereDeleted() {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, null);
        MongoClient client = MongoClients.create(rig.source.url())) {
      client.getDatabase(rig.source.name()).createCollection("t");
      rig.start();
      rig.stop();
      rig.topics().deleteOwn();
      rig.resumes = true;
      rig.launch();

      assertThat(rig.failure()).contains("lost its place", rig.name + ".state");
    }
  }

  @Test
  @OnTransports(KAFKA)
  void aSubdocumentThatLooksLikeExtendedJsonStaysASubdocument() {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.MONGO);
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoCollection<BsonDocument> source =
          client.getDatabase(rig.source.name()).getCollection("c", BsonDocument.class);
      source.insertOne(BsonDocument.parse("{_id: 0}"));
      rig.start();
      BsonDocument document =
          BsonDocument.parse("{_id: 1}")
              .append("v", new BsonDocument("$numberLong", new BsonString("1")));
      source.insertOne(document);

      rig.assertEqual();
      assertThat(
              client
                  .getDatabase(rig.replica.name())
                  .getCollection("c", BsonDocument.class)
                  .find(eq("_id", 1)))
          .containsExactly(document);
      if (rig.usesKafka()) {
        assertThat(rig.topic("envelopes.DLT")).hasSize(1);
      }
    }
  }

  private static void dropAndFillAgainWhileStopped(StreamFixture rig, MongoClient client) {
    MongoCollection<Document> source = client.getDatabase(rig.source.name()).getCollection("t");
    source.insertOne(document(1, "first"));
    rig.start();
    rig.catchUp();
    rig.stop();
    source.updateOne(eq("_id", 1), Document.parse("{$set: {v: 'old'}}"));
    source.insertOne(document(2, "old"));
    source.drop();
    source.insertMany(List.of(document(1, "new"), document(3, "new")));
  }

  private static void transferWhileStopped(StreamFixture rig, MongoClient client) {
    MongoDatabase source = client.getDatabase(rig.source.name());
    MongoCollection<Document> accounts = source.getCollection("accounts");
    IntStream.rangeClosed(1, 3)
        .forEach(id -> accounts.insertOne(new Document("_id", id).append("balance", 100)));
    source.getCollection("other").insertOne(document(0, "x"));
    rig.start();
    rig.catchUp();
    rig.stop();
    transfer(client, accounts, 1, 2);
    source
        .getCollection("other")
        .insertMany(IntStream.rangeClosed(1, 10_000).mapToObj(id -> document(id, "x")).toList());
    transfer(client, accounts, 2, 3);
  }

  private static void transfer(
      MongoClient client, MongoCollection<Document> accounts, int from, int to) {
    try (ClientSession session = client.startSession()) {
      session.withTransaction(
          () -> {
            accounts.updateOne(session, eq("_id", from), inc("balance", -10));
            return accounts.updateOne(session, eq("_id", to), inc("balance", 10));
          });
    }
  }

  private static void assertOnlyRealBalancesAreSeen(StreamFixture rig) throws Exception {
    Set<List<Integer>> seen = new HashSet<>();
    List<Integer> last = List.of(90, 100, 110);
    rig.launch();
    try (Connection reader = rig.replica.connect()) {
      rig.await(
          () -> {
            List<Integer> balances = new ArrayList<>();
            try (ResultSet row =
                reader
                    .createStatement()
                    .executeQuery("SELECT balance FROM accounts ORDER BY _id")) {
              while (row.next()) {
                balances.add(row.getInt(1));
              }
            }
            seen.add(balances);
            return balances.equals(last);
          });
    }
    assertThat(seen).isSubsetOf(Set.of(List.of(100, 100, 100), List.of(90, 110, 100), last));
    rig.assertEqual();
  }

  /** Returns when the server can no longer be read as it is now. */
  private static void forgetOldVersions(MongoClient client) {
    MongoDatabase scratch = client.getDatabase("scratch");
    scratch.getCollection("ticks").insertOne(new Document());
    Document read =
        new Document("find", "ticks")
            .append(
                "readConcern",
                new Document("level", "snapshot")
                    .append(
                        "atClusterTime",
                        scratch.runCommand(new Document("hello", 1)).get("operationTime")));
    client
        .getDatabase("admin")
        .runCommand(new Document("setParameter", 1).append("minSnapshotHistoryWindowInSeconds", 1));
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              scratch.getCollection("ticks").insertOne(new Document());
              return catchThrowable(() -> scratch.runCommand(read))
                      instanceof MongoCommandException refused
                  && refused.getErrorCodeName().equals("SnapshotTooOld");
            });
  }

  private static Document document(int id, String value) {
    return new Document("_id", id).append("v", value);
  }
}
