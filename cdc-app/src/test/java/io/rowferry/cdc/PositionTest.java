package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.SupersededException;
import io.rowferry.cdc.bridge.Bridge;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.OrderedTopicTrimmer;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.connectors.StoreException;
import io.rowferry.servers.Database;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.TestServers;
import java.io.StringReader;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** Where a stream goes on after a stop, and that it never does so over a gap. */
@OnTransports(DIRECT)
class PositionTest {
  /**
   * The bridge commits after each of Debezium's batches, and is stopped with a transaction half
   * published.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "POSTGRES | 1 | UPDATE t SET id = 2 | 2 | 2 | d - c",
        "POSTGRES | 2 | COPY | 3 | 1 10 11 12 13 14 15 | c c c c c c",
        "MYSQL | 1 | INSERT INTO t VALUES (10), (11), (12) | 4 | 1 10 11 12 | c c c"
      })
  @OnTransports(value = KAFKA, only = true)
  void aRestartInsideATransactionLosesAndRepeatsNothing(
      SourceServer source, int batch, String change, int stopAfter, String ids, String operations)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      rig.start();
      rig.catchUp();
      rig.stop();
      try (Connection connection = rig.source.connect()) {
        if (change.equals("COPY")) {
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn("COPY t FROM STDIN", new StringReader("10\n11\n12\n13\n14\n15\n"));
        } else {
          connection.createStatement().execute(change);
        }
      }
      String topic = (source == SourceServer.POSTGRES ? "public" : rig.source.name()) + ".t";
      rig.part("debezium").put("max.batch.size", batch);
      Bridge bridge =
          new Bridge(
              rig.topics(),
              new StreamMonitor(true),
              Duration.ZERO,
              checkpoint -> {
                if (checkpoint.beyond().containsKey(rig.name + "." + topic)
                    && checkpoint.beyond().values().stream().mapToLong(count -> count).sum()
                        >= stopAfter) {
                  throw StoreException.permanent("Killed.");
                }
              });
      assertThatThrownBy(() -> bridge.run(rig.context())).hasMessage("Killed.");
      assertThat(StoredState.read(rig.topics()).checkpoint().beyond()).isNotEmpty();

      rig.start();
      rig.assertEqual();
      assertThat(String.join(" ", rig.replicated("SELECT id FROM t ORDER BY id"))).isEqualTo(ids);
      assertThat(
              rig.topic(topic).stream()
                  .map(value -> value.at("/payload/op").asText("-"))
                  .collect(joining(" ")))
          .isEqualTo(operations);
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void anIdleStreamHoldsNoWal() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null)) {
      rig.source.execute("CREATE TABLE quiet(id int PRIMARY KEY)");
      rig.part("source").put("tables", "quiet");
      rig.start();
      for (Database busy : List.of(rig.source, SourceServer.POSTGRES.newDatabase())) {
        busy.execute(
            "CREATE TABLE busy(v int)",
            "INSERT INTO busy SELECT generate_series(1,50000)",
            "CHECKPOINT");
        String written = StreamFixture.rows(busy, "SELECT pg_current_wal_lsn()").get(0);
        rig.await(
            () ->
                StreamFixture.rows(
                        rig.source,
                        "SELECT confirmed_flush_lsn >= '"
                            + written
                            + "' FROM pg_replication_slots WHERE database = current_database()")
                    .equals(List.of("t")));
      }
      assertThat(rig.progress().retainedBytes()).isNotNegative();
    }
  }

  @Test
  @OnTransports({KAFKA, DIRECT})
  void anIdleStreamResumesAndOneWhoseSlotWasMadeAgainReportsTheGap() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      rig.start();
      String confirmed =
          "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE database = current_database()";
      for (int beat = 0; beat < 2; beat++) {
        List<String> before = StreamFixture.rows(rig.source, confirmed);
        rig.await(() -> !StreamFixture.rows(rig.source, confirmed).equals(before));
      }
      rig.stop();
      rig.source.execute("INSERT INTO t VALUES (2)");
      rig.start();
      rig.assertEqual();
      rig.stop();

      String slot = "'rowferry_" + rig.name + "'";
      rig.source.execute(
          "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = "
              + slot,
          "SELECT pg_drop_replication_slot(" + slot + ")",
          "INSERT INTO t VALUES (3)");
      rig.launch();
      assertThat(rig.failure()).contains("is gone", "new snapshot");
      rig.source.execute("SELECT pg_create_logical_replication_slot(" + slot + ", 'pgoutput')");
      rig.launch();
      assertThat(rig.failure()).contains("there is a gap", "new snapshot");
      assertThat(rig.loads).hasSize(1);

      rig.commands().forgetStream(true);
      assertThat(
              StreamFixture.rows(
                  rig.source,
                  "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() UNION SELECT pubname FROM pg_publication"))
          .isEmpty();
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3");
    }
  }

  @Test
  void uniqueValuesThatMoveBetweenRowsDuringTheLoadDoNotClash() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, code int UNIQUE)",
          "INSERT INTO t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 900) SELECT n, -n FROM s",
          "ANALYZE TABLE t");
      rig.replica.execute("CREATE TABLE t(id int PRIMARY KEY, code int UNIQUE)");
      rig.part("replica").put("chunkRows", 100).put("jobs", 1);
      AtomicBoolean loaded = new AtomicBoolean();
      FutureTask<Void> mover =
          new FutureTask<>(
              () -> {
                while (!loaded.get()) {
                  rig.source.execute("UPDATE t SET code = code + 1 ORDER BY code DESC");
                  Thread.sleep(50);
                }
                return null;
              });
      rig.beforeLoad = () -> new Thread(mover).start();
      try {
        rig.start();
      } finally {
        loaded.set(true);
      }
      mover.get();

      rig.assertEqual();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @OnTransports({KAFKA, DIRECT})
  void writesDuringTheLoadArriveOnce(SourceServer source) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v int)",
          "INSERT INTO t VALUES (1,0),(2,0)",
          "CREATE TABLE loose(v int)",
          "INSERT INTO loose VALUES (1),(1)");
      if (source == SourceServer.POSTGRES) {
        rig.source.execute("ALTER TABLE loose REPLICA IDENTITY FULL");
      }
      rig.beforeLoad =
          () ->
              assertThatCode(
                      () ->
                          rig.source.execute(
                              "UPDATE t SET v=9 WHERE id=1",
                              "DELETE FROM t WHERE id=2",
                              "INSERT INTO t VALUES (3,0)",
                              "INSERT INTO loose VALUES (1),(2)"))
                  .doesNotThrowAnyException();
      rig.start();
      rig.source.execute(
          source == SourceServer.POSTGRES
              ? "DELETE FROM loose WHERE ctid = '(0,1)'"
              : "DELETE FROM loose WHERE v = 1 LIMIT 1");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT * FROM t ORDER BY id")).containsExactly("1|9", "3|0");
      assertThat(rig.replicated("SELECT * FROM loose ORDER BY v")).containsExactly("1", "1", "2");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "MARIADB"})
  @Tag("long")
  void anAddedTableIsLoadedAndTheOthersAreNot(SourceServer source) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE a(id int PRIMARY KEY)",
          "CREATE TABLE b(id int PRIMARY KEY)",
          "INSERT INTO a VALUES (1)",
          "INSERT INTO b VALUES (1)");
      rig.part("source").put("tables", "a");
      rig.start();
      rig.stop();
      rig.source.execute("INSERT INTO a VALUES (2)");
      rig.part("source").putArray("tables").add("a").add("b");
      rig.start();
      rig.source.execute("INSERT INTO b VALUES (2)");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT id FROM b ORDER BY id")).containsExactly("1", "2");
      assertThat(rig.loads)
          .extracting(job -> job.path("tables").findValuesAsText("source"))
          .containsExactly(List.of("a"), List.of("b"));
    }
  }

  /** The bridge publishes while the replica's ledger is still out of reach. */
  @Test
  @OnTransports(value = KAFKA, only = true)
  void changesBeforeTheReplicaAnswersAreNotSkipped() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      // Makes the ledger, whose lock then has the stream time out.
      rig.commands().forgetTables(List.of());
      rig.part("replica").withObjectProperty("parameters").put("socketTimeout", "3");
      try (Connection holder = rig.replica.connect()) {
        holder.setAutoCommit(false);
        holder.createStatement().execute("LOCK TABLE rowferry_ledger IN EXCLUSIVE MODE");
        rig.launch();
        rig.await(() -> rig.progress().tables() == 1);
        rig.source.execute("INSERT INTO t VALUES (1)");
        rig.awaitTopic("public.t", 1);
        rig.await(() -> rig.progress().waitingFor().toString().contains("timed out"));
        Thread.sleep(1500);
        holder.rollback();
      }
      rig.assertEqual();
      assertThat(rig.replicated("SELECT id FROM t")).containsExactly("1");
    }
  }

  @Test
  @OnTransports(value = KAFKA, only = true)
  void whatTheReplicaHasIsDeletedFromTheOrderedTopicAndTheRestIsKept() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.start();
      rig.source.execute("INSERT INTO t VALUES (1)");
      rig.catchUp();
      rig.stop();
      StreamTopics topics = rig.topics();

      new OrderedTopicTrimmer(topics, new StreamMonitor(true)).trim(rig.context(), Duration.ZERO);

      try (TopicReader ordered = topics.cluster().reader(topics.ordered())) {
        assertThat(ordered.first()).isPositive();
      }
      rig.source.execute("INSERT INTO t VALUES (2)");
      rig.start();
      rig.assertEqual();
      assertThat(rig.loads).hasSize(1);
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aReaderThatWasPresumedDeadCannotPublishBesideItsSuccessor() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      StreamTopics topics = rig.topics();
      topics.ensure(rig.name + ".public.t", 1);
      try (Producer<byte[], byte[]> zombie = topics.cluster().producer(topics.transactionalId())) {
        zombie.beginTransaction();
        zombie.send(new ProducerRecord<>(rig.name + ".public.t", "{}".getBytes(UTF_8))).get();
        rig.start();
        assertThatThrownBy(() -> KafkaCluster.run(zombie::commitTransaction))
            .isInstanceOfAny(SupersededException.class, StoreException.class);
      }
      rig.source.execute("INSERT INTO t VALUES (1)");

      assertThat(rig.awaitTopic("public.t", 1))
          .extracting(value -> value.at("/payload/after/id").asInt())
          .containsExactly(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"state", "ordered", "state ordered"})
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aStreamWhoseTopicsAreGoneStops(String suffixes) throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.start();
      rig.stop();
      List<String> topics =
          Stream.of(suffixes.split(" ", -1)).map(suffix -> rig.name + "." + suffix).toList();
      rig.topics()
          .cluster()
          .administer(admin -> Optional.ofNullable(admin.deleteTopics(topics).all().get()));
      rig.launch();

      assertThat(rig.failure()).contains("lost its place");
    }
  }

  @Test
  @Tag("long")
  void aPurgedBinaryLogStopsTheStream() throws Exception {
    try (MysqlServer server = TestServers.orSkip(MysqlServer::start);
        StreamFixture rig =
            new StreamFixture(server.createDatabase(), SourceServer.POSTGRES.newDatabase())) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.start();
      rig.stop();
      rig.source.execute("INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS", "FLUSH BINARY LOGS");
      Awaitility.await()
          .until(
              () -> {
                rig.source.execute("PURGE BINARY LOGS BEFORE now() + INTERVAL 1 DAY");
                return StreamFixture.rows(rig.source, "SHOW BINARY LOGS").size() == 1;
              });
      rig.launch();

      assertThat(rig.failure()).contains("lost its place", "no longer has it");
    }
  }
}
