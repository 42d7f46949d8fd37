package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalVerification;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.stream.apply.ComparisonLedger;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.servers.Folders;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.TestServers;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.Difference;
import io.rowferry.workflows.verify.FollowedStream;
import io.rowferry.workflows.verify.Repair;
import io.rowferry.workflows.verify.TableDifferences;
import io.rowferry.workflows.verify.VerificationResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies and repairs a replica while its source is written. */
@OnTransports(DIRECT)
class LiveVerificationTest {
  private static final String HOLD =
      " FROM rowferry_ledger WHERE kind = 'request' AND name = 'hold'";
  private static final ReplicationEngine ENGINE =
      new ReplicationEngine(
          new Secrets(Map.of("ROWFERRY_DATA_DIR", Folders.temporary("verify").toString())));

  @AfterAll
  static void closeEngine() {
    ENGINE.close();
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES, POSTGRES, 2"})
  void lagIsNoDifferenceAndARealOneIsFoundAndRepaired(
      SourceServer source, SourceServer replica, int workers) throws Exception {
    findAndRepair(source, replica, workers, 2, 300);
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, POSTGRES, 1",
    "POSTGRES, MYSQL, 1",
    "MARIADB, MARIADB, 2",
    "MYSQL, SQLITE, 1"
  })
  @Tag("long")
  void theSameHoldsForOtherEngines(SourceServer source, SourceServer replica, int workers)
      throws Exception {
    findAndRepair(source, replica, workers, 3, 300);
  }

  @Test
  @OnTransports(value = DIRECT, only = true)
  @Tag("long")
  void theSameHoldsForDuckDb() throws Exception {
    findAndRepair(SourceServer.POSTGRES, SourceServer.DUCKDB, 2, 2, 300);
  }

  @ParameterizedTest
  @EnumSource(names = "POSTGRES")
  @OnTransports(value = KAFKA, only = true)
  @Tag("long")
  void theSameHoldsThroughKafka(SourceServer source) throws Exception {
    findAndRepair(source, source, 2, 3, 300);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @OnTransports(value = DIRECT, only = true)
  @Tag("long")
  void twentyVerificationsUnderAThousandChangesASecond(SourceServer source) throws Exception {
    findAndRepair(source, SourceServer.POSTGRES, 1, 20, 1000);
  }

  /** PostgreSQL opens a snapshot at a log position only once the open transactions have ended. */
  @Test
  void changesFlowWhileTheSnapshotWaitsAndAnExpiredHoldIsNoticed() throws Exception {
    try (StreamFixture rig = started(SourceServer.POSTGRES, SourceServer.POSTGRES, 1);
        TransferWriter writer = new TransferWriter(rig.source, 200);
        Connection open = rig.source.connect()) {
      open.setAutoCommit(false);
      open.createStatement().execute("UPDATE accounts SET note = 'slow' WHERE id = 1999");
      CompletableFuture<VerificationResult> result =
          CompletableFuture.supplyAsync(() -> verify(rig, false), work -> new Thread(work).start());
      rig.await(
          () ->
              !StreamFixture.rows(
                      rig.source,
                      "SELECT 1 FROM pg_replication_slots WHERE temporary AND database = current_database()")
                  .isEmpty());

      rig.source.execute("UPDATE accounts SET note = 'later' WHERE id = 2000");
      rig.await(
          () ->
              rig.replicated("SELECT note FROM accounts WHERE id = 2000").equals(List.of("later")));
      assertThat(result).isNotDone();
      assertThat(rig.replicated("SELECT name" + HOLD)).hasSize(1);

      // A worker does this to a hold that is not renewed in time.
      rig.replica.execute("DELETE" + HOLD);
      open.commit();
      assertThat(result.join().equal()).as(result.join().toString()).isTrue();
      assertThat(writer.changes()).isPositive();
      assertThat(rig.replicated("SELECT name" + HOLD)).isEmpty();
    }
  }

  @Test
  void anInterruptedVerificationKeepsTheKeyRangesThatWereEqual() throws Exception {
    try (StreamFixture rig = started(SourceServer.POSTGRES, SourceServer.POSTGRES, 1)) {
      rig.part("replica").put("chunkRows", 950).put("jobs", 2);
      rig.replica.execute(
          "UPDATE accounts SET note = 'wrong' WHERE id = 1999",
          "INSERT INTO accounts VALUES (5000, 0, 'extra')",
          "DELETE FROM accounts WHERE id = 1300");
      Run run = new Run("interrupted", rig.context().stream().comparison(List.of(), false));
      VerificationSteps steps = ENGINE.verification(new Attempt());
      List<VerificationPlan.TableRange> parts = steps.survey(run, 40).shares();
      assertThat(parts)
          .filteredOn(part -> "public.accounts".equals(part.part().table()))
          .hasSize(3);
      assertThat(steps.compare(run, parts.get(0)).sourceRows()).isBetween(900L, 1000L);
      assertThat(steps.compare(run, parts.get(1)).counts().missing()).isOne();

      Comparison resumed = verify(rig, false).found();
      assertThat(resumed.following().resumedParts()).isOne();
      assertThat(resumed.tables()).isEqualTo(2);
      assertThat(resumed.differingTables()).isOne();
      assertThat(resumed.sourceRows()).isEqualTo(2003);
      assertThat(resumed.differing().get(0).sourceRows()).isEqualTo(2000);
      assertThat(resumed.differing().get(0).listed())
          .map(Difference::key)
          .containsExactlyInAnyOrder("id=1300", "id=1999", "id=5000");

      rig.replica.execute("UPDATE accounts SET note = 'wrong' WHERE id = 1");
      Comparison again = verify(rig, false).found();
      assertThat(again.following().resumedParts()).isZero();
      assertThat(again.counts()).isEqualTo(new Counts(1, 1, 2, 0));
    }
  }

  @Test
  @Tag("long")
  void aHoldWhoseRequesterHasDiedExpires() throws Exception {
    try (StreamFixture rig = started(SourceServer.POSTGRES, SourceServer.POSTGRES, 2)) {
      String limit = rig.context().log().present();
      ReplicaLedger.update(
          rig.context(),
          (sink, ledger) ->
              new ComparisonLedger(sink, rig.name)
                  .insert(new ComparisonLedger.Hold("dead", limit, 0)));
      rig.await(
          () ->
              rig.replicated(
                          "SELECT name FROM rowferry_ledger WHERE kind = 'answer' AND content LIKE '%stoppedAt\":\"%'")
                      .size()
                  == 2);
      rig.source.execute("UPDATE accounts SET note = 'later' WHERE id = 1");
      rig.await(
          () -> rig.replicated("SELECT note FROM accounts WHERE id = 1").equals(List.of("later")));
      assertThat(rig.replicated("SELECT name" + HOLD)).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void aStoppedStreamIsNamedInTheResultAndIsNotRepaired() throws Exception {
    try (StreamFixture rig = started(SourceServer.POSTGRES, SourceServer.POSTGRES, 1)) {
      rig.stop();
      rig.source.execute("INSERT INTO transfers VALUES (7, 7)");
      Run run = new Run("stopped", rig.context().stream().comparison(List.of(), true));
      VerificationSteps steps = ENGINE.verification(new Attempt());
      Comparison found = steps.compare(run, steps.survey(run, 40).shares().get(0));
      assertThat(found.counts().missing()).isOne();
      assertThat(found.following()).isEqualTo(new FollowedStream(rig.name, null, 0));
      assertThatThrownBy(() -> steps.repair(run, List.of()))
          .hasMessageContaining("is not applying changes");
      rig.start();
      rig.assertEqual();
    }
  }

  @Test
  @Tag("long")
  void aDifferenceFromASourceWithoutPositionsIsSaidToBePossibleLag() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.MONGO);
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoCollection<Document> source = client.getDatabase(rig.source.name()).getCollection("c");
      source.insertOne(new Document("_id", 1));
      rig.start();
      rig.assertEqual();
      rig.stop();
      source.insertOne(new Document("_id", 2));
      Comparison found = verify(rig, false).found();
      assertThat(found.counts().missing()).isOne();
      assertThat(found.following()).isEqualTo(new FollowedStream(rig.name, null, 0, true));
    }
  }

  @Test
  @Tag("long")
  void aSchemaChangeThatTheLogHasNotShownYetIsNoDifference() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      TransferWriter.createTables(rig.source);
      rig.document.put("heartbeatSeconds", 3);
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.catchUp();
      rig.source.execute("ALTER TABLE accounts ADD more int DEFAULT 7");
      VerificationResult result = verify(rig, false);
      assertThat(result.equal()).as(result.toString()).isTrue();
      assertThat(rig.replicated("SELECT DISTINCT more FROM accounts")).containsExactly("7");
    }
  }

  /** A global lock would wait for the query, and every writer of its table would wait too. */
  @Test
  @OnTransports(value = DIRECT, only = true)
  @Tag("long")
  void aLongQueryInMySqlStallsNeitherANewStreamNorAVerification() throws Exception {
    try (MysqlServer server = TestServers.orSkip(() -> MysqlServer.start("gtid-mode=ON"));
        StreamFixture rig =
            new StreamFixture(server.createDatabase(), SourceServer.POSTGRES.newDatabase())) {
      TransferWriter.createTables(rig.source);
      CompletableFuture<List<String>> query =
          CompletableFuture.supplyAsync(
              () -> {
                try {
                  return StreamFixture.rows(
                      rig.source, "SELECT sleep(600) FROM accounts WHERE id = 1");
                } catch (SQLException killed) {
                  return List.of();
                }
              },
              work -> new Thread(work).start());
      String sleeping =
          "SELECT id FROM information_schema.processlist WHERE state = 'User sleep' AND time > 1";
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !StreamFixture.rows(rig.source, sleeping).isEmpty());
      try (TransferWriter writer = new TransferWriter(rig.source, 300)) {
        rig.start();
        assertThat(verify(rig, false).equal()).isTrue();
        long written = writer.changes();
        rig.await(() -> writer.changes() > written);
        assertThat(query).isNotDone();
      }
      assertThat(rig.replicated("SELECT content FROM rowferry_ledger WHERE kind = 'lane'").get(0))
          .containsPattern("gtids.*:1-");
      rig.assertEqual();
      rig.source.execute("KILL " + StreamFixture.rows(rig.source, sleeping).get(0));
    }
  }

  private static void findAndRepair(
      SourceServer source, SourceServer replica, int workers, int rounds, int rate)
      throws Exception {
    try (StreamFixture rig = started(source, replica, workers)) {
      try (TransferWriter writer = new TransferWriter(rig.source, rate)) {
        long start = System.nanoTime();
        Set<String> positions = new HashSet<>();
        for (int round = 0; round < rounds; round++) {
          VerificationResult result = verify(rig, false);
          assertThat(result.equal()).as(result.toString()).isTrue();
          assertThat(result.found().sourceRows()).isGreaterThan(TransferWriter.ACCOUNTS);
          positions.add(result.found().following().position());
        }
        assertThat(positions).hasSize(rounds).doesNotContainNull();
        System.out.printf(
            "%d verifications under %d changes a second%n",
            rounds, writer.changes() * 1_000_000_000 / (System.nanoTime() - start));

        if (replica == SourceServer.POSTGRES) {
          corruptEachWriteOfTheBusiestRow(rig, Math.max(1, rounds / 2));
        }

        rig.replica.execute(
            "UPDATE accounts SET note = 'wrong' WHERE id = 1500",
            "DELETE FROM accounts WHERE id = 1600",
            "INSERT INTO accounts VALUES (9000, 0, 'extra')",
            "INSERT INTO transfers VALUES (-1, 1)",
            "DELETE FROM transfers WHERE account = -2");
        VerificationResult repaired = verify(rig, true);
        assertThat(repaired.found().counts()).isEqualTo(new Counts(2, 2, 1, 0));
        assertThat(repaired.found().differing().get(0).listed())
            .map(Difference::kind, Difference::key)
            .containsExactly(
                tuple(Difference.Kind.MISSING, "id=1600"),
                tuple(Difference.Kind.EXTRA, "id=9000"),
                tuple(Difference.Kind.CHANGED, "id=1500"));
        assertThat(repaired.equal()).as(repaired.toString()).isTrue();
        assertThat(repaired.repair())
            .extracting(Repair::inserted, Repair::updated, Repair::deleted)
            .containsExactly(2L, 1L, 2L);
      }
      rig.catchUp();
      for (String query :
          List.of("SELECT * FROM accounts ORDER BY 1", "SELECT * FROM transfers ORDER BY 1, 2")) {
        assertThat(rig.replicated(query)).isEqualTo(StreamFixture.rows(rig.source, query));
      }
    }
  }

  /** Each change rewrites the whole row, so only a trigger keeps it wrong. */
  private static void corruptEachWriteOfTheBusiestRow(StreamFixture rig, int rounds)
      throws Exception {
    rig.replica.execute(
        "CREATE FUNCTION corrupt() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.balance := NEW.balance + 1; NEW.note := ''bad''; RETURN NEW; END'",
        "CREATE TRIGGER corrupt BEFORE INSERT OR UPDATE ON accounts FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION corrupt()",
        "ALTER TABLE accounts ENABLE ALWAYS TRIGGER corrupt");
    rig.await(
        () -> rig.replicated("SELECT note FROM accounts WHERE id = 1").equals(List.of("bad")));
    for (int round = 0; round < rounds; round++) {
      assertThat(verify(rig, false).found().differing())
          .flatMap(TableDifferences::listed)
          .containsExactly(
              new Difference(Difference.Kind.CHANGED, "id=1", List.of("balance", "note")));
    }
    rig.replica.execute("DROP TRIGGER corrupt ON accounts");
    rig.await(() -> rig.replicated("SELECT note FROM accounts WHERE id = 1").equals(List.of("n1")));
  }

  private static StreamFixture started(SourceServer source, SourceServer replica, int workers)
      throws SQLException {
    StreamFixture rig = new StreamFixture(source, replica);
    TransferWriter.createTables(rig.source);
    rig.part("replica").put("concurrency", workers);
    rig.start();
    return rig;
  }

  private static VerificationResult verify(StreamFixture rig, boolean repair) {
    return new LocalVerification(ENGINE, ProgressListener.NONE)
        .run(rig.context().stream().comparison(List.of(), repair));
  }
}
