package io.rowferry.connectors.mongodb;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import io.rowferry.servers.Database;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MongoSnapshotTest {
  private final Db sink = SQLITE.create();

  @Test
  void aReplicaSetIsReadAtOneClusterTime() {
    Database source = thirtyDocuments(TestServers.mongoReplicaSet());

    try (ManualRun run = new ManualRun(copy(source))) {
      run.copy(0);
      negate(source);
      assertThat(run.complete().oneSnapshot()).isTrue();
    }

    assertThat(sink.rows("SELECT count(*), sum(n = _id) FROM t")).containsExactly("30|30");
  }

  @Test
  void aResumeBringsTheFinishedChunksUpToANewClusterTime() {
    Database source = thirtyDocuments(TestServers.mongoReplicaSet());
    try (ManualRun run = new ManualRun(copy(source))) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    negate(source);

    assertThat(copy(source).with("resume", true).run().oneSnapshot()).isTrue();
    assertThat(sink.rows("SELECT count(*), sum(n = -_id) FROM t")).containsExactly("30|30");
  }

  @Test
  @Tag("long")
  void whenTheServerForgetsTheClusterTimeNoDocumentIsMissedAndTheResultSaysSo() {
    try (MongoServer server = TestServers.orSkip(MongoServer::startReplicaSet)) {
      Database source = thirtyDocuments(server);
      try (MongoClient client = MongoClients.create(source.url());
          ManualRun run = new ManualRun(copy(source).with("source.splitColumn", "n"))) {
        run.copy(0);
        client
            .getDatabase("admin")
            .runCommand(
                new Document("setParameter", 1).append("minSnapshotHistoryWindowInSeconds", 0));
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> {
                  negate(source);
                  return !sink.rows(
                          "SELECT 1 FROM rowferry_ledger WHERE name = 'snapshot' AND content LIKE '%\"id\":\"\"%'")
                      .isEmpty();
                });

        ReplicationResult result = run.complete();

        assertThat(result.oneSnapshot()).isFalse();
        assertThat(result.warnings()).anyMatch(warning -> warning.contains("several instants"));
      }
    }
    assertThat(sink.rows("SELECT count(DISTINCT _id), sum(abs(n) = _id) FROM t"))
        .containsExactly("30|30");
  }

  @Test
  void aStandaloneServerIsCutByIdAndThePlanAndTheResultSaySo() {
    Database source = thirtyDocuments(TestServers.mongo());
    Copy copy = copy(source).with("source.splitColumn", "n");
    assertThat(copy.plan().oneSnapshot()).isFalse();

    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      negate(source);
      assertThat(run.complete().warnings())
          .anyMatch(warning -> warning.contains("not of one instant"));
    }

    assertThat(sink.rows("SELECT count(DISTINCT _id), sum(abs(n) = _id) FROM t"))
        .containsExactly("30|30");
  }

  private Copy copy(Database source) {
    return Copy.of(sink, sink)
        .with("source", Map.of("connect", source.url(), "table", "t"))
        .with("chunkRows", 10);
  }

  private static Database thirtyDocuments(MongoServer server) {
    Database database = server.createDatabase();
    try (MongoClient client = MongoClients.create(database.url())) {
      client
          .getDatabase(database.name())
          .getCollection("t")
          .insertMany(
              IntStream.rangeClosed(1, 30)
                  .mapToObj(n -> new Document("_id", n).append("n", n))
                  .toList());
    }
    return database;
  }

  private static void negate(Database database) {
    try (MongoClient client = MongoClients.create(database.url())) {
      client
          .getDatabase(database.name())
          .getCollection("t")
          .updateMany(new Document(), new Document("$mul", new Document("n", -1)));
    }
  }
}
